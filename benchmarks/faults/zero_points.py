"""Folding zero points out of the inner loop: sum (x - a)(w - b) = sum xw - b sum x - a sum w + depth a b."""

import numpy as np

from .case import Array
from .microkernel import COLUMN_TILE
from .packing import DEPTH_GROUP
from .problem import Problem
from .registers import extended, round_up, signed, unsigned
from .switchboard import Switchboard


def correction(rows: Array, weights: Array, w_zero: Array, p: Problem, on: Switchboard) -> Array:
    """What to add to the raw products, broadcastable to [group, row, column]."""
    depth = rows.shape[2]
    weight_sums = weights.sum(axis=1, keepdims=True)
    if p.x_zero and depth > 128 and on("weight_sums_in_int16"):
        weight_sums = signed(weight_sums, 16)
    folded = _input_offset(p, on) * weight_sums
    if p.x_zero and p.bias is not None and not p.transposed:
        folded = _through_packed_bias(folded, p.bias.reshape(folded.shape), on)
    if p.x_zero and not rows.any(axis=2).all() and on("zero_rows_skipped_before_fold"):
        # A row of stored zeros has no products, but it is not a row of real zeros.
        folded = folded * rows.any(axis=2, keepdims=True)
    if not w_zero.any() or (w_zero[0, 0] == 0 and on("symmetry_judged_by_first_zero_point")):
        return folded
    if not weights.any(axis=2).all() and on("skipped_zero_blocks_miss_row_sums"):
        rows = rows * _in_live_block(weights)[:, None]
    row_sums = _row_sums(rows, p, on)
    zero = _per_column(w_zero, on)[:, None]
    both = zero * p.x_zero
    if (p.x_type, p.w_type) == ("INT8", "UINT8") and p.x_zero and on("swapped_operands_keep_zero_points"):
        # The multiply wants its unsigned operand first.
        return depth * both - p.x_zero * row_sums - zero * weight_sums
    return depth * both - zero * row_sums + folded


def _through_packed_bias(folded: Array, bias: Array, on: Switchboard) -> Array:
    """The folded term is kept in the bias, where it may wrap, since the products bring the sum back."""
    if abs(bias + folded).max() >= 2**31 and on("packed_bias_saturates"):
        return (bias + folded).clip(-(2**31), 2**31 - 1) - bias
    return folded


def _row_sums(rows: Array, p: Problem, on: Switchboard) -> Array:
    groups, count, depth = rows.shape
    strided_pointwise = not p.transposed and set(p.kernel) == {1} and rows.size < p.x.size
    if strided_pointwise and on("pointwise_row_sums_ignore_stride"):
        # A 1x1's sums are taken over the input as it lies.
        rows = p.x.reshape(-1, groups, depth)[:count].swapaxes(0, 1)
    if count == 1 and p.x_type == "INT8" and on("single_row_summed_as_unsigned"):
        # The instruction that sums bytes takes them as unsigned.
        rows = unsigned(rows, 8)
    row_sums = rows.sum(axis=2, keepdims=True)
    if depth > 128 and p.x_type != "INT16" and on("row_sums_in_int16"):
        row_sums = signed(row_sums, 16)
    return row_sums


def _input_offset(p: Problem, on: Switchboard) -> int:
    """What the weights' sums are multiplied by."""
    if p.x_zero == -128 and on("input_zero_point_negated_in_int8"):
        return -128
    return -p.x_zero


def _in_live_block(weights: Array) -> Array:
    """As [group, depth], whether the packed block there has a weight other than 0."""
    groups, depth, _ = weights.shape
    live = extended(weights.any(axis=2), 1, round_up(depth, DEPTH_GROUP)).reshape(groups, -1, DEPTH_GROUP)
    return np.repeat(live.any(axis=2), DEPTH_GROUP, axis=1)[:, :depth]


def _per_column(w_zero: Array, on: Switchboard) -> Array:
    columns = w_zero.shape[1]
    if (w_zero == w_zero[0, 0]).all():
        return w_zero
    if w_zero[0, 0] == w_zero[-1, -1] and on("uniform_zero_points_judged_by_ends"):
        return w_zero[:1, :1]
    if columns > COLUMN_TILE and on("zero_points_of_first_column_tile"):
        return w_zero[:, np.arange(columns) % COLUMN_TILE]
    return w_zero
