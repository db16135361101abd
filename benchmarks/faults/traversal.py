"""How im2col walks over the windows: in bands of rows, by a flat index, and over several images at once."""

from dataclasses import replace
from math import prod

import numpy as np

from .case import Array
from .indirection import PADDING, gather, pixel_table
from .problem import Problem
from .registers import unsigned
from .switchboard import Switchboard

WORKSPACE = 1 << 15
RECIPROCAL_BITS = 16
WINDOW_TILE = 64
IMAGES_WORTH_STACKING = 4


def in_bands(positions: Array, p: Problem, on: Switchboard) -> Array:
    """The first axis's coordinates, when as many output rows are gathered as fit the workspace."""
    axis = p.axes[0]
    band = max(WORKSPACE // (prod(p.outs[1:]) * prod(p.w.shape[2:])), 1)
    if axis.out > band and axis.stride > 1 and on("band_origin_omits_stride"):
        origins = np.arange(axis.out)[:, None] // band * band
        return positions - origins * (axis.stride - 1)
    return positions


def by_flat_index(table: Array, p: Problem, on: Switchboard) -> Array:
    """The table's windows, when each one's row is found by multiplying with the width's reciprocal."""
    windows, width, one = len(table), p.outs[-1], 1 << RECIPROCAL_BITS
    if windows > width and windows * (-one % width) >= one and on("row_from_16_bit_reciprocal"):
        index = np.arange(windows)
        row = index * -(-one // width) >> RECIPROCAL_BITS
        return table.take(np.maximum(index, row * width), axis=0, mode="wrap")
    return table


def by_image(p: Problem, on: Switchboard) -> Problem:
    """The problem, when one table serves every image and an offset picks the image."""
    image = p.x[0].size
    if (p.batch - 1) * image >= 1 << 16 and on("image_offset_in_uint16"):
        starts = unsigned(np.arange(p.batch) * image, 16)
        return replace(p, x=p.x.ravel()[starts[:, None] + np.arange(image)].reshape(p.x.shape))
    return p


def stacked(patches: Array, positions: list[Array], p: Problem, on: Switchboard) -> Array:
    """The patches, when small images lie one above the other and share the padding between them."""
    axis = p.axes[0]
    worthwhile = p.batch >= IMAGES_WORTH_STACKING and patches.shape[1] < WINDOW_TILE
    if worthwhile and axis.overhang > axis.before and on("stacked_images_gap_is_top_pad"):
        below = pixel_table([positions[0] - axis.size - axis.before, *positions[1:]], p.sizes)
        patches[:-1, below != PADDING] = gather(p, below)[1:, below != PADDING]
    return patches
