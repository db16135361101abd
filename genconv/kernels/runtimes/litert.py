"""LiteRT on the CPU: XNNPACK, the built-in kernels and the reference kernels."""

from typing import Any

import numpy as np

from genconv.case import Case
from genconv.conv import Axis, Conv, Requant
from genconv.dtypes import FP16, INT8, INT32, UINT8, Array
from genconv.errors import Inexpressible
from genconv.kernels.adapter import OTHER_PATH, Adapter, Setting, Step
from genconv.kernels.runtimes.litert_model import load_litert, run_litert
from genconv.kernels.runtimes.lowering import (
    cropped,
    framed,
    transposed,
    with_bias,
    without_axes,
    without_local_bound,
)
from genconv.lowering import lower
from genconv.operators import Signature, Types
from genconv.rules import broken_rules
from genconv.translate import restate, with_rank

# path -> (the set of kernels, weights are constants). XNNPACK takes only constant ones.
_PATHS = {
    "xnnpack": ("AUTO", True),
    "builtin": ("BUILTIN_WITHOUT_DEFAULT_DELEGATES", True),
    "builtin-runtime": ("BUILTIN_WITHOUT_DEFAULT_DELEGATES", False),
    "reference": ("BUILTIN_REF", True),
}
# operator -> (its options table, the order of the weight's axes from [M, C, ...])
_OPERATORS = {
    "CONV_2D": ("Conv2DOptions", (0, 2, 3, 1)),
    "DEPTHWISE_CONV_2D": ("DepthwiseConv2DOptions", (1, 2, 3, 0)),
    "TRANSPOSE_CONV": ("TransposeConvOptions", (0, 2, 3, 1)),
    "CONV_3D": ("Conv3DOptions", (2, 3, 4, 1, 0)),
    "CONV_3D_TRANSPOSE": ("Conv3DOptions", (2, 3, 4, 0, 1)),
}
_SAME, _VALID = 0, 1
# The broken rules that a LiteRT model can break too.
_FAULTS = {
    *("StrideSmallerOne", "DilationSmallerOne", "KernelSizeZero", "OutputSizeNotPositive"),
    *("ChannelMismatch", "ChannelsNotDivisible", "BiasShapeMismatch", "ConvBiasShapeMismatch"),
    "WrongWeightScaleLength",
}
# The rules about an operand of which LiteRT sees only the length, not the rank.
_VECTORS = {"BiasShapeMismatch": "B", "ConvBiasShapeMismatch": "bias", "WrongWeightScaleLength": "w_scale"}
_CLAMPS = "clamps NaN and infinity to the finite range"
_NO_FORM = "LiteRT has no way to state this fault"


def _plan(case: Case, setting: Setting) -> list[Step]:
    broken, (resolver, constant) = broken_rules(case), _PATHS[setting.path]
    conv = with_rank(_lowered(case, broken), 2)
    op, rank = _operator(conv), len(conv.axes)
    xnnpack = resolver == "AUTO"
    half = xnnpack and conv.types.acc is FP16 and op.endswith("CONV_2D") and not broken
    # All its kernels but XNNPACK's for FP32 clamp to the finite range, by design.
    special = not np.isfinite(conv.x).all() and not broken
    if special and (half or not xnnpack):
        raise Inexpressible(_CLAMPS)
    if requant := conv.requant:
        if xnnpack and (requant.x_scale * requant.w_scale / requant.y_scale >= 256).any():
            raise Inexpressible("XNNPACK takes no requantisation scale of 256 or more")
        conv, quant, last = _quantised(conv, requant, op, broken)
    else:
        (conv, last), quant = _in_floats(conv, half), {}

    finish = [Step(transposed, {"order": (0, rank + 1, *range(1, rank + 1))})]
    if conv.op.transposed:
        padding, sizes, steps = _transposed_geometry(conv)
        finish += steps
    else:
        conv, padding, sizes = _forward_geometry(conv)
    finish += last
    if case.operator.tosa:
        finish.append(Step(transposed, {"order": (0, *range(2, rank + 2), 1)}))
    elif case.x.ndim == 3:
        finish.append(Step(without_axes, {"axes": (2,)}))

    arguments = {
        "model": _model(conv, op, padding, sizes, quant, constant),
        "resolver": resolver,
        "threads": setting.threads,
        # What XNNPACK declines falls to the built-in kernels, which lack FP16 and need a slack.
        "if_not_delegated": _CLAMPS
        if special
        else OTHER_PATH
        if xnnpack and (quant or half) and not broken
        else "",
    }
    return [Step(run_litert, arguments), *([] if broken else finish)]


