"""The fast path for one input channel per group, vectorised across channels."""

from dataclasses import replace

import numpy as np

from .case import STORAGE, Array
from .depthwise_packing import in_lanes, packed_weights
from .indirection import gather, window_table
from .problem import Axis, Problem
from .registers import rounded_to, signed
from .switchboard import Switchboard

FIRST_PASS_TAPS = 25
LATER_PASS_TAPS = 8


def depthwise(p: Problem, on: Switchboard) -> Array | None:
    if p.groups == 1 or p.w.shape[-1] != 1:
        return None
    patches = gather(p, window_table([_walk(axis, p, on) for axis in p.axes])) - p.x_zero
    patches, w = in_lanes(patches, p, on), packed_weights(p, on)
    taps = w.shape[2]
    if taps > FIRST_PASS_TAPS and on("depthwise_partial_last_pass_dropped"):
        taps -= (taps - FIRST_PASS_TAPS) % LATER_PASS_TAPS
        patches, w = patches[:, :, :taps], w[:, :, :taps]
    if taps > FIRST_PASS_TAPS + LATER_PASS_TAPS and p.integer and on("depthwise_middle_pass_overwrites"):
        # Only the last pass adds the buffer in, so the sums start at the pass before it.
        lost = taps - (taps - FIRST_PASS_TAPS - 1) % LATER_PASS_TAPS - 1 - LATER_PASS_TAPS
        patches, w = patches[:, :, lost:], w[:, :, lost:]
    if p.x_type == "BF16" and p.acc_type == "FP32" and taps > 1 and on("depthwise_bf16_sums_in_output"):
        return _summed_in_output(patches, w, p)
    sums: Array = np.einsum("nptc,cmt->npcm", patches, w)
    if p.out_type == "INT48" and taps >= 512 and on("depthwise_int48_accumulator_is_int32"):
        return signed(sums, 32)
    return sums


def _summed_in_output(patches: Array, w: Array, p: Problem) -> Array:
    """Adds tap after tap to the output tensor, and so rounds every step to its type."""
    sums = np.zeros((*patches.shape[:2], *w.shape[:2]))
    for tap in range(w.shape[2]):
        sums = rounded_to(sums + patches[:, :, tap, :, None] * w[:, :, tap], STORAGE[p.out_type])
    return sums


def _walk(axis: Axis, p: Problem, on: Switchboard) -> Axis:
    if set(p.kernel) == {1} and axis.before and on("depthwise_1x1_ignores_pads"):
        # One tap is run as a scale per channel.
        return replace(axis, before=0)
    skips_columns = axis is p.axes[-1] and axis.stride > axis.span == axis.kernel > 1
    if skips_columns and on("depthwise_shared_columns_assume_overlap"):
        # Neighbouring windows share table entries, and the step through them is capped at the kernel.
        return replace(axis, stride=axis.kernel)
    specialised = p.kernel == (3, 3) and p.strides[1] <= 2
    if specialised and axis.stride != p.strides[1] and on("depthwise_3x3_chosen_by_width_stride"):
        return replace(axis, stride=p.strides[1])
    if p.kernel == (5, 5) and p.strides == (2, 2) and on("depthwise_5x5_stride_2_pad_capped"):
        # The prologue is written out for a pad of 0, 1 or 2.
        return replace(axis, before=min(axis.before, 2))
    return axis
