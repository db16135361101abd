"""The matrix product of a single row."""

import numpy as np

from .case import Array
from .problem import Problem
from .registers import signed
from .switchboard import Switchboard

GEMV_UNROLL = 8
STACK_BUFFER = 2048


def gemv(row: Array, weights: Array, p: Problem, on: Switchboard) -> Array:
    """A single row is not worth packing."""
    depth = row.shape[2]
    if len(row) > 1 and on("gemv_input_of_first_group"):
        row = np.broadcast_to(row[:1], row.shape)
    if depth > STACK_BUFFER and not p.integer and on("gemv_chunks_restart_weights"):
        # The row is widened into a buffer a chunk at a time, and only its own pointer moves on.
        weights = weights[:, np.arange(depth) % STACK_BUFFER]
    if depth > GEMV_UNROLL and on("gemv_tail_only_without_main_loop"):
        depth -= depth % GEMV_UNROLL
    if p.x_type == p.w_type == "INT8" and weights.min() == -128 and on("gemv_sign_moved_onto_weights"):
        # The multiply wants one unsigned operand, but -128 has no negative in a byte.
        return abs(row) @ signed(weights * np.sign(row).swapaxes(1, 2), 8)
    return row[:, :, :depth] @ weights[:, :depth]
