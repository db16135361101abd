"""PyTorch on the CPU: its float convolutions, and its quantised ones on each engine."""

from typing import Any

import numpy as np

from genconv.case import Case
from genconv.conv import Axis, Conv, Requant
from genconv.dtypes import INT8, INT32, UINT8, Array
from genconv.errors import Inexpressible, Unpredictable
from genconv.kernels.adapter import OTHER_PATH, Adapter, Setting, Step
from genconv.kernels.runtimes.lowering import cropped, framed, transposed, with_bias, without_local_bound
from genconv.lowering import axes_of, lower, swap_channels
from genconv.operators import Signature, Types
from genconv.oracles.integers import TIE_BAND, accumulate
from genconv.rules import broken_rules
from genconv.translate import restate

# The default path runs everything. It leaves the quantised engine alone, which on x86-64 is `x86`.
_FLOAT_PATHS = ("default", "channels-last", "no-onednn")
_ENGINES = ("fbgemm", "onednn", "qnnpack")
# The broken rules that torch's arguments can break too.
_FAULTS = {
    *("StrideSmallerOne", "DilationSmallerOne", "PadSmallerZero", "GroupSmallerOne", "KernelSizeZero"),
    *("WrongStridesLength", "WrongDilationsLength", "RankMismatch", "MixedFloatTypes"),
    *("ChannelMismatch", "ChannelsNotDivisible", "BiasShapeMismatch", "ConvBiasShapeMismatch"),
    *("OutputSizeNotPositive", "OutputPaddingTooLarge", "WrongWeightScaleLength"),
    "WrongWeightZeroPointLength",
}
_NO_FORM = "torch has no way to state this fault"


def load_torch() -> None:
    import torch  # noqa: F401


def torch_tensor(array: Any) -> Any:
    import torch

    array = np.array(array, order="C")  # a copy: torch wants to own writable memory
    if array.dtype.name == "bfloat16":
        return torch.from_numpy(array.view(np.int16)).view(torch.bfloat16)
    return torch.from_numpy(array)


def run_torch(
    x: Any,
    w: Any,
    bias: Any,
    op: str,
    options: dict[str, Any],
    channels_last: bool,
    onednn: bool,
    nnpack: bool,
    threads: int,
) -> Any:
    import torch

    torch.set_num_threads(threads)
    torch.backends.mkldnn.enabled = onednn
    torch.backends.nnpack.set_flags(nnpack)
    x, w, bias = (None if array is None else torch_tensor(array) for array in (x, w, bias))
    if channels_last:
        layout = torch.channels_last if x.ndim == 4 else torch.channels_last_3d
        x, w = x.to(memory_format=layout), w.to(memory_format=layout)
    try:
        y = getattr(torch.nn.functional, op)(x, w, bias, **options)
    except (RuntimeError, IndexError) as error:  # a NotImplementedError is a RuntimeError too
        raise ValueError(error) from None
    return (y.float() if y.dtype == torch.bfloat16 else y).numpy()


def run_torch_quantised(
    x: Any,
    w: Any,
    bias: Any,
    op: str,
    options: dict[str, Any],
    quant: dict[str, Any],
    engine: str,
    threads: int,
) -> Any:
    """`quant` holds the scale and zero point of x, w and y. An empty `engine` is torch's default."""
    import torch

    backend, usual = torch.backends.quantized, torch.backends.quantized.engine
    if engine and engine not in backend.supported_engines:
        raise NotImplementedError("this build of torch lacks the engine")
    torch.set_num_threads(threads)
    torch.backends.mkldnn.enabled = True
    x, w, bias = (None if array is None else torch_tensor(array) for array in (x, w, bias))
    geometry = [options[name] for name in ("stride", "padding", "dilation", "groups")]
    backend.engine = engine or usual
    try:
        x = torch._make_per_tensor_quantized_tensor(x, *quant["x"])
        if np.ndim(quant["w"][0]):
            w = torch._make_per_channel_quantized_tensor(w, *map(torch_tensor, quant["w"]), 0)
        else:
            w = torch._make_per_tensor_quantized_tensor(w, *quant["w"])
        packed = getattr(torch.ops.quantized, f"{op}_prepack")(w, bias, *geometry)
        return getattr(torch.ops.quantized, op)(x, packed, *quant["y"]).int_repr().numpy()
    except (RuntimeError, IndexError) as error:
        raise ValueError(error) from None
    finally:
        backend.engine = usual


