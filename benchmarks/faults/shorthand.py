"""One-line notation for witnesses. An operand is an array, or a shape to fill with small varied integers."""

from math import prod
from types import SimpleNamespace
from typing import Any

import numpy as np

from .builders import onnx_case, tosa_case
from .case import STORAGE, TOSA_MODES, Array

Operand = Array | tuple[int, ...]


def _filled(operand: Operand, dtype: str, phase: int) -> Array:
    if isinstance(operand, tuple):
        # Never 0, exact in every type, and with a prime period, so that no tile size lines up with it.
        values = (np.arange(prod(operand)) + phase) ** 2 % 251 % 7 + 1
        operand = values.reshape(operand)
    return operand.astype(STORAGE[dtype])


def tosa(
    op: str,
    x: Operand,
    w: Operand,
    types: str = "INT8 INT8",
    *,
    bias: list[float] | None = None,
    zero_points: tuple[int, int] = (0, 0),
    **attrs: Any,
) -> SimpleNamespace:
    """`types` is the input's and the weight's; FP16 accumulates in FP32."""
    mode = next(mode for mode in TOSA_MODES if list(mode[:2]) == types.split())
    rank = 3 if op == "CONV3D" else 2
    defaults = {"pad": [0] * 2 * rank, "dilation": [1] * rank}
    if op == "TRANSPOSE_CONV2D":
        defaults = {"out_pad": [0] * 4}
    inputs = {
        "input": _filled(x, mode[0], 1),
        "weight": _filled(w, mode[1], 5),
        "bias": np.array(bias or [0]),
        "input_zp": np.array(zero_points[:1]),
        "weight_zp": np.array(zero_points[1:]),
    }
    return tosa_case(op, mode, inputs, {"stride": [1] * rank, **defaults, **attrs})


def conv(
    x: Operand,
    w: Operand,
    dtype: str = "FP32",
    *,
    bias: Operand | None = None,
    op: str = "Conv",
    **attrs: Any,
) -> SimpleNamespace:
    inputs = {"X": _filled(x, dtype, 1), "W": _filled(w, dtype, 5)}
    if bias is not None:
        inputs["B"] = _filled(bias, dtype, 9)
    return onnx_case(op, inputs, attrs)


def deconv(x: Operand, w: Operand, **options: Any) -> SimpleNamespace:
    return conv(x, w, op="ConvTranspose", **options)


def integer(
    x: Operand,
    w: Operand,
    types: str = "INT8 INT8",
    *,
    x_zero: int | list[int] | None = None,
    w_zero: int | list[int] | None = None,
    **attrs: Any,
) -> SimpleNamespace:
    x_type, w_type = types.split()
    inputs = {"x": _filled(x, x_type, 1), "w": _filled(w, w_type, 5)}
    if x_zero is not None:
        inputs["x_zero_point"] = np.array(x_zero, STORAGE[x_type])
    if w_zero is not None:
        inputs["w_zero_point"] = np.array(w_zero, STORAGE[w_type])
    return onnx_case("ConvInteger", inputs, attrs)


def qlinear(
    x: Operand,
    w: Operand,
    y_type: str = "INT8",
    *,
    w_scale: float | list[float] = 1.0,
    x_zero: int = 0,
    y_zero: int = 0,
    **attrs: Any,
) -> SimpleNamespace:
    """INT8 operands, with the whole multiplier in the weight's scale."""
    inputs = {
        "x": _filled(x, "INT8", 1),
        "x_scale": np.array(1, np.float32),
        "x_zero_point": np.array(x_zero, np.int8),
        "w": _filled(w, "INT8", 5),
        "w_scale": np.array(w_scale, np.float32),
        "w_zero_point": np.zeros(np.shape(w_scale), np.int8),
        "y_scale": np.array(1, np.float32),
        "y_zero_point": np.array(y_zero, STORAGE[y_type]),
    }
    return onnx_case("QLinearConv", inputs, attrs)


def declaring(output_shape: tuple[int, ...], case: SimpleNamespace) -> SimpleNamespace:
    return SimpleNamespace(**{**vars(case), "output_shape": output_shape})
