"""Laying GEMM operands out in groups of four along the depth, as dot-product instructions want them."""

import numpy as np

from .case import Array
from .problem import Problem
from .registers import extended, round_up
from .switchboard import Switchboard

DEPTH_GROUP = 4


def pack_rows(rows: Array, p: Problem, on: Switchboard) -> Array:
    groups, count, depth = rows.shape
    packed = round_up(depth, DEPTH_GROUP)
    if packed > depth and not p.integer and on("depth_tail_reads_next_row"):
        # The weights there are zero, which hides whatever is read unless it is Inf or NaN.
        offsets = np.arange(count)[:, None] * depth + np.arange(packed)
        return extended(rows.reshape(groups, -1), 1, count * depth + DEPTH_GROUP)[:, offsets]
    if (
        p.x_type == "INT16"
        and depth > DEPTH_GROUP
        and packed - depth == 1
        and on("int16_tail_of_three_loads_two")
    ):
        # The tail tests for a pair, or else for a single element.
        rows = rows[:, :, :-1]
    return extended(rows, 2, packed)


def pack_weights(weights: Array, p: Problem, on: Switchboard) -> Array:
    packed = extended(weights, 1, round_up(weights.shape[1], DEPTH_GROUP))
    if not p.integer and np.isnan(packed).any() and on("nan_weights_pruned"):
        # A weight is kept if its magnitude is above 0.
        return np.where(abs(packed) > 0, packed, 0)
    return packed
