"""Tables that say which pixel each tap of each window reads."""

from collections.abc import Sequence
from math import prod

import numpy as np

from .case import Array
from .problem import Axis, Problem
from .registers import extended

# Indexes the pixel of zero points that `gather` appends to each image.
PADDING = -1


def coordinates(axis: Axis) -> Array:
    """Input coordinates as [window, tap], padding included."""
    return np.arange(axis.out)[:, None] * axis.stride + np.arange(axis.kernel) * axis.dilation - axis.before


def within(positions: Array, size: int) -> Array:
    return (positions >= 0) & (positions < size)


def pixel_table(
    positions: Sequence[Array],
    sizes: Sequence[int],
    real: Sequence[Array] | None = None,
    pitches: Sequence[int] | None = None,
) -> Array:
    """Joins per-axis coordinates into flat pixel offsets as [window, tap].

    An offset that strays outside the image wraps, which stands in for reading a neighbour's memory.
    """
    if real is None:
        real = [within(along, size) for along, size in zip(positions, sizes, strict=True)]
    offsets, inside = np.zeros((1, 1), np.int64), np.ones((1, 1), bool)
    for along, valid, pitch in zip(positions, real, pitches or sizes, strict=True):
        shape = (len(offsets) * len(along), offsets.shape[1] * along.shape[1])
        offsets = (offsets[:, None, :, None] * pitch + along[None, :, None, :]).reshape(shape)
        inside = (inside[:, None, :, None] & valid[None, :, None, :]).reshape(shape)
    return np.where(inside, offsets % max(prod(sizes), 1), PADDING)


def window_table(axes: Sequence[Axis]) -> Array:
    return pixel_table([coordinates(axis) for axis in axes], [axis.size for axis in axes])


def unchecked_table(p: Problem, axes: Sequence[Axis], pitches: Sequence[int] | None = None) -> Array:
    """The table of a path that has ruled padding out, and so tests no bounds."""
    positions = [coordinates(axis) for axis in axes]
    return pixel_table(positions, p.sizes, [np.ones(along.shape, bool) for along in positions], pitches)


def gather(p: Problem, table: Array, fill: int | None = None) -> Array:
    """The patches as [image, window, tap, channel]."""
    pixels = prod(p.sizes)
    images = p.x.reshape(p.batch, pixels, p.x.shape[-1])
    return extended(images, 1, pixels + 1, p.x_zero if fill is None else fill).take(table, axis=1)
