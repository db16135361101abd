"""Winograd's F(2x2, 3x3), with every step in fp32."""

from dataclasses import replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from .case import Array
from .direct_paths import padded_copy
from .problem import Problem
from .registers import round_up

_INPUT = np.array([[1, 0, -1, 0], [0, 1, 1, 0], [0, -1, 1, 0], [0, 1, 0, -1]], np.float32)
_WEIGHT = np.array([[1, 0, 0], [0.5, 0.5, 0.5], [0.5, -0.5, 0.5], [0, 0, 1]], np.float32)
_OUTPUT = np.array([[1, 1, 1, 0], [0, 1, -1, -1]], np.float32)


def winograd(p: Problem) -> Array:
    """The sums of an undilated 3x3 problem at stride 1, as [N, *outs, M]."""
    rows, columns = (replace(axis, out=round_up(axis.out, 2)) for axis in p.axes)
    image = padded_copy(p, rows, columns).astype(np.float32)
    tiles = sliding_window_view(sliding_window_view(image, 4, axis=1), 4, axis=2)[:, ::2, ::2]
    x = (_INPUT @ tiles @ _INPUT.T).reshape(*tiles.shape[:3], p.groups, -1, 4, 4)
    w = _WEIGHT @ np.moveaxis(p.w.astype(np.float32), -1, 2) @ _WEIGHT.T
    y = _OUTPUT @ np.einsum("nhwgcij,gmcij->nhwgmij", x, w) @ _OUTPUT.T
    whole: Array = y.transpose(0, 1, 5, 2, 6, 3, 4).reshape(p.batch, rows.out, columns.out, p.filters)
    return whole[:, : p.outs[0], : p.outs[1]]
