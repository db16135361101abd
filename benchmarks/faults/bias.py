"""The bias as it is added to the sums."""

from functools import reduce

import numpy as np

from .case import Array
from .indirection import coordinates, within
from .microkernel import COLUMN_TILE
from .problem import Problem
from .switchboard import Switchboard
from .transposed import targets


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
    if p.transposed:
        filters, channels = p.w.shape[1], p.w.shape[-1]
        if p.groups > 1 and filters != channels and on("transposed_bias_offset_counts_input_channels"):
            starts = np.arange(p.groups) * channels
            return bias.take(starts[:, None] + np.arange(filters), mode="wrap").ravel()
        ends = [(axis.size - 1) * axis.stride + axis.span - axis.before for axis in p.axes]
        if np.less(ends, p.outs).any() and on("grown_end_gets_no_bias"):
            return _where_reached(bias, [np.arange(out) < end for out, end in zip(p.outs, ends, strict=True)])
        if any(axis.stride > axis.kernel for axis in p.axes) and on("bias_only_where_scattered"):
            return _where_reached(bias, [np.isin(np.arange(axis.out), targets(axis)) for axis in p.axes])
    elif any(max(axis.before, axis.overhang) >= axis.span for axis in p.axes) and on("empty_windows_skipped"):
        return _where_reached(bias, [within(coordinates(axis), axis.size).any(axis=1) for axis in p.axes])
    return bias


def _where_reached(bias: Array, reached: list[Array]) -> Array:
    return np.where(reduce(np.logical_and.outer, reached)[..., None], bias, 0)
