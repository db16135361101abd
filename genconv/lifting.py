"""From a `Conv` to a case in its spec's layout."""

from typing import Any

import numpy as np

from genconv.case import Case, frozen
from genconv.conv import Conv
from genconv.dtypes import FP32, Array, DType
from genconv.lowering import swap_channels
from genconv.operators import Operator
from genconv.versions import tosa_version


def spec_layout(op: Operator, tensor: Array) -> Array:
    """Undo `channels_first`."""
    return tensor.transpose(0, *range(2, tensor.ndim), 1) if op.tosa else tensor


def lift(conv: Conv, name: str = "", pattern: str = "") -> Case:
    """Spell `conv` for its operator, filling in the operands that the operator requires."""
    op, types = conv.op, conv.types
    operands = _tosa_operands(conv) if op.tosa else _onnx_operands(conv)
    inputs, dtypes = {}, {}
    for key in op.inputs:
        values, dtype = operands[key]
        if values is not None:
            inputs[key], dtypes[key] = frozen(values, dtype), dtype.name
    dtypes[op.y] = types.y.name
    batch, channels, *sizes = conv.y_shape
    shape = (batch, *sizes, channels) if op.tosa else (batch, channels, *sizes)
    attrs = _tosa_attrs(conv) if op.tosa else onnx_attrs(conv)
    return Case(
        name, op.name, inputs, attrs, dtypes, shape, conv.signature.version, 0, 0, conv.accuracy, pattern
    )


def _tosa_operands(conv: Conv) -> dict[str, tuple[Array | None, DType]]:
    op, types, w = conv.op, conv.types, conv.w
    if op.depthwise:
        w = w.reshape(conv.groups, conv.cout, *w.shape[2:]).transpose(2, 3, 0, 1)
    else:
        w = spec_layout(op, w)
    bias = np.zeros(len(conv.w)) if conv.bias is None else conv.bias
    if len(bias) != len(conv.w) and not tosa_version(conv.signature.version).broadcast_bias:
        bias = np.repeat(bias, len(conv.w))
    x_zp, w_zp = (np.zeros(1) if zp is None else zp.reshape(1) for zp in (conv.x_zp, conv.w_zp))
    return {
        op.x: (spec_layout(op, conv.x), types.x),
        op.w: (w, types.w),
        op.bias: (bias, types.bias),
        op.x_zp: (x_zp, types.x),
        op.w_zp: (w_zp, types.w),
    }


def _onnx_operands(conv: Conv) -> dict[str, tuple[Array | None, DType]]:
    op, types, requant = conv.op, conv.types, conv.requant
    operands: dict[str, tuple[Array | None, DType]] = {
        op.x: (conv.x, types.x),
        op.w: (swap_channels(conv.w, conv.groups) if op.transposed else conv.w, types.w),
        op.bias: (None if conv.bias is None else np.broadcast_to(conv.bias, len(conv.w)), types.bias),
        op.x_zp: (conv.x_zp, types.x),
        op.w_zp: (conv.w_zp, types.w),
    }
    if requant:
        operands |= {
            op.x_zp: (np.zeros(requant.x_scale.shape) if conv.x_zp is None else conv.x_zp, types.x),
            op.w_zp: (np.zeros(requant.w_scale.shape) if conv.w_zp is None else conv.w_zp, types.w),
            "x_scale": (requant.x_scale, FP32),
            "w_scale": (requant.w_scale, FP32),
            "y_scale": (requant.y_scale, FP32),
            "y_zero_point": (requant.y_zp, types.y),
        }
    return operands


def _tosa_attrs(conv: Conv) -> dict[str, Any]:
    sign = -1 if conv.op.transposed else 1
    attrs: dict[str, Any] = {
        conv.op.pad: tuple([sign * pad for axis in conv.axes for pad in (axis.before, axis.after)]),
        "stride": tuple([axis.stride for axis in conv.axes]),
    }
    if not conv.op.transposed:
        attrs["dilation"] = tuple([axis.dilation for axis in conv.axes])
    return attrs | {"local_bound": conv.local_bound, "acc_type": conv.types.acc.name}


def onnx_attrs(conv: Conv) -> dict[str, Any]:
    """The ONNX attributes that differ from their default or are in `conv.spelled`."""
    _, kernel, strides, dilations, before, after, extra, _ = zip(*conv.axes, strict=True)
    candidates = {
        "auto_pad": (conv.auto_pad, conv.auto_pad != "NOTSET"),
        "dilations": (dilations, max(dilations) > 1),
        "group": (conv.groups, conv.groups > 1),
        "kernel_shape": (kernel, False),
        "output_padding": (extra, any(extra)),
        "output_shape": (conv.y_shape[2:], False),
        "pads": (before + after, any(before + after)),
        "strides": (strides, max(strides) > 1),
    }
    if conv.auto_pad != "NOTSET":
        del candidates["pads"]
    elif "output_shape" in conv.spelled:  # the spec says that they are then ignored
        candidates["pads"] = (tuple([int(not pad) for pad in before + after]), False)
    return {key: value for key, (value, needed) in candidates.items() if needed or key in conv.spelled}