def _plan(case: Case, setting: Setting) -> list[Step]:
    op, path, broken = case.operator, setting.path, broken_rules(case)
    if op.requantised:
        paths: tuple[str, ...] = ("default", *_ENGINES)
    elif not case.signature.types.y.is_float:
        paths = ("default",)
    else:
        paths = tuple(p for p in _FLOAT_PATHS if p != "channels-last" or case.x.ndim == case.w.ndim > 3)
    if path not in paths:
        raise NotImplementedError(OTHER_PATH)
    conv, stated = _lowered(case, broken)
    rank = case.x.ndim - 2
    if rank > 3:
        raise Inexpressible("takes at most three spatial axes")

    conv = _held(conv, broken)
    if op.transposed:
        options, finish = _transposed_geometry(conv, broken)
        conv = conv._replace(w=swap_channels(conv.w, conv.groups))
    else:
        (conv, options), finish = _forward_geometry(conv, broken), []
    options |= {
        "stride": [axis.stride for axis in conv.axes] or [1] * rank,
        "dilation": [axis.dilation for axis in conv.axes] or [1] * rank,
        "groups": conv.groups,
        **stated,
    }
    name = f"conv{'_transpose' * op.transposed}{rank}d"
    arguments = {"x": conv.x, "w": conv.w, "op": name, "options": options, "threads": setting.threads}
    if conv.requant:
        return _quantised(conv, conv.requant, arguments, path, broken)
    arguments |= {"bias": conv.bias, "channels_last": path == "channels-last", "onednn": path != "no-onednn"}
    # NNPACK's FFT mixes whole tiles, which only ONNX's bound allows, and only for a window of several taps.
    arguments["nnpack"] = bool(not op.tosa and conv.taps > conv.cin and np.isfinite(conv.x).all())
    if op.tosa and not broken:
        finish.append(Step(transposed, {"order": (0, *range(2, rank + 2), 1)}))
    return [Step(run_torch, arguments), *finish]


def _lowered(case: Case, broken: tuple[str, ...]) -> tuple[Conv, dict[str, Any]]:
    """The convolution, and the options of a negative that torch is given exactly as they are written."""
    op, attrs = case.operator, case.attrs
    if not broken:
        return without_local_bound(case), {}
    if not _FAULTS.issuperset(broken) or (op.tosa and "ChannelMismatch" in broken):
        raise Inexpressible(_NO_FORM)
    if op.tosa:
        return lower(case), {}
    for rule, name in (("WrongStridesLength", "strides"), ("WrongDilationsLength", "dilations")):
        if rule in broken and len(attrs[name]) < 2:  # torch repeats a single value
            raise Inexpressible(_NO_FORM)
    for rule, name in (("WrongWeightScaleLength", "w_scale"), ("WrongWeightZeroPointLength", op.w_zp)):
        if rule in broken and (case.inputs[name].ndim != 1 or not op.requantised):
            raise Inexpressible(_NO_FORM)
    names = {"strides": "stride", "dilations": "dilation", "group": "groups"}
    mended = case if axes_of(case) else case.with_attrs(strides=None, dilations=None)
    return lower(mended.with_attrs(group=None)), {
        new: attrs[old] for old, new in names.items() if old in attrs
    }


def _held(conv: Conv, broken: tuple[str, ...]) -> Conv:
    """`conv` with its data in the types that torch computes it in."""
    if conv.requant:  # the one mix of types that every engine takes
        target = Signature(conv.op, Types(UINT8, INT8, INT32, conv.types.y))
        return restate(conv._replace(axes=()), target)._replace(axes=conv.axes)  # a negative pad stays one
    x, w, bias = conv.x, conv.w, conv.bias
    if conv.op.tosa and bias is not None and bias.shape == (1,) and "ConvBiasShapeMismatch" not in broken:
        bias = bias.repeat(len(w))
    if not conv.types.y.is_float:  # torch sums integers in the type of the operands, and has no zero points
        x, w = x.astype(np.int64) - conv.x_offset, w.astype(np.int64) - conv.w_offsets
        bias = None if bias is None else bias.astype(np.int64)
    elif conv.op.tosa and bias is not None:  # nor does it promise floats a wider accumulator
        x, w, bias = (array.astype(conv.types.acc.numpy) for array in (x, w, bias))
    return conv._replace(x=x, w=w, bias=bias, x_zp=None, w_zp=None)


def _forward_geometry(conv: Conv, broken: tuple[str, ...]) -> tuple[Conv, dict[str, Any]]:
    """torch pads both ends alike, so what one end has beyond the other is added to the input."""
    if (
        conv.auto_pad == "SAME_UPPER"
        and not (broken or conv.requant)
        and all(a.stride == 1 for a in conv.axes)
    ):
        return conv, {"padding": "same"}
    if not conv.axes:
        return conv, {"padding": [0] * (conv.x.ndim - 2)}
    padding = [min(axis.before, axis.after) for axis in conv.axes]
    excess = [(axis.before - pad, axis.after - pad) for axis, pad in zip(conv.axes, padding, strict=True)]
    x = np.pad(conv.x, [(0, 0), (0, 0), *excess], constant_values=conv.x_offset)
    rows = zip(conv.axes, x.shape[2:], padding, strict=True)
    axes = [axis._replace(size=size, before=pad, after=pad) for axis, size, pad in rows]
    return conv.with_axes(axes)._replace(x=x), {"padding": padding}


