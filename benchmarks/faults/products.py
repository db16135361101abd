"""Every product of a float convolution, laid out so that they can be summed in any order."""

from math import prod

import numpy as np

from .case import Array
from .indirection import PADDING, gather, pixel_table, window_table, within
from .problem import Problem

# Several float64 copies of this many products still fit in a few hundred megabytes.
MAX_PRODUCTS = 1 << 23


def products(p: Problem) -> Array:
    """Float64 products as [term, N, *outs, M]. A tap that meets no input gives 0, whatever its weight."""
    taps, channels = prod(p.kernel), p.w.shape[-1]
    if not 0 < prod(p.out_shape) * taps * channels <= MAX_PRODUCTS:
        raise NotImplementedError("too many products to hold at once, or none")
    table = _sources(p) if p.transposed else window_table(p.axes)
    x = gather(p, table).reshape(p.batch, -1, taps, p.groups, channels).transpose(2, 4, 0, 1, 3)
    w = p.w.reshape(p.groups, -1, taps, channels).transpose(2, 3, 0, 1)
    real = (table != PADDING).T[:, None, None, :, None, None]
    return np.where(real, x[..., None] * w[:, :, None, None], 0).reshape(taps * channels, *p.out_shape)


def _sources(p: Problem) -> Array:
    """The input pixel that reaches each output of a transposed convolution through each tap."""
    positions, real = [], []
    for axis in p.axes:
        strided = np.arange(axis.out)[:, None] + axis.before - np.arange(axis.kernel) * axis.dilation
        position, phase = np.divmod(strided, axis.stride)
        positions.append(position)
        real.append((phase == 0) & within(position, axis.size))
    return pixel_table(positions, p.sizes, real)
