"""Winograd's F(2x2, 3x3) for integers, made exact by doubling the weights' transform."""

from dataclasses import replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from .case import Array
from .direct_paths import padded_copy
from .problem import Problem
from .registers import round_up, signed
from .switchboard import Switchboard

# With fewer channels or filters the transforms cost more than they save.
MIN_CHANNELS = 8
_INPUT = np.array([[1, 0, -1, 0], [0, 1, 1, 0], [0, -1, 1, 0], [0, 1, 0, -1]])
_WEIGHT = np.array([[2, 0, 0], [1, 1, 1], [1, -1, 1], [0, 0, 2]])
_OUTPUT = np.array([[1, 1, 1, 0], [0, 1, -1, -1]])


def integer_winograd(p: Problem, on: Switchboard) -> Array | None:
    channels = p.x.shape[-1]
    if not p.integer or p.kernel != (3, 3) or p.strides != (1, 1) or not p.undilated:
        return None
    if min(channels, p.filters) < MIN_CHANNELS:
        return None
    rows, columns = (replace(axis, out=round_up(axis.out, 2)) for axis in p.axes)
    image = padded_copy(p, rows, columns)
    tiles = sliding_window_view(sliding_window_view(image, 4, axis=1), 4, axis=2)[:, ::2, ::2]
    x = _INPUT @ tiles @ _INPUT.T
    if p.x_type == "INT16" and on("winograd_input_transform_in_int16"):
        x = signed(x, 16)
    w = _WEIGHT @ np.moveaxis(p.centred_w[0], -1, 1) @ _WEIGHT.T
    products = x.reshape(-1, channels, 16).transpose(2, 0, 1) @ w.reshape(-1, channels, 16).T
    fourfold = _OUTPUT @ products.transpose(1, 2, 0).reshape(*tiles.shape[:3], -1, 4, 4) @ _OUTPUT.T
    if p.x_type != "INT16" and abs(fourfold).max() >= 2**31 and on("winograd_fourfold_sums_in_int32"):
        fourfold = signed(fourfold, 32)
    sums: Array = (fourfold // 4).transpose(0, 1, 4, 2, 5, 3).reshape(p.batch, rows.out, columns.out, -1)
    if p.outs[1] % 2 and p.outs[0] > 1 and on("winograd_last_tile_stored_whole"):
        # The surplus column of a tile's upper row lands on the first pixel of its lower row.
        sums[:, 1::2, 0] = sums[:, 0::2, -1]
    return sums[:, : p.outs[0], : p.outs[1]]