def _transposed_geometry(conv: Conv, broken: tuple[str, ...]) -> tuple[dict[str, Any], list[Step]]:
    """The options nearest to the case's, and the steps that crop or extend the output by the rest."""
    if not conv.axes:
        return {}, []
    as_written = not conv.op.tosa and {"PadSmallerZero", "OutputPaddingTooLarge"}.intersection(broken)
    pairs = [(min(a.before, a.after), a.extra) if as_written else _nearest(a) for a in conv.axes]
    options = {"padding": [pad for pad, _ in pairs], "output_padding": [extra for _, extra in pairs]}
    theirs = [a._replace(before=p, after=p, extra=e) for a, (p, e) in zip(conv.axes, pairs, strict=True)]
    if broken == ("OutputSizeNotPositive",) and all(axis.out > 0 for axis in theirs):
        raise Inexpressible(_NO_FORM)
    if broken:
        return options, []
    rest = [
        (a.before - b.before, a.after - a.extra - b.after + b.extra)
        for a, b in zip(conv.axes, theirs, strict=True)
    ]
    steps = []
    if min(map(min, rest)) < 0:
        margins = [(max(-before, 0), max(-after, 0)) for before, after in rest]
        fill = 0 if conv.bias is None else conv.per_channel(conv.bias)
        steps.append(Step(framed, {"margins": margins, "fill": fill}))
    if max(map(max, rest)) > 0:
        steps.append(Step(cropped, {"crops": [(max(before, 0), max(after, 0)) for before, after in rest]}))
    return options, steps


def _nearest(axis: Axis) -> tuple[int, int]:
    """The largest `padding`, with its `output_padding`, that crops no more than the case does."""
    after, most = axis.after - axis.extra, max(axis.stride - 1, 0)
    pad = max(min(axis.before, after + most), 0)
    return pad, min(max(pad - after, 0), most)


def _quantised(
    conv: Conv, requant: Requant, arguments: dict[str, Any], path: str, broken: tuple[str, ...]
) -> list[Step]:
    scales, points = requant.w_scale.ravel().astype(np.float64), conv.w_offsets.ravel().astype(np.int64)
    if path == "onednn" and points.any():
        raise Inexpressible("the onednn engine takes only symmetric weights")
    x_scale, y_scale, shift = requant.x_scale.item(), requant.y_scale.item(), conv.types.y.low
    if scales.size == points.size == 1:
        w_quant: tuple[Any, ...] = (scales.item(), points.item())
    else:
        w_quant = tuple(
            values.repeat(len(conv.w)) if values.size == 1 else values for values in (scales, points)
        )
    bias = None
    if conv.bias is not None:
        bias = (conv.bias * x_scale * np.resize(scales, conv.bias.shape)).astype(np.float32)
        if not broken and _bias_decides(conv, conv.bias, x_scale * scales / y_scale, requant.y_zp.item()):
            raise Inexpressible("its float bias is too coarse to stand for this INT32 one")
    quant = {"x": (x_scale, conv.x_offset), "w": w_quant, "y": (y_scale, requant.y_zp.item() - shift)}
    arguments |= {"bias": bias, "quant": quant, "engine": "" if path == "default" else path}
    return [Step(run_torch_quantised, arguments), *[Step(with_bias, {"bias": shift})] * bool(shift)]


def _bias_decides(conv: Conv, bias: Array, gains: Array, y_zp: int) -> bool:
    """Whether the roundings that a float32 bias goes through could change an output by themselves."""
    doubt = np.abs(bias * gains) * 2.0**-21
    if doubt.max(initial=0) <= TIE_BAND / 2:
        return False
    try:
        real = accumulate(conv) * conv.per_channel(gains)
    except Unpredictable:
        return False
    doubt = conv.per_channel(np.where(doubt > TIE_BAND / 2, doubt + TIE_BAND, 0))
    low, high = (
        np.clip(np.rint(ends) + y_zp, conv.types.y.low, conv.types.y.high)
        for ends in (real - doubt, real + doubt)
    )
    return bool((low != high).any())


ADAPTER = Adapter(
    _plan,
    supports="ONNX and TOSA of every type; ConvInteger and TOSA integers in INT64",
    distribution="torch",
    paths=(*_FLOAT_PATHS, *_ENGINES),
    load=load_torch,
    env={"PYTHONWARNINGS": "ignore"},  # a warning in the log would pass for the last words of a crash
    threaded=True,
    capped=True,
)
