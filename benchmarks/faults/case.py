"""What a kernel is given, and the element types that it names."""

from collections.abc import Callable, Mapping
from typing import Any, Protocol

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


class Case(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def op(self) -> str: ...
    @property
    def inputs(self) -> Mapping[str, Array]: ...
    @property
    def attrs(self) -> Mapping[str, Any]: ...
    @property
    def dtypes(self) -> Mapping[str, str]: ...
    @property
    def output_shape(self) -> tuple[int, ...]: ...


Kernel = Callable[[Case], Array]

TOSA_OPS = ("CONV2D", "CONV3D", "DEPTHWISE_CONV2D", "TRANSPOSE_CONV2D")
ONNX_OPS = ("Conv", "ConvTranspose", "ConvInteger", "QLinearConv")

STORAGE: dict[str, Any] = {
    "INT4": np.int8,
    "INT8": np.int8,
    "UINT8": np.uint8,
    "INT16": np.int16,
    "INT32": np.int32,
    "INT48": np.int64,
    "FP16": np.float16,
    "BF16": ml_dtypes.bfloat16,
    "FP32": np.float32,
    "FP8E4M3": ml_dtypes.float8_e4m3fn,
    "FP8E5M2": ml_dtypes.float8_e5m2,
}

# Input, weight, accumulator and output of each TOSA 1.0 mode.
TOSA_MODES = (
    ("INT8", "INT8", "INT32", "INT32"),
    ("INT8", "INT4", "INT32", "INT32"),
    ("INT16", "INT8", "INT48", "INT48"),
    ("FP32", "FP32", "FP32", "FP32"),
    ("FP16", "FP16", "FP32", "FP16"),
    ("FP16", "FP16", "FP16", "FP16"),
    ("BF16", "BF16", "FP32", "BF16"),
    ("FP8E4M3", "FP8E4M3", "FP16", "FP16"),
    ("FP8E5M2", "FP8E5M2", "FP16", "FP16"),
)


def is_integer(dtype: str) -> bool:
    return "INT" in dtype


def operand_names(op: str) -> tuple[str, str, str]:
    """What an ONNX operator calls its input, weight and output."""
    return ("X", "W", "Y") if op in ("Conv", "ConvTranspose") else ("x", "w", "y")


def require(condition: object, complaint: str) -> None:
    if not condition:
        raise ValueError(complaint)