def _lowered(case: Case, broken: tuple[str, ...]) -> Conv:
    op = case.operator
    if not _FAULTS.issuperset(broken) or (op.tosa and "ChannelMismatch" in broken):
        raise Inexpressible(_NO_FORM)
    if any(rule in broken and case.inputs[name].ndim != 1 for rule, name in _VECTORS.items()):
        raise Inexpressible(_NO_FORM)
    if op.transposed and case.attrs.get("group", 1) > 1:
        raise Inexpressible("has no grouped transposed convolution")
    if op.transposed and "OutputSizeNotPositive" in broken:
        raise Inexpressible(_NO_FORM)
    if op.tosa or "StrideSmallerOne" not in broken:
        conv = lower(case) if broken else without_local_bound(case)
    else:
        conv = lower(case.with_attrs(strides=None))
        conv = conv.with_axes(
            a._replace(stride=s) for a, s in zip(conv.axes, case.attrs["strides"], strict=True)
        )
    if "ChannelMismatch" in broken and not op.transposed and len(conv.axes) < 3:
        groups, rest = divmod(conv.x.shape[1], conv.cin or 1)  # LiteRT infers the groups from the shapes
        if not (rest or len(conv.w) % (groups or 1)):
            raise Inexpressible(_NO_FORM)
    if op.tosa and conv.bias is not None and len(conv.bias) == 1 and "ConvBiasShapeMismatch" not in broken:
        conv = conv._replace(bias=conv.bias.repeat(len(conv.w)))
    return conv


def _operator(conv: Conv) -> str:
    if len(conv.axes) > 3:
        raise Inexpressible("takes at most three spatial axes")
    if len(conv.axes) == 3:
        if conv.groups > 1 or conv.requant:
            raise Inexpressible("has no grouped or quantised 3-D convolution")
        return "CONV_3D_TRANSPOSE" if conv.op.transposed else "CONV_3D"
    if conv.op.transposed:
        if any(axis.dilation < 1 or axis.span != axis.kernel for axis in conv.axes):
            raise Inexpressible("TRANSPOSE_CONV has no dilation")
        return "TRANSPOSE_CONV"
    return "DEPTHWISE_CONV_2D" if conv.op.depthwise or conv.cin == 1 < conv.groups else "CONV_2D"


def _in_floats(conv: Conv, half: bool) -> tuple[Conv, list[Step]]:
    """`conv` in the float type that LiteRT computes it in, and the steps that complete its output."""
    x, w, bias, steps = conv.x, conv.w, conv.bias, []
    if not conv.types.y.is_float:  # LiteRT has no accumulator output, but float32 counts exactly up to 2^24
        x, w = x.astype(np.int64) - conv.x_offset, w.astype(np.int64) - conv.w_offsets
        reach = np.abs(w).sum(axis=tuple(range(1, w.ndim))).max(initial=0) * np.abs(x).max(initial=0)
        if reach > 1 << 24:
            raise Inexpressible("has no integer output, and FP32 may not hold these sums exactly")
        if bias is not None and bias.shape == (len(w),):  # one of another length is a fault to pass on
            steps.append(Step(with_bias, {"bias": conv.per_channel(bias)}))
            bias = None
    dtype = np.float16 if half else np.float32
    bias = None if bias is None else bias.astype(dtype)
    return conv._replace(x=x.astype(dtype), w=w.astype(dtype), bias=bias, x_zp=None, w_zp=None), steps


def _quantised(
    conv: Conv, requant: Requant, op: str, broken: tuple[str, ...]
) -> tuple[Conv, dict[str, Any], list[Step]]:
    """`conv` in one of LiteRT's two 8-bit schemes, each tensor's quantisation, and the steps back.

    INT8 has weights within ±127, with no zero point but a scale for each channel. UINT8 is per tensor.
    """
    types, scales = conv.types, requant.w_scale.ravel()
    centred = conv.w - conv.w_offsets
    symmetric = np.abs(centred).max(initial=0) <= 127
    per_tensor = len(np.unique(scales)) == len(np.unique(conv.w_offsets)) == 1
    per_tensor &= "WrongWeightScaleLength" not in broken
    if not (symmetric or per_tensor):
        raise Inexpressible("takes per-channel weights only if they are symmetric and within ±127")
    dtype = UINT8 if per_tensor and (types.x is types.w is UINT8 or not symmetric) else INT8
    conv = restate(conv, Signature(conv.op, Types(dtype, dtype, INT32, dtype)))
    if dtype is INT8:
        conv, w_zp = conv._replace(w=centred.astype(np.int8)), 0
    else:
        scales, w_zp = scales[:1], conv.w_offsets.flat[0]
    x_scale, shift = requant.x_scale.ravel(), types.y.low - dtype.low
    quant = {
        "x": _quantisation(x_scale, conv.x_offset),
        "w": _quantisation(scales, w_zp, 3 if op == "DEPTHWISE_CONV_2D" and len(scales) > 1 else 0),
        "bias": _quantisation(x_scale * scales, 0),
        "y": _quantisation(requant.y_scale.ravel(), requant.y_zp.item() - shift),
    }
    return conv, quant, [Step(with_bias, {"bias": shift})] * bool(shift)


def _quantisation(scales: Array, zero_point: int, axis: int = 0) -> tuple[list[float], list[int], int]:
    return scales.tolist(), [int(zero_point)] * len(scales), axis


