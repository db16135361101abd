"""Float results that are the same bytes on any CPU: the exact sum, rounded once to the output type."""

from collections.abc import Iterator
from math import fsum, gcd, inf, ldexp, nextafter, prod

import numpy as np

from genconv.conv import Conv
from genconv.dtypes import Array
from genconv.oracles.sums import correlate, terms


def evaluate(conv: Conv, x: Array, w: Array, bias: Array) -> tuple[Array, Array]:
    """The correctly rounded output and its float64 value. The operands are float64, and `bias` is [M]."""
    # Products of two float32 values are exact in float64, and each addition errs by at most 2^-53 of `reach`.
    with np.errstate(invalid="ignore"):
        peak = np.maximum(x.max(initial=0), -x.min(initial=0))
        reach = peak * np.abs(w).sum(axis=tuple(range(1, w.ndim))) + np.abs(bias)
    if not np.isfinite(reach).all():
        rounded, ideal = evaluate(conv, *(np.where(np.isfinite(a), a, 0) for a in (x, w, bias)))
        special = _special(conv, x, w, bias)
        ideal = np.where(special == 0, ideal, special)
        return np.where(special == 0, rounded, conv.types.y.round(special)), ideal

    dtype = conv.types.y
    ideal = correlate(conv, x, w)
    if bias.any():
        ideal += conv.per_channel(bias)
    doubt = conv.per_channel(reach * ldexp(1.01 * (_most_terms(conv) + 3), -53))
    rounded = dtype.round(ideal, doubt)
    unsure = dtype.round(ideal, -doubt) != rounded
    if unsure.any():
        indices = _indices(unsure)
        # On coarse data no addition was rounded. A few values are enough to show that most data is not.
        if not (_is_coarse(x.flat[:32], w.flat[:32], bias, reach) and _is_coarse(x, w, bias, reach)):
            _settle(conv, x, w, bias, indices, ideal)
        rounded[*indices.T] = dtype.round(ideal[*indices.T])
    rounded[rounded == 0] = 0  # the sign of a zero depends on the order of the sum
    return rounded, ideal


def _indices(mask: Array) -> Array:
    """Like `np.argwhere`, but in the order of `correlate`'s memory, which is many times faster."""
    channels_last = mask.transpose(0, *range(2, mask.ndim), 1)
    n, *outs, m = np.unravel_index(np.flatnonzero(channels_last), channels_last.shape)
    return np.array([n, m, *outs]).T


def _most_terms(conv: Conv) -> int:
    """In a transposed convolution, only the taps that are in step with the stride meet in one output."""
    periods = (a.stride // gcd(a.stride, a.dilation) if a.transposed else 1 for a in conv.axes)
    return conv.cin * prod(-(-a.kernel // period) for a, period in zip(conv.axes, periods, strict=True))


def _is_coarse(x: Array, w: Array, bias: Array, reach: Array) -> bool:
    return bool(reach.max() < ldexp(min(_quantum(x) * _quantum(w), _quantum(bias)), 52))


def _quantum(values: Array) -> float:
    """The largest power of two that divides every value."""
    mantissa, exponent = np.frexp(values[values != 0])
    digits = np.ldexp(mantissa, 24).astype(np.int32)
    return float(np.ldexp((digits & -digits).astype(np.float64), exponent - 24).min(initial=2.0**200))


def _settle(conv: Conv, x: Array, w: Array, bias: Array, indices: Array, ideal: Array) -> None:
    """Recompute, exactly, the elements of `ideal` that lie too near a rounding boundary to trust."""
    if not x.size:
        return
    if len(indices) > max(64, ideal.size // 50):
        # Where at most one term is not zero, as over padding or sparse data, nothing was rounded.
        counts = correlate(conv, (x != 0).astype(np.float32), (w != 0).astype(np.float32))
        indices = indices[counts[*indices.T] + (bias[indices[:, 1]] != 0) > 1]
    for block, products in terms(conv, x, w, indices):
        parts = np.column_stack([*_distilled(products), bias[block[:, 1]]])
        ideal[*block.T] = [_sum_rounded_to_odd(row) for row in parts.tolist()]


def _distilled(products: Array) -> Iterator[Array]:
    """A few numbers for each row that have exactly its sum (Rump, Ogita and Oishi's extraction)."""
    while (peak := np.abs(products).max(axis=1, keepdims=True)).any():
        # Rounded to the last place of a power of two above their total, the terms add up without error.
        power = np.ldexp(4.0, np.frexp(peak * products.shape[1])[1])
        leading = products + power
        leading -= power
        products -= leading
        yield leading.sum(axis=1)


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
        if not (a.any() and b.any()):
            return np.zeros(conv.y_shape)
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
