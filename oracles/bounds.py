"""How far a correct float kernel may be from the exact result: TOSA's dot-product rule, and its ONNX twin."""

from math import ceil, inf, ldexp, prod
from typing import NamedTuple

import numpy as np

from genconv.conv import Conv
from genconv.dtypes import Array
from genconv.operators import Types
from genconv.oracles.sums import correlate

MIN_DOT_PRODUCTS = 1000  # below this many outputs, TOSA's statistical tests promise nothing
# The float32 roundings allowed to an ONNX kernel for a transform. An FFT, or Winograd's method on one axis,
# needs few. The largest tile in use, Winograd's 8x8, adds up terms of 1,565 times the reach, which mostly
# cancel: along each axis, the greatest row sum of |A'| diag(|G| e) |B'| is 39.6.
TRANSFORM_ROUNDINGS, WINOGRAD_ROUNDINGS = 64, 4096


class Bound(NamedTuple):
    """An element may err by `limit` times its `unit`. Where the unit is infinite, anything passes."""

    unit: Array
    limit: float
    variance: float | None = None  # TOSA's data sets: the most that the mean squared error may be, in units
    unbiased: bool = False  # and whether the sum of the errors is tested too


def ksb(taps: int, types: Types) -> int:
    """TOSA's count of roundings in one sum: fewer than its terms where the accumulator is wide."""
    return ceil(taps / 2 ** ((types.acc.fraction - types.y.fraction) / 2)) + 1


def float_bound(conv: Conv, x: Array, w: Array, bias: Array) -> Bound:
    """The bound for these float64 operands."""
    floor = conv.types.x.min_normal
    with np.errstate(invalid="ignore", over="ignore"):
        magnitudes = [np.maximum(sizes, floor, out=sizes) for sizes in map(np.abs, (x, w, bias))]
        return _tosa(conv, *magnitudes) if conv.op.tosa else _onnx(conv, w != 0, *magnitudes)


def _tosa(conv: Conv, x: Array, w: Array, bias: Array) -> Bound:
    stated = conv.accuracy
    count = stated.ksb or ksb(conv.taps, conv.types)
    limit = stated.abs_bound or 2 * count
    if conv.local_bound:
        reach = correlate(conv, _finite(x), _finite(w))
        if not np.isfinite(x).all():
            reach[correlate(conv, (~np.isfinite(x)).astype(float), np.ones(w.shape)) > 0] = inf
    else:
        # With every input raised to the largest, neither the batch nor the input channel matters.
        one = conv._replace(groups=1, x=x[:1, :1], w=_finite(w).sum(axis=1, keepdims=True))
        reach = x.max() * correlate(one, np.ones(one.x.shape), one.w)
    # The spec multiplies padded taps too, so a weight that is not finite frees its whole channel.
    reach = reach + conv.per_channel(bias + 0 * w.reshape(len(w), -1).sum(axis=1))
    unit = _unit(conv, reach, limit)
    if stated.data_set is None or prod(conv.y_shape) < MIN_DOT_PRODUCTS:
        return Bound(unit, limit)
    return Bound(unit, limit, stated.variance_bound or 1.6 * count, unbiased=stated.data_set >= 3)


def _onnx(conv: Conv, used: Array, x: Array, w: Array, bias: Array) -> Bound:
    # ONNX fixes neither order, accumulator nor method. So this is TOSA's rule without `local_bound`, with the
    # output type as the accumulator and with padded taps counted, since a transform mixes a whole window.
    # Input channels whose weights are all zero add no rounding, which keeps the bound tight on sparse data.
    window = prod(w.shape[2:])
    channels = conv.cin if used.all() else used.reshape(len(w), conv.cin, window).any(axis=2).sum(axis=1)
    count = window * channels + 1
    tiled = sum(axis.kernel in (3, 5) and axis.stride == 1 for axis in conv.axes) > 1
    transform = WINOGRAD_ROUNDINGS if tiled else TRANSFORM_ROUNDINGS * (window > 1)
    limit = 2.0 * count + ldexp(transform, conv.types.y.fraction - 23)
    reach = _finite(x).max(initial=0) * w.reshape(len(w), conv.taps).sum(axis=1) + bias
    return Bound(conv.per_channel(_unit(conv, reach, limit) * limit), 1.0)


def _finite(values: Array) -> Array:
    finite = np.isfinite(values)
    return values if finite.all() else np.where(finite, values, 0)


def _unit(conv: Conv, reach: Array, limit: float | Array) -> Array:
    """One rounding error of a sum of this magnitude; infinite where the sum may overflow."""
    dtype = conv.types.y
    half_ulp = ldexp(1, -1 - dtype.fraction)
    overflows_from = (dtype.largest + ldexp(1, int(np.frexp(dtype.largest)[1]))) / 2
    return np.where(
        reach * (1 + limit * half_ulp) < overflows_from, np.maximum(reach * half_ulp, dtype.min_normal), inf
    )
