"""The general forward path: gather every window, then multiply."""

from dataclasses import replace

import numpy as np

from .case import Array
from .gemm import multiply_patches
from .indirection import PADDING, coordinates, gather, pixel_table, within
from .problem import Axis, Problem
from .registers import signed, unsigned
from .switchboard import Switchboard

WINDOW_TILE = 64


def im2col(p: Problem, on: Switchboard) -> Array:
    positions = [_positions(axis, on) for axis in p.axes]
    real = [_real_taps(axis, along, on) for axis, along in zip(p.axes, positions, strict=True)]
    table = pixel_table(positions, p.sizes, real)
    if p.x[0].size > 1 << 16 and on("element_offsets_in_uint16"):
        channels = p.x.shape[-1]
        table = np.where(table == PADDING, PADDING, unsigned(table * channels, 16) // channels)
    shifted_padding = p.x_zero != 0 and not all(axis.unpadded for axis in p.axes)
    patches = gather(p, table, 0 if shifted_padding and on("padding_is_literal_zero") else None)
    if shifted_padding and len(p.axes) == 3 and on("padded_depth_slices_cleared"):
        slices = [real[0], *(np.ones_like(valid) for valid in real[1:])]
        patches[:, pixel_table(positions, p.sizes, slices) == PADDING] = 0
    if p.batch > 1 and len(table) > WINDOW_TILE and on("window_tile_keeps_first_image"):
        flat = np.arange(p.batch * len(table))
        patches = patches[(flat - flat % WINDOW_TILE) // len(table), flat % len(table)].reshape(patches.shape)
    return multiply_patches(patches, p, on)


def _positions(axis: Axis, on: Switchboard) -> Array:
    if axis.stride > 255 and on("stride_in_uint8"):
        axis = replace(axis, stride=axis.stride % 256)
    if axis.before > 127 and on("pad_in_int8"):
        axis = replace(axis, before=int(signed(np.array(axis.before), 8)))
    positions = coordinates(axis)
    if axis.span > 256 and on("tap_offsets_in_uint8"):
        positions = positions[:, :1] + unsigned(positions - positions[:, :1], 8)
    if axis.size > 1 << 15 and on("coordinates_in_int16"):
        positions = signed(positions, 16)
    return positions


def _real_taps(axis: Axis, positions: Array, on: Switchboard) -> Array:
    real = within(positions, axis.size)
    if axis.before > 0 and axis.dilation > 1 and on("first_tap_rounded_down"):
        first = -positions[:, :1] // axis.dilation
        real = (np.arange(axis.kernel) >= first) & (positions < axis.size)
    if axis.overhang > axis.before and on("interior_assumes_symmetric_pads"):
        border = -(-axis.before // axis.stride)
        real[border : max(axis.out - border, 0)] = True
    return real
