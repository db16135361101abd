"""Fast paths whose windows neither overlap nor touch padding, so that the input already is a matrix."""

from dataclasses import replace

import numpy as np

from .case import Array
from .gemm import multiply_patches
from .indirection import gather, unchecked_table
from .problem import Problem
from .switchboard import Switchboard


def pointwise(p: Problem, on: Switchboard) -> Array | None:
    if set(p.kernel) != {1}:
        return None
    unpadded = all(axis.unpadded for axis in p.axes)
    if p.outs == p.sizes and (unpadded or on("pointwise_same_size_taken_as_dense")):
        x = p.x
        if p.groups > 1 and on("pointwise_row_pitch_is_group_width"):
            pixel, group, lane = np.indices((x.size // x.shape[-1], p.groups, p.w.shape[-1]), sparse=True)
            x = x.ravel()[(pixel + group) * p.w.shape[-1] + lane]
        return multiply_patches(x.reshape(p.batch, -1, 1, p.x.shape[-1]), p, on)
    if any(axis.before for axis in p.axes) or not (unpadded or on("pointwise_ignores_end_pads")):
        return None
    pitches = p.sizes
    if max(p.strides[1:]) > 1 and on("strided_pointwise_pitch_from_output"):
        pitches = tuple(axis.out * axis.stride for axis in p.axes)
    return multiply_patches(gather(p, unchecked_table(p, p.axes, pitches)), p, on)


def fully_connected(p: Problem, on: Switchboard) -> Array | None:
    """One window that is the whole image."""
    if p.kernel != p.sizes or set(p.outs) != {1}:
        return None
    if not all(axis.unpadded for axis in p.axes) and not on("whole_image_path_ignores_pads"):
        return None
    is_onnx = p.acc_type is None
    if is_onnx and min(p.w.shape[-1], max(p.kernel)) > 1 and on("whole_image_weights_left_in_planes"):
        # ONNX's weights are taken as they lie, although the input has been made channels-last.
        p = replace(p, w=np.moveaxis(p.w, -1, 2).reshape(p.w.shape))
    return multiply_patches(p.x.reshape(p.batch, 1, -1, p.x.shape[-1]), p, on)


def patchify(p: Problem, on: Switchboard) -> Array | None:
    """Kernel equal to stride, as at the start of a vision transformer."""
    if p.kernel != p.strides or not all(axis.unpadded for axis in p.axes):
        return None
    if not p.undilated and not on("patchify_ignores_dilation"):
        return None
    pitches = p.sizes
    if any(axis.overhang for axis in p.axes[1:]) and on("patchify_pitch_omits_leftover"):
        pitches = tuple(axis.out * axis.kernel for axis in p.axes)
    table = unchecked_table(p, [replace(axis, dilation=1) for axis in p.axes], pitches)
    if p.kernel[-1] != p.kernel[-2] and on("patchify_taps_split_by_height"):
        # A tap's number is split into row and column by the wrong extent, which a square kernel hides.
        row, column = np.divmod(np.arange(table.shape[1]), p.kernel[-2])
        table = table.take(row * p.kernel[-1] + column, axis=1, mode="wrap")
    if p.batch > 1 and any(axis.overhang for axis in p.axes) and on("patchify_images_abut_without_leftover"):
        # Patches are walked straight on from one image into the next.
        pixels = p.x.reshape(-1, p.x.shape[-1])
        return multiply_patches(pixels[np.arange(p.batch)[:, None, None] * (table.max() + 1) + table], p, on)
    return multiply_patches(gather(p, table), p, on)
