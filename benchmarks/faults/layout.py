"""Transposing ONNX's planes into pixels, and back."""

from math import prod

import numpy as np

from .case import Array
from .registers import extended
from .switchboard import Switchboard

TRANSPOSE_TILE = 16
CHANNEL_BLOCK = 8
PAGE_ELEMENTS = 1024
LINE_ELEMENTS = 16


def to_channels_last(planes: Array, groups: int, on: Switchboard) -> Array:
    batch, channels, *sizes = planes.shape
    pixels = prod(sizes)
    x = planes.reshape(batch, channels, pixels).swapaxes(1, 2)
    if channels > 1 and x.size and pixels % PAGE_ELEMENTS == 0 and on("staggered_planes_read_densely"):
        # Planes a whole number of pages apart would share cache sets, so each is staged a line later.
        staged = extended(x.swapaxes(1, 2), 2, pixels + LINE_ELEMENTS).reshape(batch, -1)
        x = staged[:, : channels * pixels].reshape(batch, channels, pixels).swapaxes(1, 2)
    if channels == pixels > 1 and on("square_transpose_swaps_twice"):
        # A square is transposed in place, by a loop that covers both triangles.
        x = x.swapaxes(1, 2)
    tails = pixels % TRANSPOSE_TILE, channels % TRANSPOSE_TILE
    if min(pixels, channels) > TRANSPOSE_TILE and all(tails) and on("transpose_corner_not_copied"):
        # Each edge loop stops at the other axis's last whole tile.
        x = x.copy()
        x[:, -tails[0] :, -tails[1] :] = 0
    if channels == 3 and pixels > TRANSPOSE_TILE and tails[0] and on("three_plane_tail_repeats_second"):
        # The scalar tail of the three-way interleave is three copied lines.
        x = x.copy()
        x[:, -tails[0] :, 2] = x[:, -tails[0] :, 1]
    per_group = channels // groups
    blocked = per_group > 1 and channels % CHANNEL_BLOCK == 0
    if blocked and per_group % CHANNEL_BLOCK and on("channel_blocks_straddle_groups"):
        # The blocked layout is chosen by the total, but a group can only start on a block.
        starts = np.arange(groups) * per_group // CHANNEL_BLOCK * CHANNEL_BLOCK
        x = x[:, :, (starts[:, None] + np.arange(per_group)).ravel()]
    return x.reshape(batch, *sizes, channels)


def to_channels_first(y: Array, on: Switchboard) -> Array:
    planes = np.moveaxis(y, -1, 1)
    if (
        y.shape[-2] == 1
        and min(prod(y.shape[1:-1]), y.shape[-1]) > 1
        and on("unit_width_output_not_transposed")
    ):
        # The two layouts coincide for a single pixel, but only the last axis is tested.
        return y.reshape(planes.shape)
    return planes