def _forward_geometry(conv: Conv) -> tuple[Conv, int, list[int]]:
    """The input with the pads that SAME or VALID cannot supply, that mode, and the output sizes."""
    padding, excess = _VALID, [(axis.before, axis.after) for axis in conv.axes]
    sound = all(min(a.stride, a.dilation, a.kernel) >= 1 and a.out >= 1 for a in conv.axes)
    if sound and (any(map(any, excess)) or conv.auto_pad.startswith("SAME")):
        beyond = [pads for axis in conv.axes if (pads := _beyond_same(axis))]
        if len(beyond) == len(conv.axes):
            padding, excess = _SAME, beyond
    sizes = [max(a._replace(stride=max(a.stride, 1)).out, 0) for a in conv.axes]
    x = np.pad(conv.x, [(0, 0), (0, 0), *excess], constant_values=conv.x_offset)
    return conv._replace(x=x), padding, sizes


def _beyond_same(axis: Axis) -> tuple[int, int] | None:
    """The least padding of the input after which SAME places the same windows, if any does."""
    for size in range((axis.out - 1) * axis.stride + 1, axis.out * axis.stride + 1):
        before = axis.before - axis._replace(size=size).padded("SAME_UPPER").before
        if 0 <= before <= size - axis.size:
            return before, size - axis.size - before
    return None


def _transposed_geometry(conv: Conv) -> tuple[int, list[int], list[Step]]:
    """The mode and output sizes to ask for, and the steps that extend or crop the output by the rest.

    LiteRT takes any output from which a forward convolution in that mode leads back to the input's size.
    """
    sizes = [axis.out for axis in conv.axes]
    if all(min(a.stride, a.dilation, a.kernel, a.out) >= 1 for a in conv.axes):
        back = [Axis(a.out, a.kernel, a.stride, a.dilation).padded("SAME_UPPER") for a in conv.axes]
        if all((b.out, b.before) == (a.size, a.before) for a, b in zip(conv.axes, back, strict=True)) and (
            conv.auto_pad.startswith("SAME") or any(a.before or a.after for a in conv.axes)
        ):
            return _SAME, sizes, []
    sizes = [max(a.full - a.extra + max(min(a.extra - a.after, a.stride - 1), 0), 1) for a in conv.axes]
    steps = []
    margins = [
        (max(-a.before, 0), max(a.before + a.out - n, 0)) for a, n in zip(conv.axes, sizes, strict=True)
    ]
    if any(map(any, margins)):
        fill = 0 if conv.bias is None else conv.per_channel(conv.bias)
        steps.append(Step(framed, {"margins": margins, "fill": fill}))
    crops = [(max(a.before, 0), max(n - a.before - a.out, 0)) for a, n in zip(conv.axes, sizes, strict=True)]
    if any(map(any, crops)):
        steps.append(Step(cropped, {"crops": crops}))
    return _VALID, sizes, steps


def _model(
    conv: Conv, op: str, padding: int, sizes: list[int], quant: dict[str, Any], constant: bool
) -> dict[str, Any]:
    """What `build_litert_model` needs."""
    table, order = _OPERATORS[op]
    options = {"padding": padding}
    for letter, axis in zip("WHD", reversed(conv.axes), strict=False):
        options[f"stride{letter}"] = axis.stride
        if op != "TRANSPOSE_CONV":
            options[f"dilation{letter}Factor"] = axis.dilation
    if op == "DEPTHWISE_CONV_2D":
        options["depthMultiplier"] = conv.cout

    bias, shape = conv.bias, [conv.batch, *sizes, len(conv.w)]
    if bias is None and op.endswith("CONV_2D"):  # the converter always gives these two a bias
        bias = np.zeros(len(conv.w), np.int32 if quant else conv.x.dtype)
    tensors: dict[str, dict[str, Any]] = {
        "shape": {"data": np.array(shape, np.int32), "constant": True},
        "x": {"data": np.moveaxis(conv.x, 1, -1)},
        "w": {"data": conv.w.transpose(order), "constant": constant},
        "bias": {"data": bias, "constant": constant},
        "y": {"data": np.empty(0, conv.x.dtype), "shape": shape},
    }
    for name, parameters in quant.items():
        tensors[name]["quant"] = parameters
    names = ("shape", "w", "x", "bias", "y") if conv.op.transposed else ("x", "w", "bias", "y")
    present = [tensors[name] for name in names if tensors[name]["data"] is not None]
    return {"op": op, "options": (table, options), "tensors": present}


ADAPTER = Adapter(
    _plan,
    supports="ONNX and TOSA floats; QLinearConv in its 8-bit schemes; integer sums that FP32 holds exactly",
    distribution="ai-edge-litert",
    paths=tuple(_PATHS),
    load=load_litert,
    slack={path: 1 for path, (resolver, _) in _PATHS.items() if resolver != "AUTO"},
    threaded=True,
)
