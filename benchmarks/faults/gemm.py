"""A blocked matrix product per group."""

import numpy as np

from .case import Array
from .microkernel import COLUMN_TILE, DEPTH_BLOCK, ROW_TILE, block_product
from .packing import pack_rows, pack_weights
from .problem import Problem
from .registers import extended, rounded_to, signed
from .switchboard import Switchboard
from .zero_points import correction

GEMV_UNROLL = 8
THREADS = 4
ROWS_WORTH_THREADS = 4096
DEPTH_WORTH_THREADS = 1024


def multiply_patches(patches: Array, p: Problem, on: Switchboard) -> Array:
    """From [image, window, tap, channel] to sums as [image and window, group, filter]."""
    images, windows, taps, _ = patches.shape
    channels = p.w.shape[-1]
    if p.x_type == "BF16" and min(taps, channels) > 1 and channels % 2 and on("bf16_odd_channel_unpaired"):
        # The dot-product instruction takes channels two by two, and the pairs start again at each tap.
        patches = patches.copy()
        patches[..., channels - 1 :: channels] = 0
    by_group = patches.reshape(images * windows, taps, p.groups, -1).transpose(2, 0, 1, 3)
    rows = by_group.reshape(p.groups, images * windows, -1)
    weights = p.w.reshape(*p.w.shape[:2], -1).swapaxes(1, 2)
    return gemm(rows, weights, p.w_zero, p, on).swapaxes(0, 1)


def gemm(rows: Array, weights: Array, w_zero: Array, p: Problem, on: Switchboard) -> Array:
    """[group, row, depth] times [group, depth, column], less the zero points."""
    if rows.shape[1] == 1:
        sums = _gemv(rows, weights, p, on)
    else:
        sums = _blocked(pack_rows(rows, p, on), pack_weights(weights, on), p, on)
    if p.out_type == "INT48" and rows.shape[2] >= 512 and on("int48_accumulator_is_int32"):
        sums = signed(sums, 32)
    if p.integer:
        sums = sums + correction(rows, weights, w_zero, p, on)
    split = rows.shape[1] <= ROW_TILE and rows.shape[2] >= DEPTH_WORTH_THREADS
    if split and p.x_zero and on("split_depth_corrects_every_share"):
        # With too few rows to share out, threads share the depth, and each starts from the folded zero point.
        sums = sums - (THREADS - 1) * p.x_zero * weights.sum(axis=1, keepdims=True)
    if p.out_type == "INT32" and rows.shape[2] > 256 and on("integer_sums_pass_through_fp32"):
        sums = rounded_to(sums, np.float32)
    return _stored(sums, on)


def _gemv(row: Array, weights: Array, p: Problem, on: Switchboard) -> Array:
    """A single row is not worth packing."""
    depth = row.shape[2]
    if depth > GEMV_UNROLL and on("gemv_tail_only_without_main_loop"):
        depth -= depth % GEMV_UNROLL
    if p.x_type == p.w_type == "INT8" and weights.min() == -128 and on("gemv_sign_moved_onto_weights"):
        # The multiply wants one unsigned operand, but -128 has no negative in a byte.
        return abs(row) @ signed(weights * np.sign(row).swapaxes(1, 2), 8)
    return row[:, :, :depth] @ weights[:, :depth]


def _blocked(a: Array, b: Array, p: Problem, on: Switchboard) -> Array:
    depth = a.shape[2]
    if depth % DEPTH_BLOCK == 0 and on("full_last_depth_block_is_empty"):
        depth -= DEPTH_BLOCK
    sums = np.zeros((*a.shape[:2], b.shape[2]), a.dtype)
    for start in range(0, depth, DEPTH_BLOCK):
        block = slice(start, start + DEPTH_BLOCK)
        if start == 4 * DEPTH_BLOCK and not p.integer and on("fifth_depth_block_overwrites"):
            # Four blocks make a cache panel, and each panel's first block is told to store, not add.
            sums[:] = 0
        product = block_product(a[:, :, block], b[:, block], p, on)
        sums += _later_block(product, sums, p, on) if start else product
    return sums


def _later_block(product: Array, so_far: Array, p: Problem, on: Switchboard) -> Array:
    """What a depth block after the first adds to the sums."""
    columns = product.shape[2]
    tail = columns % COLUMN_TILE
    if columns > COLUMN_TILE and tail and on("overlapped_last_tile_adds_twice"):
        # The last tile is moved back to be a whole one, which is harmless only while tiles are stored.
        product[:, :, -COLUMN_TILE:-tail] *= 2
    if p.bias is not None and not p.transposed and on("bias_starts_every_depth_block"):
        return product + p.bias.reshape(p.groups, 1, columns)
    if p.x_type == "FP32" and np.isinf(so_far).any() and on("compensated_sum_turns_inf_to_nan"):
        # Kahan's correction subtracts the sum from itself.
        return np.where(np.isinf(so_far), np.nan, product)
    return product


def _stored(sums: Array, on: Switchboard) -> Array:
    """Writes the tiles out, partial ones last."""
    groups, rows, columns = sums.shape
    if rows > ROW_TILE and rows % ROW_TILE == 5 and on("five_row_tail_aliases_fourth_row"):
        sums[:, -1] = sums[:, -2]
    if columns > COLUMN_TILE and columns % 4 == 3 and on("column_tail_not_shifted_after_pair"):
        # A tail is stored 8, 4, 2 and 1 lanes at a time, shifting the register down in between.
        sums[:, :, -1] = sums[:, :, -3]
    height, width = rows % ROW_TILE, columns % COLUMN_TILE
    if (
        rows > ROW_TILE
        and columns > COLUMN_TILE
        and height > 1
        and width
        and on("corner_tile_copied_densely")
    ):
        # The tile that is partial both ways goes through a scratch tile, whose rows are of full width.
        scratch = extended(sums[:, -height:, -width:], 2, COLUMN_TILE).reshape(groups, -1)
        sums[:, -height:, -width:] = scratch[:, : height * width].reshape(groups, height, width)
    if rows >= ROWS_WORTH_THREADS and rows % THREADS and on("thread_split_drops_remainder"):
        sums[:, rows - rows % THREADS :] = 0
    if groups > 2 and groups % 2 and columns <= COLUMN_TILE // 2 and on("unpaired_group_not_stored"):
        # Narrow groups share a tile two by two.
        sums[-1] = 0
    return sums
