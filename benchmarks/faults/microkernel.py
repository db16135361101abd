"""The inner product of one depth block, for every tile at once."""

import numpy as np

from .case import Array
from .problem import Problem
from .registers import signed
from .switchboard import Switchboard

ROW_TILE = 6
COLUMN_TILE = 16
DEPTH_BLOCK = 256
INT4_WIDENING_PERIOD = 64


def block_product(a: Array, b: Array, p: Problem, on: Switchboard) -> Array:
    """[group, row, depth] times [group, depth, column]; the depth is even."""
    if p.x_type == p.w_type == "INT8" and on("s8s8_pairs_wrap_int16"):
        return signed(_pair_sums(a, b), 16).sum(axis=2)
    if p.w_type == "INT4" and a.shape[2] > INT4_WIDENING_PERIOD // 2 and on("int4_sums_widened_too_late"):
        # Only 36 of the largest products fit in int16.
        runs = (slice(i, i + INT4_WIDENING_PERIOD) for i in range(0, a.shape[2], INT4_WIDENING_PERIOD))
        return np.sum([signed(a[:, :, run] @ b[:, run], 16) for run in runs], axis=0)
    if p.x_type == "FP16" and p.acc_type == "FP32" and on("fp32_accumulator_is_fp16"):
        products = (a[..., None] * b[:, None]).astype(np.float16)
        return np.add.accumulate(products, axis=2)[:, :, -1].astype(np.float64)
    if p.x_type == "FP32" and min(a.shape[1], *b.shape[1:]) >= COLUMN_TILE and on("full_tiles_use_tf32"):
        return _tf32(a) @ _tf32(b)
    if not p.integer and not b.all() and not np.isfinite(a).all() and on("zero_weights_skipped"):
        return np.where(b[:, None] == 0, 0, a[..., None] * b[:, None]).sum(axis=2)
    return a @ b


def _pair_sums(a: Array, b: Array) -> Array:
    return a[:, :, 0::2, None] * b[:, None, 0::2] + a[:, :, 1::2, None] * b[:, None, 1::2]


def _tf32(values: Array) -> Array:
    """Keeps ten fraction bits."""
    return (values.astype(np.float32).view(np.int32) & -(1 << 13)).view(np.float32).astype(np.float64)
