"""ONNX's defaults, automatic padding and output sizes."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from .case import require
from .problem import Axis
from .switchboard import Switchboard


def onnx_axes(
    op: str, sizes: tuple[int, ...], kernel: tuple[int, ...], attrs: Mapping[str, Any], on: Switchboard
) -> tuple[Axis, ...]:
    rank = len(sizes)
    strides, dilations = (attrs.get(name, [1] * rank) for name in ("strides", "dilations"))
    pads = attrs.get("pads", [0] * 2 * rank)
    mode = attrs.get("auto_pad", "NOTSET")
    extras = attrs.get("output_padding", [0] * rank)
    if len(set(extras)) > 1 and on("output_padding_of_first_axis"):
        extras = [extras[0]] * rank
    axes = []
    for i in range(rank):
        given = (sizes[i], kernel[i], 0, strides[i], dilations[i], pads[i], pads[rank + i])
        axis = Axis(*map(int, given))
        if op == "ConvTranspose":
            wanted = int(attrs["output_shape"][i]) if "output_shape" in attrs else None
            axis = _transposed(axis, mode, int(extras[i]), wanted, on)
        else:
            axis = _forward(axis, mode, on)
        require(axis.out > 0 or (axis.size == 0 and mode.startswith("SAME")), "no output is left")
        axes.append(axis)
    return tuple(axes)


def _forward(axis: Axis, mode: str, on: Switchboard) -> Axis:
    span = axis.span
    if not mode.startswith("SAME"):
        if mode == "VALID" and span > axis.kernel and on("valid_size_ignores_dilation"):
            span = axis.kernel
        steps = (axis.size + axis.before + axis.after - span) // axis.stride
        return replace(axis, out=steps + 1)
    out = -(-axis.size // axis.stride)
    total = (out - 1) * axis.stride + span - axis.size
    if total < 0 and not on("same_total_not_clamped"):
        total = 0
    before = int(total / 2)  # C's division, which matters only if the clamp is missing
    if mode == "SAME_LOWER" and total % 2:
        before = total - before
    return replace(axis, out=out, before=before, after=total - before)


def _transposed(axis: Axis, mode: str, extra: int, wanted: int | None, on: Switchboard) -> Axis:
    full = axis.stride * (axis.size - 1) + axis.span + extra
    if wanted is None and mode == "VALID" and extra and on("valid_drops_output_padding"):
        full -= extra
    if wanted is not None and (axis.before or axis.after) and on("pads_kept_with_output_shape"):
        return replace(axis, out=wanted)
    if wanted is None and not mode.startswith("SAME"):
        return replace(axis, out=full - axis.before - axis.after)
    if wanted is not None and extra and on("output_shape_total_omits_output_padding"):
        full -= extra
    if wanted is None and axis.span > axis.kernel and on("transposed_same_ignores_dilation"):
        full -= axis.span - axis.kernel
    out = axis.size * axis.stride if wanted is None else wanted
    total = max(full - out, 0)
    odd_at_end = mode == "SAME_UPPER"
    if mode == "SAME_UPPER" and wanted is not None and total % 2 and on("output_shape_overrides_same_upper"):
        odd_at_end = False
    if mode == "SAME_LOWER" and total % 2 and on("transposed_same_lower_crops_at_end"):
        odd_at_end = True
    before = total // 2 if odd_at_end else total - total // 2
    return replace(axis, out=out, before=before, after=total - before)
