"""From sums to the output: bias, then a cast or requantisation."""

import numpy as np

from .bias import bias_term
from .case import STORAGE, Array
from .problem import Problem
from .registers import signed
from .requantisation import requantise
from .switchboard import Switchboard


def finish(sums: Array, p: Problem, on: Switchboard) -> Array:
    if sums.size == 0:
        return sums.astype(STORAGE[p.out_type])
    if p.bias is not None:
        sums = sums + bias_term(p.bias, p, on)
    if p.requantisation is not None:
        sums = requantise(sums, p, p.requantisation, on)
    elif p.out_type == "INT48" and p.filters % 2 and on("int48_odd_filter_stored_from_int32"):
        # Wide outputs are stored in pairs, and the scalar tail is the one written for INT32.
        sums = np.concatenate([sums[..., :-1], signed(sums[..., -1:], 32)], axis=-1)
    elif not p.integer:
        if p.out_type == "FP16" and on("fp16_store_saturates"):
            sums = sums.clip(-65504, 65504)
        if p.x_type == "FP8E4M3" and on("e4m3_output_clamped_to_input_range"):
            sums = sums.clip(-448, 448)
        if p.out_type == "FP32" and np.isinf(sums).any() and on("default_activation_bounds_are_finite"):
            sums = sums.clip(np.finfo(np.float32).min, np.finfo(np.float32).max)
        if np.isnan(sums).any() and on("unbounded_activation_clamp_drops_nan"):
            sums = np.fmin(np.fmax(sums, -np.inf), np.inf)
    return sums.astype(STORAGE[p.out_type])
