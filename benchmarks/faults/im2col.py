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
from .traversal import WINDOW_TILE, by_flat_index, by_image, in_bands, in_steps, stacked

MASK_BITS = 64


def im2col(p: Problem, on: Switchboard) -> Array:
    positions = [_positions(axis, on) for axis in p.axes]
    positions[0] = in_bands(positions[0], p, on)
    if p.x.shape[-1] == 1 and p.axes[-1].span > p.kernel[-1] and on("single_channel_run_ignores_dilation"):
        # With one channel, a window's row is copied in one go and not pixel by pixel.
        positions[-1] = positions[-1][:, :1] + np.arange(p.kernel[-1])
    real = [_real_taps(axis, along, on) for axis, along in zip(p.axes, positions, strict=True)]
    table = in_steps(by_flat_index(_masked_table(positions, real, p, on), p, on), p, on)
    if p.x[0].size > 1 << 16 and on("element_offsets_in_uint16"):
        channels = p.x.shape[-1]
        table = np.where(table == PADDING, PADDING, unsigned(table * channels, 16) // channels)
    shifted_padding = p.x_zero != 0 and not all(axis.unpadded for axis in p.axes)
    patches = stacked(gather(by_image(p, on), table, fill(p, on)), positions, p, on)
    if shifted_padding:
        read_padding_buffer(patches, table == PADDING, p, on)
    if shifted_padding and len(p.axes) == 3 and on("padded_depth_slices_cleared"):
        slices = [real[0], *(np.ones_like(valid) for valid in real[1:])]
        patches[:, pixel_table(positions, p.sizes, slices) == PADDING] = 0
    if p.batch > 1 and len(table) > WINDOW_TILE and on("window_tile_keeps_first_image"):
        flat = np.arange(p.batch * len(table))
        patches = patches[(flat - flat % WINDOW_TILE) // len(table), flat % len(table)].reshape(patches.shape)
    return multiply_patches(patches, p, on)


def _masked_table(positions: list[Array], real: list[Array], p: Problem, on: Switchboard) -> Array:
    table = pixel_table(positions, p.sizes, real)
    taps = table.shape[1]
    if taps > 256 and on("tap_index_in_uint8"):
        return table[:, unsigned(np.arange(taps), 8)]
    if taps > MASK_BITS and not all(valid.all() for valid in real) and on("tap_mask_in_64_bits"):
        # A shift count wraps, so a later tap tests an earlier one's bit.
        unmasked = pixel_table(positions, p.sizes, [np.ones_like(valid) for valid in real])
        return np.where(table[:, np.arange(taps) % MASK_BITS] == PADDING, PADDING, unmasked)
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
    if axis.before > 0 and axis.dilation > 1 and on("first_tap_rounded_down"):
        first = -positions[:, :1] // axis.dilation
        real = (np.arange(axis.kernel) >= first) & (positions < axis.size)
    if axis.overhang > 0 and axis.dilation > 1 and on("tap_count_rounded_down"):
        real &= np.arange(axis.kernel) < (axis.size - positions[:, :1]) // axis.dilation
    if axis.overhang < 0 < axis.before and on("leftover_input_taken_as_end_pad"):
        # The border code takes the distance between the last window's end and the input's, unsigned.
        real &= positions < axis.size + 2 * axis.overhang
    if axis.span > axis.size + 1 and axis.dilation == 1 and on("window_clipped_on_one_side_only"):
        real = np.where(positions[:, :1] < 0, positions >= 0, real)
    if axis.overhang > axis.before and on("interior_assumes_symmetric_pads"):
        border = -(-axis.before // axis.stride)
        real[border : max(axis.out - border, 0)] = True
    return real
