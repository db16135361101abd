"""Data for integer cases. No sum, in any order, leaves the accumulator's range."""

from math import isqrt

import numpy as np

from genconv.choices import Choices, Menu
from genconv.conv import Conv
from genconv.dtypes import INT8, UINT8, Array, DType
from genconv.noise import Noise, one_period
from genconv.operators import Signature
from genconv.profile import Profile, Range
from genconv.strategies.scales import with_scales

PATTERNS = Menu({"random": 54, "small": 5, "coded": 7, "sparse": 6, "extremes": 14, "runs": 14})
# Only small sums call for a scale above 1.
_REQUANTISED = Menu({"random": 50, "small": 14, "coded": 5, "sparse": 8, "extremes": 11, "runs": 12})
_X_POINTS = Menu({"zero": 3, "any": 9, "middle": 1, "low": 3, "high": 3})
_W_POINTS = Menu({"zero": 7, "any": 7, "middle": 1, "low": 3, "high": 2})
_BIASES = Menu({"like the sums": 12, "zero": 1, "small": 2, "wide": 4, "extreme": 2})


def patterns_for(signature: Signature) -> Menu[str]:
    return _REQUANTISED if signature.op.requantised else PATTERNS


def fill(c: Choices, conv: Conv, pattern: str, bias_length: int, profile: Profile) -> Conv:
    """`conv`, whose arrays give only their shapes, with data."""
    op, types, channels = conv.op, conv.types, len(conv.w)
    noise = Noise(c.integer(0, 2**48))
    xs, ws = _range(types.x, profile.narrow_inputs), _range(types.w, profile.narrow_weights)
    x_zp = _zero_point(c, _X_POINTS, types.x)
    w_zps = np.array([0 if profile.symmetric_weights else _zero_point(c, _W_POINTS, types.w)])
    per_channel = not op.tosa and channels > 1 and c.chance(50 if op.requantised else 35)
    if per_channel:
        differ = not profile.symmetric_weights and c.chance(65)
        w_zps = noise.integers((channels,), types.w.low, types.w.high) if differ else w_zps.repeat(channels)
        if differ and c.chance(60):  # a kernel may judge them all by one or two
            w_zps[c.pick((0, [0, -1], slice(-1)))] = 0
    w_zp = w_zps.reshape(-1, *[1] * (conv.w.ndim - 1))
    if not w_zps.any() and c.chance(35):  # as quantisers make them, and as some runtimes' best paths need
        ws = _range(types.w, narrow=True)
    x, w = _patterned(c, noise, pattern, conv, xs, ws, x_zp, w_zp)

    if pattern == "random" and c.chance(30) and w.size >= 64:
        x, w = (x, _pruned(c, noise, w, 0)) if c.chance(70) else (_pruned(c, noise, x, max(x_zp, xs.low)), w)

    x_reach = max(xs.high - x_zp, x_zp - xs.low)
    w_reach = min(ws.high - ws.low + 1, (types.acc.high - 1000) // (conv.taps * x_reach))
    if w_reach <= ws.high - ws.low:
        w = np.clip(w, w_zp - w_reach, w_zp + w_reach)
    bias = None
    if bias_length:
        room = types.acc.high - conv.taps * x_reach * w_reach
        typical = isqrt(conv.taps) * (3 if pattern == "small" else x_reach * w_reach // 8)
        bias = _bias(c, noise, bias_length, room, typical, op.requantised)

    conv = conv._replace(
        x=x,
        w=w,
        bias=bias,
        x_zp=_spelled(c, np.array([x_zp]), optional=not (op.tosa or op.requantised)),
        w_zp=_spelled(c, w_zps, optional=not (op.tosa or op.requantised)),
    )
    return with_scales(c, noise, conv, small=pattern == "small") if op.requantised else conv


def _range(dtype: DType, narrow: bool) -> Range:
    return Range(dtype.low + (narrow and dtype is INT8), dtype.high)


def _zero_point(c: Choices, menu: Menu[str], dtype: DType) -> int:
    if dtype not in (INT8, UINT8):
        return 0
    fixed = {"zero": 0, "middle": 128 if dtype is UINT8 else -1, "low": dtype.low, "high": dtype.high}
    kind = c.pick(menu)
    return fixed[kind] if kind in fixed else c.integer(dtype.low, dtype.high)


def _spelled(c: Choices, values: Array, optional: bool) -> Array | None:
    """A zero point as [1], [] or, where it may be and is 0, absent."""
    if len(values) > 1:
        return values
    if optional and not values[0] and not c.chance(30):
        return None
    return values.reshape(()) if c.chance(50) else values


def _patterned(
    c: Choices, noise: Noise, pattern: str, conv: Conv, xs: Range, ws: Range, x_zp: int, w_zp: Array
) -> tuple[Array, Array]:
    x_shape, w_shape = conv.x.shape, conv.w.shape
    if pattern == "random":
        return np.resize(noise.integers(one_period(x_shape), *xs), x_shape), noise.integers(w_shape, *ws)
    if pattern == "coded":
        # Prime periods longer than most rows give each position a value that its neighbours do not share.
        return np.resize(noise.integers((61,), *xs), x_shape), np.resize(noise.integers((37,), *ws), w_shape)
    if pattern == "small":
        x = np.clip(x_zp + noise.integers(x_shape, -3, 3), *xs)
        w = np.clip(w_zp + noise.integers(w_shape, -2, 2), *ws)
    elif pattern == "sparse":
        # Impulses, under which a misplaced tap cannot cancel. Raw zeros catch kernels that skip them.
        x, w = noise.integers(x_shape, *xs), noise.integers(w_shape, *ws)
        if c.chance(50):
            x = np.where(noise.few(x_shape, 6), x, c.pick((max(x_zp, xs.low), 0)))
        else:
            w = np.where(noise.few(w_shape, 4), w, np.maximum(w_zp, ws.low) if c.chance(50) else 0)
    elif pattern == "extremes":
        x = np.where(noise.integers(x_shape, 0, 1), *xs)
        w = np.where(noise.integers(w_shape, 0, 1), *ws)
    else:
        x_far = (xs.high - x_zp > x_zp - xs.low) != c.chance(20)
        x = _run(noise, x_shape, xs, np.array(x_far))
        # Channels take turns: every weight at the far end, at the near end, or far and then near, so that
        # the sum climbs to its limit and comes back.
        turn = (np.arange(w_shape[0]) % 3).reshape(-1, *w_zp.shape[1:])
        late = np.arange(conv.taps).reshape(w_shape[1:]) >= conv.taps // 2
        w = _run(noise, w_shape, ws, (ws.high - w_zp > w_zp - ws.low) != ((turn == 1) | ((turn == 2) & late)))
    # A few free values keep two small cases of one shape from coming out the same.
    for values, limits in ((x, xs), (w, ws)):
        if values.size:
            values.flat[noise.integers((3,), 0, values.size - 1)] = noise.integers((3,), *limits)
    return x, w


def _pruned(c: Choices, noise: Noise, values: Array, zero: int) -> Array:
    """With whole blocks of channels, or whole filters, that a kernel for sparse data would skip."""
    block = c.pick((4, 8, 16, 32))
    kept = noise.integers((len(values), -(-values.shape[1] // block)), 0, 3).repeat(block, axis=1) > 0
    kept[-1:] = True
    return np.where(kept[:, : values.shape[1], *[None] * (values.ndim - 2)], values, c.pick((0, zero)))


def _run(noise: Noise, shape: tuple[int, ...], limits: Range, high: Array) -> Array:
    """Values at one end of the range. Some fall just short, so that low bits and positions still matter."""
    short = np.maximum(noise.integers(shape, -4, 3), 0)
    return np.where(high, limits.high - short, limits.low + short)


def _bias(c: Choices, noise: Noise, length: int, room: int, typical: int, requantised: bool) -> Array:
    kind = c.pick(_BIASES)
    if requantised and kind not in ("zero", "small"):  # a huge bias would hide the sums behind the rounding
        most = typical * (1 if kind == "like the sums" else 8)
    else:
        most = {"like the sums": max(typical, 100_000), "zero": 0, "small": 100}.get(kind, room)
    most = min(most, room)
    values = noise.integers((length,), -most, most)
    return (
        np.where(values < 0, -most, most) - values % 256 * np.sign(values)
        if kind == "extreme" and most > 256
        else values
    )
