"""Transposing ONNX's planes into pixels."""

from math import prod

import numpy as np

from .case import Array
from .switchboard import Switchboard

TRANSPOSE_TILE = 16
CHANNEL_BLOCK = 8


def to_channels_last(planes: Array, groups: int, on: Switchboard) -> Array:
    batch, channels, *sizes = planes.shape
    pixels = prod(sizes)
    x = planes.reshape(batch, channels, pixels).swapaxes(1, 2)
    if channels == pixels > 1 and on("square_transpose_swaps_twice"):
        # A square is transposed in place, by a loop that covers both triangles.
        x = x.swapaxes(1, 2)
    tails = pixels % TRANSPOSE_TILE, channels % TRANSPOSE_TILE
    if min(pixels, channels) > TRANSPOSE_TILE and all(tails) and on("transpose_corner_not_copied"):
        # Each edge loop stops at the other axis's last whole tile.
        x = x.copy()
        x[:, -tails[0] :, -tails[1] :] = 0
    per_group = channels // groups
    blocked = per_group > 1 and channels % CHANNEL_BLOCK == 0
    if blocked and per_group % CHANNEL_BLOCK and on("channel_blocks_straddle_groups"):
        # The blocked layout is chosen by the total, but a group can only start on a block.
        starts = np.arange(groups) * per_group // CHANNEL_BLOCK * CHANNEL_BLOCK
        x = x[:, :, (starts[:, None] + np.arange(per_group)).ravel()]
    return x.reshape(batch, *sizes, channels)
