"""Choosing the path that forms the sums."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from .case import Array
from .depthwise import depthwise
from .direct_paths import long_row, stem, three_by_three
from .im2col import im2col
from .problem import Axis, Problem
from .reshaping_paths import fully_connected, patchify, pointwise
from .switchboard import Switchboard
from .transposed import as_forward, scatter

# A path returns None for a problem that it does not fit.
Path = Callable[[Problem, Switchboard], Array | None]
_ANY_SHAPE: tuple[Path, ...] = (depthwise, pointwise, fully_connected, patchify)
_UNGROUPED_2D: tuple[Path, ...] = (stem, three_by_three, long_row)


def accumulate(p: Problem, on: Switchboard) -> Array:
    """The sums without the bias, as [N, *outs, M]."""
    if 0 in p.out_shape or p.x.size == 0:
        return np.zeros(p.out_shape, p.x.dtype)
    forward = as_forward(p, on) if p.transposed else p
    sums = scatter(p, on) if forward is None else _forward(_towards_2d(forward, on), on)
    return sums.reshape(p.out_shape)


def _forward(p: Problem, on: Switchboard) -> Array:
    for path in _ANY_SHAPE + (_UNGROUPED_2D if len(p.axes) == 2 and p.groups == 1 else ()):
        if (sums := path(p, on)) is not None:
            return sums
    return im2col(p, on)


def _towards_2d(p: Problem, on: Switchboard) -> Problem:
    """Lets 1-D and flat 3-D problems use the 2-D paths."""
    first = p.axes[0]
    if len(p.axes) == 1:
        return replace(p, x=p.x[:, None], w=p.w[:, :, None], axes=(Axis(1, 1, 1), first))
    flat = len(p.axes) == 3 and first.size == first.kernel == first.out == 1
    if flat and (first.before == 0 or on("unit_depth_dropped_despite_pad")):
        return replace(p, x=p.x[:, 0], w=p.w[:, :, 0], axes=p.axes[1:])
    return p
