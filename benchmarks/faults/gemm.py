"""A blocked matrix product per group."""

import numpy as np

from .case import Array
from .gemv import gemv
from .microkernel import COLUMN_TILE, DEPTH_BLOCK, ROW_TILE, block_product
from .packing import pack_rows, pack_weights
from .problem import Problem
from .registers import rounded_to, signed
from .stores import THREADS, stored
from .switchboard import Switchboard
from .zero_points import correction

DEPTH_WORTH_THREADS = 1024


def multiply_patches(patches: Array, p: Problem, on: Switchboard) -> Array:
    """From [image, window, tap, channel] to sums as [image and window, group, filter]."""
    images, windows, taps, _ = patches.shape
    by_group = patches.reshape(images * windows, taps, p.groups, -1).transpose(2, 0, 1, 3)
    rows = by_group.reshape(p.groups, images * windows, -1)
    weights = p.w.reshape(*p.w.shape[:2], -1).swapaxes(1, 2)
    return gemm(rows, weights, p.w_zero, p, on).swapaxes(0, 1)


def gemm(rows: Array, weights: Array, w_zero: Array, p: Problem, on: Switchboard) -> Array:
    """[group, row, depth] times [group, depth, column], less the zero points."""
    if rows.shape[1] == 1:
        sums = gemv(rows, weights, p, on)
    else:
        sums = _blocked(pack_rows(rows, p, on), pack_weights(weights, p, on), p, on)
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
    return stored(sums, on)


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
    if p.x_type == "FP32" and np.isinf(so_far).any() and on("compensated_sum_turns_inf_to_nan"):
        # Kahan's correction subtracts the sum from itself.
        return np.where(np.isinf(so_far), np.nan, product)
    return product
