"""Reading stored elements into wide registers."""

import numpy as np

from .case import Array, is_integer
from .registers import extended, rounded_to, signed
from .switchboard import Switchboard

HALVES_PER_VECTOR = 8


def decode(stored: Array, dtype: str, on: Switchboard) -> Array:
    if dtype == "INT4":
        return _through_nibbles(stored.astype(np.int64), on)
    if is_integer(dtype):
        return stored.astype(np.int64)
    values = stored.astype(np.float64)
    if dtype == "BF16" and on("bf16_loaded_through_fp16"):
        return rounded_to(values, np.float16)
    tail = values.size % HALVES_PER_VECTOR
    if dtype == "FP16" and tail and not np.isfinite(values).all() and on("fp16_scalar_tail_has_no_specials"):
        # The vector instruction knows the top exponent; the tail just moves the bias of every exponent.
        values.flat[-tail:] = _top_exponent_as_finite(values.flat[-tail:])
    if dtype == "FP8E4M3":
        if np.isnan(values).any() and on("e4m3_nan_decoded_as_480"):
            return np.nan_to_num(values, nan=480)
        if on("e4m3_top_exponent_is_infinite"):
            return np.where(abs(values) >= 256, values * np.inf, values)
        if on("e4m3_subnormals_get_hidden_bit"):
            subnormal = (abs(values) < 2.0**-6) & (values != 0)
            return np.where(subnormal, np.copysign(2.0**-7, values) + values / 2, values)
    if dtype == "FP8E5M2" and on("e5m2_subnormals_flushed"):
        # Widening by a shift makes FP16 subnormals, which the multiplier is allowed to flush.
        return np.where(abs(values) < 2.0**-14, 0, values)
    if dtype == "FP8E5M2" and on("e5m2_top_exponent_is_finite"):
        return _top_exponent_as_finite(values)
    return values


def _top_exponent_as_finite(values: Array) -> Array:
    """For the types with five exponent bits."""
    return np.nan_to_num(values, nan=1.5 * 2**16, posinf=2.0**16, neginf=-(2.0**16))


def _through_nibbles(weights: Array, on: Switchboard) -> Array:
    """Packs two weights to a byte, as they are kept in memory, and unpacks them filter by filter."""
    count, row = weights.size, weights.size // len(weights)
    nibbles = extended(weights.ravel() & 15, 0, count + count % 2)
    packed = nibbles[0::2] | nibbles[1::2] << 4
    if count % 2 and on("int4_byte_count_rounded_down"):
        packed[-1] = 0
    starts = np.arange(len(weights)) * row
    if row % 2 and on("int4_rows_assumed_byte_aligned"):
        starts -= starts % 2
    position = starts[:, None] + np.arange(row)
    unpacked = packed[position // 2] >> 4 * (position % 2) & 15
    return signed(unpacked, 4).reshape(weights.shape)
