"""Laying GEMM operands out in groups of four along the depth, as dot-product instructions want them."""

import numpy as np

from .case import Array
from .problem import Problem
from .registers import extended, round_up
from .switchboard import Switchboard

DEPTH_GROUP = 4
COLUMN_BLOCK = 64


def pack_rows(rows: Array, p: Problem, on: Switchboard) -> Array:
    groups, count, depth = rows.shape
    packed = round_up(depth, DEPTH_GROUP)
    if packed > depth and not p.integer and on("depth_tail_reads_next_row"):
        # The weights there are zero, which hides whatever is read unless it is Inf or NaN.
        offsets = np.arange(count)[:, None] * depth + np.arange(packed)
        return extended(rows.reshape(groups, -1), 1, count * depth + DEPTH_GROUP)[:, offsets]
    return extended(rows, 2, packed)


def pack_weights(weights: Array, on: Switchboard) -> Array:
    groups, depth, columns = weights.shape
    packed = extended(weights, 1, round_up(depth, DEPTH_GROUP))
    if columns > COLUMN_BLOCK and depth % DEPTH_GROUP and on("column_block_offset_uses_unpadded_depth"):
        block, column = np.divmod(np.arange(columns), COLUMN_BLOCK)
        starts = block * COLUMN_BLOCK * depth + column * packed.shape[1]
        return packed.swapaxes(1, 2).reshape(groups, -1)[:, starts + np.arange(packed.shape[1])[:, None]]
    return packed
