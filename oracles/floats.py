"""Float results that are the same bytes on any CPU: the exact sum, rounded once to the output type."""

from math import fsum, inf, ldexp, nextafter

import numpy as np

from genconv.conv import Conv
from genconv.dtypes import Array
from genconv.oracles.sums import correlate, terms


def evaluate(conv: Conv, x: Array, w: Array, bias: Array) -> tuple[Array, Array]:
    """The correctly rounded output and its float64 value. The operands are float64, and `bias` is [M]."""
    if not (np.isfinite(x).all() and np.isfinite(w).all() and np.isfinite(bias).all()):
        rounded, ideal = evaluate(conv, *(np.where(np.isfinite(a), a, 0) for a in (x, w, bias)))
        special = _special(conv, x, w, bias)
        ideal = np.where(special == 0, ideal, special)
        return np.where(special == 0, rounded, conv.types.y.round(special)), ideal

    dtype = conv.types.y
    ideal = correlate(conv, x, w)
    ideal += conv.per_channel(bias)
    # Products of two float32 values are exact in float64, and each addition errs by at most 2^-53 of `reach`.
    reach = np.abs(x).max(initial=0) * np.abs(w).reshape(len(w), conv.taps).sum(axis=1) + np.abs(bias)
    doubt = conv.per_channel(reach * ldexp(conv.taps + 2, -52))
    rounded = dtype.round(ideal + doubt)
    unsure = dtype.round(ideal - doubt) != rounded
    if unsure.any():
        if reach.max() < ldexp(min(_quantum(x) * _quantum(w), _quantum(bias)), 52):
            rounded = dtype.round(ideal)  # no addition was rounded
        else:
            _settle(conv, x, w, bias, unsure, ideal)
            rounded[unsure] = dtype.round(ideal[unsure])
    rounded[rounded == 0] = 0  # the sign of a zero depends on the order of the sum
    return rounded, ideal


def _quantum(values: Array) -> float:
    """The largest power of two that divides every value."""
    mantissa, exponent = np.frexp(values[values != 0])
    digits = np.ldexp(mantissa, 24).astype(np.int32)
    return float(np.ldexp((digits & -digits).astype(np.float64), exponent - 24).min(initial=2.0**200))


def _settle(conv: Conv, x: Array, w: Array, bias: Array, unsure: Array, ideal: Array) -> None:
    """Recompute, exactly, the elements of `ideal` that lie too near a rounding boundary to trust."""
    if not x.size:
        return
    if np.count_nonzero(unsure) > 64:
        # Where at most one term is not zero, as over padding or sparse data, nothing was rounded.
        counts = correlate(conv, (x != 0).astype(np.float32), (w != 0).astype(np.float32))
        unsure = unsure & (counts + conv.per_channel(bias != 0) > 1)
    for block, products in terms(conv, x, w, np.argwhere(unsure)):
        rows = np.column_stack([products, bias[block[:, 1]]]).tolist()
        ideal[*block.T] = [_sum_rounded_to_odd(row) for row in rows]


def _sum_rounded_to_odd(values: list[float]) -> float:
    """An inexact sum gets an odd last bit, so that rounding it again to a narrower type is still right."""
    total = fsum(values)
    rest = fsum([*values, -total])
    if rest and not np.float64(total).view(np.int64) & 1:
        return nextafter(total, inf * rest)
    return total


def _special(conv: Conv, x: Array, w: Array, bias: Array) -> Array:
    """The NaN or infinity that each output must be, else 0. Padded taps take no part."""

    def count(a: Array, b: Array) -> Array:
        return correlate(conv, a.astype(np.float64), b.astype(np.float64))

    x_sign, w_sign = np.sign(np.nan_to_num(x)), np.sign(np.nan_to_num(w))
    x_inf, w_inf = np.isinf(x), np.isinf(w)
    nans = count(np.isnan(x), np.ones(w.shape)) + count(np.ones(x.shape), np.isnan(w))
    nans += count(x_inf, w == 0) + count(x == 0, w_inf)
    infinite = count(x_inf, np.abs(w_sign)) + count(np.abs(x_sign), w_inf)
    balance = count(x_inf * x_sign, w_sign) + count(x_sign, w_inf * w_sign)
    with np.errstate(invalid="ignore"):
        special = np.where(infinite + balance > 0, inf, 0) + np.where(infinite - balance > 0, -inf, 0)
        special += conv.per_channel(np.where(np.isfinite(bias), 0, bias))
    special[(nans > 0) | np.isnan(special)] = np.nan  # one NaN: the sign of inf - inf depends on the CPU
    return special
