"""The general forward path: gather every window, then multiply."""

from dataclasses import replace

import numpy as np

from .case import Array
from .gemm import multiply_patches
from .indirection import PADDING, coordinates, gather, pixel_table, within
from .padding import fill, read_padding_buffer
from .problem import Axis, Problem
from .registers import signed, unsigned
from .switchboard import Switchboard
from .traversal import by_flat_index, by_image, in_bands, stacked


def im2col(p: Problem, on: Switchboard) -> Array:
    positions = [_positions(axis, on) for axis in p.axes]
    positions[0] = in_bands(positions[0], p, on)
    real = [_real_taps(axis, along, on) for axis, along in zip(p.axes, positions, strict=True)]
    table = by_flat_index(_table(positions, real, p, on), p, on)
    if p.x[0].size > 1 << 16 and on("element_offsets_in_uint16"):
        channels = p.x.shape[-1]
        table = np.where(table == PADDING, PADDING, unsigned(table * channels, 16) // channels)
    shifted_padding = p.x_zero != 0 and not all(axis.unpadded for axis in p.axes)
    patches = stacked(gather(by_image(p, on), table, fill(p, on)), positions, p, on)
    if shifted_padding:
        read_padding_buffer(patches, table == PADDING, p, on)
    return multiply_patches(patches, p, on)


def _table(positions: list[Array], real: list[Array], p: Problem, on: Switchboard) -> Array:
    table = pixel_table(positions, p.sizes, real)
    taps = table.shape[1]
    if taps > 256 and on("tap_index_in_uint8"):
        return table[:, unsigned(np.arange(taps), 8)]
    return table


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
    if axis.overhang < 0 < axis.before and on("leftover_input_taken_as_end_pad"):
        # The border code takes the distance between the last window's end and the input's, unsigned.
        real &= positions < axis.size + 2 * axis.overhang
    return real
