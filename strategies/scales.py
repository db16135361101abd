"""QLinearConv's scales: those that a quantiser would choose, and those that strain a requantiser."""

import numpy as np

from genconv.choices import Choices, Menu
from genconv.conv import Conv, Requant
from genconv.noise import Noise
from genconv.oracles.integers import TIE_BAND, accumulate, near_tie, scaled

# The largest output, in steps. Over 127 saturates; the last two overflow a cast and a shift.
_PEAKS = Menu({100.0: 11, 40.0: 1, 220.0: 6, 600.0: 2, 0.8: 1, 1e10: 1, 1e-7: 1})
# A multiplier that is a power of two is a bare shift, and one just below rounds up to it in fixed point.
_MULTIPLIERS = Menu({"any": 8, "power of two": 1, "just below": 1})
_NUDGES = 12


def with_scales(c: Choices, noise: Noise, conv: Conv, *, small: bool) -> Conv:
    """No output lies near a tie. Case files compare integers exactly, so one would fail a correct kernel."""
    assert conv.x_zp is not None and conv.w_zp is not None
    dtype, acc, kind = conv.types.y, accumulate(conv), c.pick(_MULTIPLIERS)
    x_scale = np.ldexp(noise.uniform(conv.x_zp.shape, 0.004, 0.1), c.pick((0, 0, 0, 0, -12, 12)))
    w_scale = noise.uniform(conv.w_zp.shape, 0.002, 0.01)
    peak = np.abs(acc * conv.per_channel(np.asarray(w_scale))).max(initial=0.01) * x_scale.item()
    y_scale = np.full(conv.x_zp.shape, peak / c.pick(_PEAKS))
    if kind != "any":
        step = 2.0**-23 * (kind == "just below")
        rows = ((x_scale, 1 + step), (w_scale, 1 - step), (y_scale, 0.5))
        x_scale, w_scale, y_scale = (np.ldexp(digits, np.frexp(scale)[1]) for scale, digits in rows)
        y_scale = 4 * y_scale
    if small and c.chance(40):  # a multiplier of 1 needs no requantiser at all
        x_scale, w_scale, y_scale = (np.ones(scale.shape) for scale in (x_scale, w_scale, y_scale))
    x_scale, w_scale, y_scale = (np.array(scale, np.float32) for scale in (x_scale, w_scale, y_scale))
    if w_scale.size > 2 and c.chance(35):  # a channel with a tiny scale and one with a large one
        w_scale[noise.integers((2,), 0, w_scale.size - 1)] *= np.array((2.0**-24, 2.0**12), np.float32)
    middle = (dtype.low + dtype.high + 1) // 2
    y_zp = c.pick((middle, middle, middle + 9, c.integer(dtype.low, dtype.high), dtype.low, dtype.high))
    requant = Requant(x_scale, w_scale, y_scale, np.full(conv.x_zp.shape, y_zp))
    nudges = _NUDGES * (kind != "any")
    while (ties := near_tie(scaled(conv, requant, acc), 1.01 * TIE_BAND)).any():
        if nudges and conv.bias is not None:  # which keeps the scales as they are
            moves = (
                ties.any(axis=(0, *range(2, acc.ndim))) * (1 + 2 * nudges) * np.where(conv.bias > 0, -1, 1)
            )
            conv, acc, nudges = (
                conv._replace(bias=conv.bias + moves),
                acc + conv.per_channel(moves),
                nudges - 1,
            )
        else:  # each step saturates a little more, so this ends however many outputs there are
            factor = np.float32(0.99 if acc.size < 8_000 else 0.85)
            requant = requant._replace(y_scale=np.asarray(requant.y_scale * factor))
    return conv._replace(requant=requant)
