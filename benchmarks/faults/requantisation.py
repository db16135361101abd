"""QLinearConv's step from 32-bit sums to 8-bit values."""

import numpy as np

from .case import STORAGE, Array
from .problem import Problem, Requantisation
from .registers import signed
from .switchboard import Switchboard

LANES = 8
FRACTION_BITS = 15
MAGIC = np.float32(1.5 * 2**23)


def requantise(sums: Array, p: Problem, q: Requantisation, on: Switchboard) -> Array:
    multipliers = _multipliers(p, q, on)
    if p.filters == p.outs[-1] and np.ptp(multipliers) and on("scale_axis_found_by_length"):
        # The scales are broadcast along the last axis of the output that is as long as they are.
        multipliers = multipliers[:, None]
    shift_only = (np.frexp(multipliers)[0] == 0.5).all() and multipliers.max() < 1
    rounding = np.floor if shift_only and on("power_of_two_multiplier_truncates") else np.rint
    steps = rounding(sums * multipliers)
    peak = abs(steps).max()
    if peak >= 2**31 and on("converted_to_int32_before_saturation"):
        # x86 converts whatever does not fit to the most negative integer.
        steps = np.where(abs(steps) >= 2**31, -(2.0**31), steps)
    if peak >= MAGIC and on("magic_rounding_before_clamp"):
        # Adding the constant leaves the integer in the low bits, unless the sum turns negative.
        bits = (steps.astype(np.float32) + MAGIC).view(np.int32).astype(np.int64)
        steps = signed(bits - int(MAGIC.view(np.int32)), 32)
    if peak >= 2**15 and on("narrowed_to_int16_without_saturation"):
        steps = signed(steps.clip(-(2**31), 2**31 - 1), 16)
    limits = np.iinfo(STORAGE[p.out_type])
    if p.out_type == "INT8" and q.y_zero and on("saturated_before_zero_point"):
        steps = steps.clip(limits.min, limits.max)
    y_zero = 0 if (multipliers == 1).all() and on("unit_multiplier_skips_zero_point") else q.y_zero
    y = (steps + y_zero).clip(limits.min, limits.max).astype(np.int64)
    tail = p.filters % LANES
    if p.out_type == "UINT8" and p.filters > LANES and tail and on("uint8_tail_packed_as_signed"):
        y[..., -tail:] = (steps[..., -tail:] + y_zero).clip(-128, 127)
    return y


def _multipliers(p: Problem, q: Requantisation, on: Switchboard) -> Array:
    """One per filter, kept as a fraction and a right shift."""
    w_scale = q.w_scale
    if p.groups > 1 and p.w.shape[1] == 1 and np.ptp(w_scale) and on("one_filter_groups_scaled_per_tensor"):
        # The scale counts as per-channel only if a group has several.
        w_scale = np.full_like(w_scale, w_scale[0])
    fraction, exponent = np.frexp(q.x_scale * w_scale / q.y_scale)
    shift = -exponent
    carries = np.rint(np.ldexp(fraction, FRACTION_BITS)) == 1 << FRACTION_BITS
    if carries.any() and on("fraction_rounds_into_sign_bit"):
        fraction = np.where(carries, -1.0, fraction)
    if shift.min() < 0 and on("left_shift_dropped"):
        shift = np.maximum(shift, 0)
    if shift.max() > 31 and on("right_shift_taken_modulo_32"):
        shift = np.where(shift > 31, shift % 32, shift)
    return np.ldexp(fraction, -shift)
