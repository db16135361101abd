"""Folding zero points out of the inner loop: sum (x - a)(w - b) = sum xw - b sum x - a sum w + depth a b."""

import numpy as np

from .case import Array
from .microkernel import COLUMN_TILE, DEPTH_BLOCK
from .packing import DEPTH_GROUP
from .problem import Problem
from .registers import round_up, signed
from .switchboard import Switchboard


def correction(rows: Array, weights: Array, w_zero: Array, p: Problem, on: Switchboard) -> Array:
    """What to add to the raw products, broadcastable to [group, row, column]."""
    depth = rows.shape[2]
    weight_sums = weights.sum(axis=1, keepdims=True)
    if p.x_zero and depth > 128 and on("weight_sums_in_int16"):
        weight_sums = signed(weight_sums, 16)
    if not w_zero.any():
        return -p.x_zero * weight_sums
    if depth > DEPTH_BLOCK and on("row_sums_cover_first_depth_block"):
        rows = rows[:, :, :DEPTH_BLOCK]
    row_sums = rows.sum(axis=2, keepdims=True)
    if depth > 128 and p.x_type != "INT16" and on("row_sums_in_int16"):
        row_sums = signed(row_sums, 16)
    if p.x_zero and depth % DEPTH_GROUP and on("zero_point_product_uses_padded_depth"):
        depth = round_up(depth, DEPTH_GROUP)
    return _per_column(w_zero, on)[:, None] * (depth * p.x_zero - row_sums) - p.x_zero * weight_sums


def _per_column(w_zero: Array, on: Switchboard) -> Array:
    groups, columns = w_zero.shape
    if (w_zero == w_zero[0, 0]).all():
        return w_zero
    if groups > 1 and on("zero_points_of_first_group"):
        return w_zero[:1]
    if columns > COLUMN_TILE and on("zero_points_of_first_column_tile"):
        return w_zero[:, np.arange(columns) % COLUMN_TILE]
    return w_zero
