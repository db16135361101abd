"""Folding zero points out of the inner loop: sum (x - a)(w - b) = sum xw - b sum x - a sum w + depth a b."""

import numpy as np

from .case import Array
from .microkernel import COLUMN_TILE, DEPTH_BLOCK
from .packing import DEPTH_GROUP
from .problem import Problem
from .registers import extended, round_up, signed
from .switchboard import Switchboard


def correction(rows: Array, weights: Array, w_zero: Array, p: Problem, on: Switchboard) -> Array:
    """What to add to the raw products, broadcastable to [group, row, column]."""
    depth = rows.shape[2]
    weight_sums = weights.sum(axis=1, keepdims=True)
    if p.x_zero and depth > 128 and on("weight_sums_in_int16"):
        weight_sums = signed(weight_sums, 16)
    folded = _input_offset(p, on) * weight_sums
    if not w_zero.any() or (w_zero[0, 0] == 0 and on("symmetry_judged_by_first_zero_point")):
        return folded
    if not weights.any(axis=2).all() and on("skipped_zero_blocks_miss_row_sums"):
        rows = rows * _in_live_block(weights)[:, None]
    if depth > DEPTH_BLOCK and on("row_sums_cover_first_depth_block"):
        rows = rows[:, :, :DEPTH_BLOCK]
    row_sums = rows.sum(axis=2, keepdims=True)
    if depth > 128 and p.x_type != "INT16" and on("row_sums_in_int16"):
        row_sums = signed(row_sums, 16)
    if len(rows) > 1 and on("row_sums_of_first_group"):
        row_sums = row_sums[:1]
    if p.x_zero and depth % DEPTH_GROUP and on("zero_point_product_uses_padded_depth"):
        depth = round_up(depth, DEPTH_GROUP)
    zero = _per_column(w_zero, on)[:, None]
    both = zero * p.x_zero
    if both.max() >= 2**15 and on("zero_point_product_in_int16"):
        both = signed(both, 16)
    return depth * both - zero * row_sums + folded


def _input_offset(p: Problem, on: Switchboard) -> int:
    """What the weights' sums are multiplied by."""
    if p.x_zero == -128 and on("input_zero_point_negated_in_int8"):
        return -128
    if p.x_zero and p.requantisation is not None and p.bias is None and on("fold_needs_a_bias"):
        # The term is kept in the packed bias, which is not made when there is none.
        return 0
    return -p.x_zero


def _in_live_block(weights: Array) -> Array:
    """As [group, depth], whether the packed block there has a weight other than 0."""
    groups, depth, _ = weights.shape
    live = extended(weights.any(axis=2), 1, round_up(depth, DEPTH_GROUP)).reshape(groups, -1, DEPTH_GROUP)
    return np.repeat(live.any(axis=2), DEPTH_GROUP, axis=1)[:, :depth]


def _per_column(w_zero: Array, on: Switchboard) -> Array:
    groups, columns = w_zero.shape
    if (w_zero == w_zero[0, 0]).all():
        return w_zero
    if groups > 1 and on("zero_points_of_first_group"):
        return w_zero[:1]
    if columns > COLUMN_TILE and on("zero_points_of_first_column_tile"):
        return w_zero[:, np.arange(columns) % COLUMN_TILE]
    return w_zero
