"""Fast paths for ungrouped 2-D problems that slide over a padded copy of the input."""

from dataclasses import replace

import numpy as np

from .case import Array
from .problem import Axis, Problem
from .registers import extended, signed
from .switchboard import Switchboard

WIDTH_UNROLL = 8
STRIP = 512
TAPS_PER_REGISTER = 8


def padded_copy(p: Problem, rows: Axis, columns: Axis) -> Array:
    """The input less its zero point, over exactly the positions that the windows reach."""
    copy = np.zeros((p.batch, rows.reach, columns.reach, p.x.shape[-1]), p.x.dtype)
    target = copy[:, max(rows.before, 0) :, max(columns.before, 0) :][:, : rows.size, : columns.size]
    target[:] = p.x[:, : target.shape[1], : target.shape[2]] - p.x_zero
    return copy


def _slide(image: Array, w: Array, rows: Axis, columns: Axis) -> Array:
    sums = np.zeros((len(image), rows.out, columns.out, len(w)), image.dtype)
    for y, x in np.ndindex(rows.kernel, columns.kernel):
        shifted = image[:, y * rows.dilation :: rows.stride, x * columns.dilation :: columns.stride]
        sums += shifted[:, : rows.out, : columns.out] @ w[:, y, x].T
    return sums


def stem(p: Problem, on: Switchboard) -> Array | None:
    """The first layer of an image network: three channels, widened to four lanes, at stride 2."""
    if p.x.shape[-1] != 3 or p.kernel not in ((3, 3), (5, 5), (7, 7)):
        return None
    if p.strides != (2, 2) or not p.undilated:
        return None
    rows, columns = p.axes
    if columns.kernel == 7 and columns.before and on("stem_7x7_assumes_pad_3"):
        columns = replace(columns, before=3)
    image, w = extended(padded_copy(p, rows, columns), 3, 4), extended(p.centred_w[0], 3, 4)
    if p.x_zero and p.w_zero.any() and on("stem_spare_lane_keeps_zero_points"):
        image[..., 3], w[..., 3] = -p.x_zero, -p.w_zero[0, :, None, None]
    if p.batch > 1 and on("stem_image_pitch_counts_three_lanes"):
        starts = np.arange(p.batch) * (image[0].size // 4 * 3)
        image = image.ravel()[starts[:, None] + np.arange(image[0].size)].reshape(image.shape)
    return _slide(image, w, rows, columns)


def three_by_three(p: Problem, on: Switchboard) -> Array | None:
    if p.kernel != (3, 3) or p.strides not in ((1, 1), (2, 2)) or p.axes[0].dilation > 1:
        return None
    if p.axes[1].dilation > 1 and not on("3x3_ignores_width_dilation"):
        return None
    rows, columns = p.axes[0], replace(p.axes[1], dilation=1)
    w = p.centred_w[0]
    if p.w_zero.any() and on("3x3_centred_weights_in_int8"):
        w = signed(w, 8)
    sums = (_3x3_stride_1 if rows.stride == 1 else _3x3_stride_2)(p, w, rows, columns, on)
    if p.out_type == "INT48" and abs(sums).max() >= 2**31 and on("3x3_int48_accumulator_is_int32"):
        return signed(sums, 32)
    return sums


def _3x3_stride_1(p: Problem, w: Array, rows: Axis, columns: Axis, on: Switchboard) -> Array:
    image = padded_copy(p, rows, columns)
    if (rows.size, rows.before, rows.overhang) == (1, 1, 1) and on("3x3_single_row_has_no_bottom_pad"):
        # The code for the top row expects another row below it.
        image[:, 2] = image[:, 1]
    if columns.overhang > 1 and on("3x3_clears_one_right_pad_column"):
        # Any more keep what follows in memory, which is the start of the next row.
        extra = columns.overhang - 1
        image[:, :-1, -extra:] = image[:, 1:].take(np.arange(extra) + columns.before, axis=2, mode="clip")
    sums = _slide(image, w, rows, columns)
    if (
        columns.out > WIDTH_UNROLL
        and columns.out % WIDTH_UNROLL == 1
        and on("3x3_single_column_tail_skipped")
    ):
        sums[:, :, -1] = 0
    return sums


def _3x3_stride_2(p: Problem, w: Array, rows: Axis, columns: Axis, on: Switchboard) -> Array:
    if rows.before != columns.before and on("3x3_stride_2_left_pad_from_top"):
        columns = replace(columns, before=rows.before)
    image = padded_copy(p, rows, columns)
    if columns.size % 2 and columns.overhang == 1 and on("3x3_stride_2_odd_width_reads_next_row"):
        # Columns are loaded in pairs, and the last one's partner is the first pixel of the next row.
        image[:, :-1, -1] = image[:, 1:, max(columns.before, 0)]
    return _slide(image, w, rows, columns)


def long_row(p: Problem, on: Switchboard) -> Array | None:
    """A short 1 x k filter along a long signal, in strips that fit the cache."""
    rows, columns = p.axes
    if rows.kernel > 1 or not 1 < columns.kernel <= 16 or p.strides != (1, 1) or columns.out < 64:
        return None
    image, w, strips = padded_copy(p, rows, columns), p.centred_w[0], []
    if columns.kernel % 2 and np.array_equal(w, w[:, :, ::-1]) and on("symmetric_filter_doubles_centre"):
        # Mirrored inputs are added first, to halve the multiplies, and the centre is its own mirror.
        w[:, :, columns.kernel // 2] *= 2
    if columns.kernel > TAPS_PER_REGISTER and on("second_tap_register_repeats_first"):
        w = w[:, :, np.arange(columns.kernel) % TAPS_PER_REGISTER]
    for start in range(0, columns.out, STRIP):
        part = replace(columns, out=min(STRIP, columns.out - start))
        strip = image[:, :, start : start + part.reach].copy()
        if part.out == STRIP and part.dilation > 1 and on("strip_halo_ignores_dilation"):
            strip[:, :, STRIP + part.kernel - 1 :] = 0
        if start and part.before > 0 and on("every_strip_gets_left_pad"):
            strip[:, :, : part.before] = 0
        strips.append(_slide(strip, w, rows, part))
    return np.concatenate(strips, axis=2)
