"""Data for float cases, chosen to make the spec's bound tight. No sum comes near overflow."""

import numpy as np

from genconv.choices import Choices, Menu
from genconv.conv import Conv
from genconv.dtypes import FP16, Array, DType
from genconv.noise import Noise, one_period
from genconv.operators import Signature
from genconv.profile import Profile

PATTERNS = Menu({"random": 38, "small": 12, "sparse": 15, "runs": 9, "spike": 6, "non-finite": 20})
_WIDE_ACCUMULATOR = Menu({"random": 30, "small": 8, "sparse": 10, "runs": 15, "spike": 25, "non-finite": 12})


def patterns_for(signature: Signature) -> Menu[str]:
    return _WIDE_ACCUMULATOR if signature.types.acc is not signature.types.y else PATTERNS


def fill(c: Choices, conv: Conv, pattern: str, bias_length: int, profile: Profile) -> Conv:
    """`conv`, whose arrays give only their shapes, with data."""
    dtype, noise = conv.types.x, Noise(c.integer(0, 2**48))
    x, w = _patterned(c, noise, pattern, conv)
    x_power, w_power = _powers(c, conv)
    x, w = _rounded(np.ldexp(x, x_power), dtype), _rounded(np.ldexp(w, w_power), dtype)
    x, bias = np.resize(x, conv.x.shape), None
    if bias_length:
        # Large enough to miss if it is dropped, small enough not to loosen the bound much.
        size = 1 if pattern in ("sparse", "spike") else max(conv.taps // c.pick((2, 8, 64)), 1)
        bias = _rounded(
            np.ldexp(noise.signed((bias_length,), 0.25) * size, x_power + w_power), conv.types.bias
        )
    if pattern == "non-finite":
        # TOSA lets an infinite input give any result, so only ONNX cases have one.
        value = np.nan if conv.op.tosa else c.pick((np.nan, np.inf, np.inf, -np.inf))
        x.flat[c.pick((c.integer(0, x.size - 1),) * 3 + (0, -1))] = value
    # A transform such as Winograd's errs in proportion to its whole tile. Where that would exceed TOSA's
    # bound, which counts only the taps that meet the input, ask for a direct method.
    direct = pattern in ("sparse", "spike", "small", "non-finite") or any(
        max(a[4:6]) > a.span // 2 for a in conv.axes
    )
    local = conv.op.tosa and conv.signature.version == "1.0" and (direct or c.chance(25))
    return conv._replace(x=x, w=w, bias=bias, local_bound=local)


def best(pattern: str, conv: Conv, profile: Profile) -> str:
    """`pattern`, unless the spec leaves its result open, or would let almost any result pass."""
    pattern = pattern if suits(pattern, conv, profile) else "random"
    return "sparse" if pattern in ("random", "runs", "spike") and _is_loose(conv) else pattern


def _is_loose(conv: Conv) -> bool:
    """Whether, on dense data, the bound is near the size of a wrong sum. It grows faster with the terms."""
    return conv.taps**1.5 > 2.0**conv.types.acc.fraction / 8


def suits(pattern: str, conv: Conv, profile: Profile) -> bool:
    """Whether the spec fixes the result under this pattern."""
    if pattern != "non-finite":
        return True
    if profile.finite or not conv.x.size:
        return False
    return conv.signature.version == "1.0" if conv.op.tosa else conv.confines_nan


def _patterned(c: Choices, noise: Noise, pattern: str, conv: Conv) -> tuple[Array, Array]:
    """Values of about 1. The bound scales with the largest input, so none is much smaller than that."""
    x_shape, w_shape = one_period(conv.x.shape), conv.w.shape
    if pattern in ("small", "non-finite"):  # exact in any order, with zeros and exact cancellation
        x, w = noise.integers(x_shape, -4, 4) / 4, noise.integers(w_shape, -4, 4) / 4
        return x, w * noise.few(w_shape, 3) if _is_loose(conv) else w
    if pattern == "runs":  # one sign, so that an accumulator that is too narrow stalls
        return noise.uniform(x_shape, 0.75, 1), noise.uniform(w_shape, 0.75, 1)
    if pattern == "spike":  # one large term, then many that an accumulator of the input's type would lose
        w = np.ldexp(noise.uniform(w_shape, 0.75, 0.87), -1 - _spike_depth(conv.types.x))
        w[:, :1, *[0] * len(conv.axes)] = 1
        if conv.taps >= 8 * conv.cin and c.chance(60):  # also where each tap's channels are summed first
            w[:, 1:] = 0
        return noise.uniform(x_shape, 1, 1.125), w  # just above 1, where half a last place is largest
    x, w = noise.signed(x_shape, 0.25), noise.signed(w_shape, 0.25)
    # With few terms that count, one dropped term exceeds the bound even in a long sum.
    return (x, w * noise.few(w_shape, 2)) if pattern == "sparse" else (x, w)


def _spike_depth(dtype: DType) -> int:
    return min(dtype.fraction, FP16.fraction)


def _powers(c: Choices, conv: Conv) -> tuple[int, int]:
    """Powers of two for the input and the weight."""
    x, _, acc, y = conv.types
    if FP16 not in (x, acc, y):  # also go outside float16's range, which shows a detour through it
        return c.pick(((0, 0), (0, 0), (0, 0), (3, -2), (20, -6), (-7, 19), (-20, -12), (40, 40)))
    # Sums stay below 2^11, or 2^14 if they are long, which leaves room for a transform's gain.
    total = min(c.pick((0, 2, 5, 9)), max(11 - conv.taps.bit_length(), min(0, 14 - conv.taps.bit_length())))
    # FP8 reaches from its subnormals, which kernels must keep, to its top binade.
    top = min(int(np.frexp(x.largest)[1]) - 1, 15 if x.bits == 8 else 10)
    x_power = c.pick((total // 2, total // 2, total // 2, top, total - top))
    return (x_power, total - x_power) if total - x_power <= top else (top, total - top)


def _rounded(values: Array, dtype: DType) -> Array:
    """Values of the type, as float64. Kernels may flush subnormals of the wider types, so those become 0."""
    values = dtype.round(values).astype(np.float64)
    return np.where(np.abs(values) < dtype.min_normal, 0, values) if dtype.may_flush else values
