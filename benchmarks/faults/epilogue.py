"""From sums to the output: bias, then a cast or requantisation."""

from functools import reduce

import numpy as np

from .case import STORAGE, Array
from .indirection import coordinates, within
from .microkernel import COLUMN_TILE
from .problem import Problem
from .requantisation import requantise
from .switchboard import Switchboard
from .transposed import targets


def finish(sums: Array, p: Problem, on: Switchboard) -> Array:
    if sums.size == 0:
        return sums.astype(STORAGE[p.out_type])
    if p.bias is not None:
        sums = sums + _bias(p.bias, p, on)
    if p.requantisation is not None:
        sums = requantise(sums, p, p.requantisation, on)
    elif not p.integer:
        if p.out_type == "FP16" and on("fp16_store_saturates"):
            sums = sums.clip(-65504, 65504)
        if np.isnan(sums).any() and on("unbounded_activation_clamp_drops_nan"):
            sums = np.fmin(np.fmax(sums, -np.inf), np.inf)
    return sums.astype(STORAGE[p.out_type])


def _bias(bias: Array, p: Problem, on: Switchboard) -> Array:
    if p.x.size == 0 and on("empty_input_returns_before_bias"):
        return np.zeros_like(bias)
    tail = len(bias) % COLUMN_TILE
    if len(bias) > 2 * COLUMN_TILE and tail and on("bias_tail_after_one_tile"):
        # The main loop takes two tiles a turn but moves the bias pointer on by one.
        start = len(bias) - tail - len(bias) // (2 * COLUMN_TILE) * COLUMN_TILE
        return np.concatenate([bias[:-tail], bias[start : start + tail]])
    if p.transposed:
        if any(axis.stride > axis.kernel for axis in p.axes) and on("bias_only_where_scattered"):
            return _where_reached(bias, [np.isin(np.arange(axis.out), targets(axis)) for axis in p.axes])
    elif any(max(axis.before, axis.overhang) >= axis.span for axis in p.axes) and on("empty_windows_skipped"):
        return _where_reached(bias, [within(coordinates(axis), axis.size).any(axis=1) for axis in p.axes])
    return bias


def _where_reached(bias: Array, reached: list[Array]) -> Array:
    return np.where(reduce(np.logical_and.outer, reached)[..., None], bias, 0)
