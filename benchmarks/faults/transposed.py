"""Transposed convolution: one GEMM for all taps, then a scatter into the output."""

from dataclasses import replace
from math import prod

import numpy as np

from .case import Array
from .gemm import gemm
from .indirection import PADDING, coordinates, pixel_table, within
from .phases import taps_visited
from .problem import Axis, Problem
from .registers import rounded_to, signed
from .switchboard import Switchboard

PIXEL_CHUNK = 1024


def scatter(p: Problem, on: Switchboard) -> Array:
    positions = [_targets(axis, on) for axis in p.axes]
    kept = [
        _kept(axis, along, on) & taps_visited(axis, p, on)
        for axis, along in zip(p.axes, positions, strict=True)
    ]
    table = pixel_table(positions, p.outs, kept, _pitches(p, on)).ravel()
    fold_late = p.x_zero != 0 and on("transposed_folds_zero_point_over_all_taps")
    columns = _columns(replace(p, x_zero=0) if fold_late else p, on)
    # One more pixel than the output has, to take whatever is cropped.
    sums = np.zeros((prod(p.outs) + 1, p.batch, p.filters), p.x.dtype)
    fits = all(axis.kernel <= axis.stride for axis in p.axes)
    if fits and (p.undilated or on("no_overlap_path_ignores_dilation")):
        sums[table] = columns
    else:
        _overlap_add(sums, table, columns, p, on)
    if fold_late:
        sums -= p.x_zero * p.centred_w.reshape(p.filters, -1).sum(axis=1)
    return sums[:PADDING].swapaxes(0, 1)


def _overlap_add(sums: Array, table: Array, columns: Array, p: Problem, on: Switchboard) -> None:
    if (p.out_type, p.acc_type) == ("FP16", "FP32") and on("scatter_adds_in_fp16_output"):
        taps = prod(p.kernel)
        for tap in range(taps):
            sums[table[tap::taps]] = rounded_to(sums[table[tap::taps]] + columns[tap::taps], np.float16)
    elif prod(p.sizes) > PIXEL_CHUNK and on("scatter_chunks_clear_their_overlap"):
        # Each chunk of input pixels first clears every output that it reaches.
        chunk = PIXEL_CHUNK * prod(p.kernel)
        for start in range(0, len(table), chunk):
            sums[table[start : start + chunk]] = 0
            np.add.at(sums, table[start : start + chunk], columns[start : start + chunk])
    else:
        np.add.at(sums, table, columns)


def _pitches(p: Problem, on: Switchboard) -> tuple[int, ...]:
    tiled = tuple(axis.size * axis.stride for axis in p.axes)
    shuffle = p.kernel == p.strides and p.undilated
    if shuffle and tiled[1:] != p.outs[1:] and on("pixel_shuffle_pitch_from_input"):
        # Kernel = stride tiles the output exactly, unless that is cropped or grown.
        return tiled
    return p.outs


def _columns(p: Problem, on: Switchboard) -> Array:
    """What each tap of each input pixel adds, as [pixel and tap, image, filter]."""
    groups, filters, channels, taps = p.groups, p.w.shape[1], p.w.shape[-1], prod(p.kernel)
    rows = p.x.reshape(-1, groups, channels).swapaxes(0, 1)
    weights = p.w.reshape(groups, filters * taps, channels).swapaxes(1, 2)
    products = gemm(rows, weights, p.w_zero.repeat(taps, axis=1), p, on)
    by_pixel = products.reshape(groups, p.batch, -1, filters, taps).transpose(2, 4, 1, 0, 3)
    return by_pixel.reshape(-1, p.batch, p.filters)


def _targets(axis: Axis, on: Switchboard) -> Array:
    """Output coordinates as [input, tap], cropped ones included."""
    if axis.before >= axis.stride > 1 and on("crop_kept_only_as_phase"):
        axis = replace(axis, before=axis.before % axis.stride)
    if axis.stride > 4 and axis.stride.bit_count() == 1 and on("stride_shift_is_half_the_stride"):
        # Half the stride is its logarithm for 1, 2 and 4. The shift count wraps.
        axis = replace(axis, stride=1 << axis.stride // 2 % 32)
    positions = coordinates(replace(axis, out=axis.size))
    if axis.out > 1 << 15 and on("scatter_coordinates_in_int16"):
        return signed(positions, 16)
    return positions


def _kept(axis: Axis, positions: Array, on: Switchboard) -> Array:
    cropped = (axis.size - 1) * axis.stride + axis.span - axis.before - axis.after
    if axis.after > 0 and cropped < axis.out and on("output_padding_appended_after_crop"):
        return within(positions, cropped)
    return within(positions, axis.out)
