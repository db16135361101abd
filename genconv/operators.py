"""The eight operators, the names of their operands, and the type combinations that each spec allows."""

from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

from genconv.dtypes import BF16, FP16, FP32, INT8, INT32, UINT8, DType


class Types(NamedTuple):
    x: DType
    w: DType
    acc: DType  # for ONNX floats, the narrowest that a kernel may use
    y: DType

    @property
    def bias(self) -> DType:
        return self.y if self.y.is_float else self.acc

    def __str__(self) -> str:
        accumulator = f" (acc {self.acc})" if self.acc is not self.y else ""
        return f"{self.x} x {self.w} -> {self.y}{accumulator}"


@dataclass(frozen=True, eq=False, repr=False)
class Operator:
    name: str
    format: str
    ranks: tuple[int, ...]  # the numbers of spatial axes that genconv generates
    inputs: tuple[str, ...]  # every operand, in the spec's order
    x: str
    w: str
    y: str
    bias: str = ""  # an empty name: the operator has no such operand
    x_zp: str = ""
    w_zp: str = ""
    transposed: bool = False
    depthwise: bool = False
    requantised: bool = False
    types: tuple[Types, ...] = ()  # TOSA's depend on the version

    @property
    def tosa(self) -> bool:
        return self.format == "tosa"

    @property
    def pad(self) -> str:
        """The name of the padding attribute."""
        return ("out_pad" if self.transposed else "pad") if self.tosa else "pads"

    def __repr__(self) -> str:
        return self.name

    def __reduce__(self) -> tuple[object, ...]:
        return _named, (self.name,)


def _named(name: str) -> Operator:
    return OPERATORS[name]


def _tosa(name: str, rank: int, *, transposed: bool = False, depthwise: bool = False) -> Operator:
    x, w, bias, x_zp, w_zp = inputs = ("input", "weight", "bias", "input_zp", "weight_zp")
    return Operator(name, "tosa", (rank,), inputs, x, w, "output", bias, x_zp, w_zp, transposed, depthwise)


def _onnx_float(name: str, *, transposed: bool = False) -> Operator:
    types = tuple(Types(t, t, t, t) for t in (FP32, FP16, BF16))
    return Operator(
        name, "onnx", (1, 2, 3), ("X", "W", "B"), "X", "W", "Y", "B", transposed=transposed, types=types
    )


def _onnx_integer(name: str, inputs: str, outputs: tuple[DType, ...], bias: str = "") -> Operator:
    types = tuple(Types(x, w, INT32, y) for x, w, y in product((UINT8, INT8), (UINT8, INT8), outputs))
    names = ("x", "w", "y", bias, "x_zero_point", "w_zero_point")
    return Operator(
        name, "onnx", (1, 2, 3), tuple(inputs.split()), *names, requantised=INT32 not in outputs, types=types
    )


OPERATORS = {
    op.name: op
    for op in (
        _tosa("CONV2D", 2),
        _tosa("CONV3D", 3),
        _tosa("DEPTHWISE_CONV2D", 2, depthwise=True),
        _tosa("TRANSPOSE_CONV2D", 2, transposed=True),
        _onnx_integer("ConvInteger", "x w x_zero_point w_zero_point", (INT32,)),
        _onnx_float("Conv"),
        _onnx_integer(
            "QLinearConv",
            "x x_scale x_zero_point w w_scale w_zero_point y_scale y_zero_point B",
            (UINT8, INT8),
            bias="B",
        ),
        _onnx_float("ConvTranspose", transposed=True),
    )
}


class Signature(NamedTuple):
    """An operator with one of its type combinations."""

    op: Operator
    types: Types
    version: str | None = None  # of TOSA

    def __str__(self) -> str:
        return f"{self.op} {self.types}"
