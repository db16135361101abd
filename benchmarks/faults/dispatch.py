"""Choosing the path that forms the sums."""

from collections.abc import Callable

import numpy as np

from .case import Array
from .collapsing import towards_2d
from .depthwise import depthwise
from .direct_paths import long_row, stem, three_by_three
from .flipping import as_forward
from .im2col import im2col
from .integer_winograd import integer_winograd
from .problem import Problem
from .reshaping_paths import fully_connected, patchify, pointwise
from .simplifying import simplified
from .switchboard import Switchboard
from .transposed import scatter

# A path returns None for a problem that it does not fit.
Path = Callable[[Problem, Switchboard], Array | None]
_ANY_SHAPE: tuple[Path, ...] = (depthwise, pointwise, fully_connected, patchify)
_UNGROUPED_2D: tuple[Path, ...] = (stem, integer_winograd, three_by_three, long_row)


def accumulate(p: Problem, on: Switchboard) -> Array:
    """The sums without the bias, as [N, *outs, M]."""
    if 0 in p.out_shape or p.x.size == 0:
        return np.zeros(p.out_shape, p.x.dtype)
    forward = as_forward(p, on) if p.transposed else p
    sums = scatter(p, on) if forward is None else _forward(towards_2d(simplified(forward, on), on), on)
    return sums.reshape(p.out_shape)


def _forward(p: Problem, on: Switchboard) -> Array:
    for path in _ANY_SHAPE + (_UNGROUPED_2D if len(p.axes) == 2 and p.groups == 1 else ()):
        if (sums := path(p, on)) is not None:
            return sums
    return im2col(p, on)
