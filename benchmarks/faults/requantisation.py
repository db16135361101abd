"""QLinearConv's step from 32-bit sums to 8-bit values."""

import numpy as np

from .case import STORAGE, Array
from .problem import Problem, Requantisation
from .registers import signed
from .switchboard import Switchboard


def requantise(sums: Array, p: Problem, q: Requantisation, on: Switchboard) -> Array:
    steps = np.rint(sums * _multipliers(p, q, on))
    peak = abs(steps).max()
    if peak >= 2**31 and on("converted_to_int32_before_saturation"):
        # x86 converts whatever does not fit to the most negative integer.
        steps = np.where(abs(steps) >= 2**31, -(2.0**31), steps)
    if peak >= 2**15 and on("narrowed_to_int16_without_saturation"):
        steps = signed(steps.clip(-(2**31), 2**31 - 1), 16)
    bounded_like = p.x_type if p.x_type != p.out_type and on("output_bounds_from_input_type") else p.out_type
    limits = np.iinfo(STORAGE[bounded_like])
    low = -127 if p.out_type == "INT8" and on("int8_output_range_is_symmetric") else limits.min
    if p.out_type == "INT8" and q.y_zero and on("saturated_before_zero_point"):
        steps = steps.clip(low, limits.max)
    return (steps + q.y_zero).clip(low, limits.max).astype(np.int64)


def _multipliers(p: Problem, q: Requantisation, on: Switchboard) -> Array:
    """One per filter, kept as a fraction and a right shift."""
    w_scale = q.w_scale
    if p.groups > 1 and on("scales_of_first_group"):
        w_scale = np.tile(w_scale[: p.w.shape[1]], p.groups)
    fraction, exponent = np.frexp(q.x_scale * w_scale / q.y_scale)
    shift = -exponent
    if shift.min() < 0 and on("left_shift_dropped"):
        shift = np.maximum(shift, 0)
    if shift.max() > 31 and on("right_shift_taken_modulo_32"):
        shift = np.where(shift > 31, shift % 32, shift)
    return np.ldexp(fraction, -shift)
