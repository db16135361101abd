"""Short ways to state a case. Data is seeded noise unless it is given, and output shapes follow the specs."""

from math import prod, sqrt
from types import SimpleNamespace
from typing import Any

import numpy as np

from genconv.dtypes import DTYPES, Array

Shape = tuple[int, ...]

# Input, weight, accumulator and output.
TOSA_MODES = {
    "int8": ("INT8", "INT8", "INT32", "INT32"),
    "int4": ("INT8", "INT4", "INT32", "INT32"),
    "int16": ("INT16", "INT8", "INT48", "INT48"),
    "fp32": ("FP32", "FP32", "FP32", "FP32"),
    "fp16": ("FP16", "FP16", "FP32", "FP16"),
    "fp16_narrow": ("FP16", "FP16", "FP16", "FP16"),
    "bf16": ("BF16", "BF16", "FP32", "BF16"),
    "fp8e4m3": ("FP8E4M3", "FP8E4M3", "FP16", "FP16"),
    "fp8e5m2": ("FP8E5M2", "FP8E5M2", "FP16", "FP16"),
}
_RANGES = {"INT4": (-7, 7), "INT8": (-128, 127), "UINT8": (0, 255)}


def tosa(op: str, x: Shape, w: Shape, mode: str = "int8", /, **given: Any) -> SimpleNamespace:
    """`given` holds attributes and the values of inputs, under the spec's names."""
    x_type, w_type, acc_type, y_type = TOSA_MODES[mode]
    rank, depthwise = len(x) - 2, op == "DEPTHWISE_CONV2D"
    kernel, filters = (w[:2], w[2] * w[3]) if depthwise else (w[1:-1], w[0])
    operands = {
        "input": (x, x_type),
        "weight": (w, w_type),
        "bias": ((filters,), y_type),
        "input_zp": ((1,), x_type),
        "weight_zp": ((1,), w_type),
    }
    given = {"input_zp": 0, "weight_zp": 0} | given
    attrs = {"stride": (1,) * rank, "acc_type": acc_type, "local_bound": True}
    if op == "TRANSPOSE_CONV2D":
        attrs |= {"out_pad": (0,) * 4} | _attributes(given, operands)
        axes = zip(x[1:-1], kernel, attrs["stride"], _pairs(attrs["out_pad"]), strict=True)
        sizes = [(size - 1) * stride + pad + taps for size, taps, stride, pad in axes]
    else:
        attrs |= {"pad": (0,) * 2 * rank, "dilation": (1,) * rank} | _attributes(given, operands)
        axes = zip(
            x[1:-1], _spans(kernel, attrs["dilation"]), attrs["stride"], _pairs(attrs["pad"]), strict=True
        )
        sizes = [(size + pad - span) // max(stride, 1) + 1 for size, span, stride, pad in axes]
    return _case(op, operands, given, attrs, {"output": y_type}, (x[0], *sizes, filters))


def onnx(op: str, x: Shape, w: Shape, types: str = "", /, **given: Any) -> SimpleNamespace:
    """`types` is a float type, or those of x, w and y. An optional input given as `...` is noise."""
    filters = w[1] * given.get("group", 1) if op == "ConvTranspose" else w[0]
    if op in ("Conv", "ConvTranspose"):
        dtype = types or "FP32"
        operands = {"X": (x, dtype), "W": (w, dtype), "B": ((filters,), dtype)}
        optional, output = {"B"}, {"Y": dtype}
    else:
        x_type, w_type, y_type = (types or "INT8 INT8 INT8").split()
        operands = {
            "x": (x, x_type),
            "w": (w, w_type),
            "x_zero_point": ((), x_type),
            "w_zero_point": ((), w_type),
        }
        optional, output = {"x_zero_point", "w_zero_point"}, {"y": "INT32"}
        if op == "QLinearConv":
            operands |= dict.fromkeys(("x_scale", "w_scale", "y_scale"), ((), "FP32"))
            operands |= {"y_zero_point": ((), y_type), "B": ((filters,), "INT32")}
            optional, output = {"B"}, {"y": y_type}
            given = {"x_scale": 1, "w_scale": 1, "y_scale": 201.7 * sqrt(prod(w[1:]) or 1)} | given
            given = {"x_zero_point": 0, "w_zero_point": 0, "y_zero_point": 0} | given
    attrs = _attributes(given, operands)
    operands = {name: operand for name, operand in operands.items() if name in given or name not in optional}
    return _case(op, operands, given, attrs, output, (x[0], filters, *_onnx_sizes(op, x[2:], w[2:], attrs)))


def _onnx_sizes(op: str, sizes: Shape, kernel: Shape, attrs: dict[str, Any]) -> list[int]:
    rank = len(sizes)
    strides = np.maximum(attrs.get("strides", (1,) * rank), 1)
    spans = np.array(_spans(kernel, attrs.get("dilations", (1,) * rank)))
    pads = np.reshape(attrs.get("pads", (0,) * 2 * rank), (2, rank)).sum(axis=0)
    size, same = np.array(sizes), attrs.get("auto_pad", "").startswith("SAME")
    if op != "ConvTranspose":
        return (-(-size // strides) if same else (size + pads - spans) // strides + 1).tolist()
    full = strides * (size - 1) + spans + attrs.get("output_padding", 0)
    return list(attrs.get("output_shape", (size * strides if same else full - pads).tolist()))


def _spans(kernel: Shape, dilations: Shape) -> list[int]:
    return [(taps - 1) * dilation + 1 for taps, dilation in zip(kernel, dilations, strict=True)]


def _pairs(pads: Shape) -> list[int]:
    return [before + after for before, after in zip(pads[::2], pads[1::2], strict=True)]


def _attributes(given: dict[str, Any], operands: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in given.items() if name not in operands}


def _case(
    op: str,
    operands: dict[str, tuple[Shape, str]],
    given: dict[str, Any],
    attrs: dict[str, Any],
    output: dict[str, str],
    output_shape: Shape,
) -> SimpleNamespace:
    rng = np.random.default_rng(0)
    return SimpleNamespace(
        name=op,
        op=op,
        inputs={name: _tensor(rng, *operand, given.get(name, ...)) for name, operand in operands.items()},
        attrs=attrs,
        dtypes={name: dtype for name, (_, dtype) in operands.items()} | output,
        output_shape=output_shape,
    )


def _tensor(rng: np.random.Generator, shape: Shape, dtype: str, values: Any) -> Array:
    """A number fills `shape`, and a list or array brings its own."""
    if values is ... and "INT" in dtype:
        values = rng.integers(*_RANGES.get(dtype, (-32768, 32767)), shape, endpoint=True)
    elif values is ...:
        values = rng.uniform(0.25, 2, shape) * rng.choice((-1, 1), shape)
    elif np.isscalar(values):
        values = np.full(shape, values)
    return np.asarray(values).astype(DTYPES[dtype].numpy)
