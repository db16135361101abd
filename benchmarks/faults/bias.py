"""The bias as it is added to the sums."""

import numpy as np

from .case import Array
from .microkernel import COLUMN_TILE
from .problem import Problem
from .switchboard import Switchboard


def bias_term(bias: Array, p: Problem, on: Switchboard) -> Array:
    if p.x.size == 0 and on("empty_input_returns_before_bias"):
        return np.zeros_like(bias)
    live = p.centred_w.any(axis=tuple(range(2, p.w.ndim))).ravel()
    if p.w.size and not live.all() and on("pruned_filters_lose_their_bias"):
        return np.where(live, bias, 0)
    tail = len(bias) % COLUMN_TILE
    if len(bias) > 2 * COLUMN_TILE and tail and on("bias_tail_after_one_tile"):
        # The main loop takes two tiles a turn but moves the bias pointer on by one.
        start = len(bias) - tail - len(bias) // (2 * COLUMN_TILE) * COLUMN_TILE
        return np.concatenate([bias[:-tail], bias[start : start + tail]])
    return bias
