"""Exact integer accumulators, overflow detection, and QLinearConv's output stage."""

from fractions import Fraction

import numpy as np

from genconv.conv import Conv, Requant
from genconv.dtypes import Array
from genconv.errors import Unpredictable
from genconv.oracles.sums import correlate, terms
from genconv.versions import tosa_version

# A float32 requantiser makes about five roundings, of a value below 512, so it errs by less than this.
TIE_BAND = 2.0**-12


def accumulate(conv: Conv) -> Array:
    """The sum of products plus the bias, exactly. Raises `Unpredictable` if the accumulator overflows."""
    acc = conv.types.acc
    x = np.subtract(conv.x, conv.x_offset, dtype=np.float32)  # holds any 16-bit integer
    w = np.subtract(conv.w, conv.w_offsets, dtype=np.float32)
    # No partial sum in any order exceeds `peak`, so a float type that counts that far is exact.
    x_peak = int(max(x.max(initial=0), -x.min(initial=0)))
    peak = x_peak * conv.taps * int(max(conv.types.w.high - conv.types.w.low, 8))
    if peak > 1 << 24:
        totals = np.abs(w).sum(
            axis=tuple(range(1, w.ndim)), dtype=None if conv.taps < 1 << 16 else np.float64
        )
        peak = x_peak * int(totals.max(initial=0))
    exact = np.float32 if peak <= 1 << 24 else np.float64 if peak <= 1 << 53 else np.int64
    sums = correlate(conv, x.astype(exact, copy=False), w.astype(exact, copy=False))
    bias = np.zeros(1, np.int64) if conv.bias is None else conv.bias.astype(np.int64)
    safe = peak + int(np.abs(bias).max(initial=0)) <= acc.high
    total = sums.astype(acc.numpy if safe else np.int64)
    if conv.bias is not None:
        total += conv.per_channel(bias.astype(total.dtype))
    if not safe and total.size and _overflows(conv, x, w, bias, total):
        raise Unpredictable(f"a sum overflows the {acc} accumulator")
    return total.astype(acc.numpy, copy=False)


def _overflows(conv: Conv, x: Array, w: Array, bias: Array, total: Array) -> bool:
    """Whether the result, or a partial sum in the spec's order, leaves the accumulator's range."""
    acc = conv.types.acc
    if total.min() < acc.low or total.max() > acc.high:
        return True
    # Before 1.0, a transposed sum starts from the bias and visits its taps in reverse.
    bias_first = conv.op.transposed and not tosa_version(conv.signature.version).modern
    start = np.broadcast_to(bias if bias_first else 0, len(w))
    x, w = x.astype(np.float64), w.astype(np.float64)
    reach = correlate(conv, np.abs(x), np.abs(w)) + conv.per_channel(np.abs(start))
    for block, products in terms(conv, x, w, np.argwhere(reach > acc.high)):
        if bias_first:
            products = products.reshape(len(block), -1, conv.cin)[:, ::-1].reshape(len(block), -1)
        partial = products.astype(np.int64).cumsum(axis=1) + start[block[:, 1], None]
        if partial.min() < acc.low or partial.max() > acc.high:
            return True
    return False


def largest_term(conv: Conv) -> int:
    """What no product of an input and a weight exceeds in size, once their zero points are taken off."""
    x, w = conv.x.astype(int) - conv.x_offset, conv.w.astype(int) - conv.w_offsets
    return int(np.abs(x).max(initial=0) * np.abs(w).max(initial=0))


def multipliers(conv: Conv, requant: Requant) -> Array:
    """What QLinearConv multiplies each channel's sums by, shaped to broadcast against them."""
    x_scale, w_scale, y_scale = (scale.astype(np.float64) for scale in requant[:3])
    return conv.per_channel(x_scale * w_scale / y_scale)


def scaled(conv: Conv, requant: Requant, acc: Array) -> Array:
    """The real value that QLinearConv rounds, without the zero point, clipped to the output's range."""
    y_zp, dtype = int(requant.y_zp.item()), conv.types.y
    real = acc * multipliers(conv, requant)
    return np.clip(real, dtype.low - y_zp, dtype.high - y_zp, out=real)


def near_tie(real: Array, band: float = TIE_BAND) -> Array:
    return np.abs(real - np.rint(real)) >= 0.5 - band


def requantise(conv: Conv, requant: Requant, acc: Array) -> tuple[Array, Array]:
    """QLinearConv's output, rounded half to even, and the unrounded value beside it."""
    real = scaled(conv, requant, acc)
    rounded = np.rint(real)
    doubtful = near_tie(real, 1e-9)  # float64 cannot tell which side of the tie these are on
    if doubtful.any():
        ratio = Fraction(requant.x_scale.item()) / Fraction(requant.y_scale.item())
        w_scales = np.broadcast_to(conv.per_channel(requant.w_scale), acc.shape)[doubtful]
        pairs, which = np.unique(np.stack([acc[doubtful], w_scales], 1), axis=0, return_inverse=True)
        rounded[doubtful] = np.array([round(int(a) * Fraction(s) * ratio) for a, s in pairs.tolist()])[
            which.ravel()
        ]
    y_zp = int(requant.y_zp.item())
    return (rounded + y_zp).astype(conv.types.y.numpy), real + y_zp
