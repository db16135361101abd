"""How ONNX case files spell types and operands."""

from genconv.dtypes import BF16, FP16, FP32, INT8, INT32, UINT8
from genconv.operators import Operator

PREFIX = "ai.onnx."
DTYPES = {dtype.numpy.name: dtype for dtype in (FP32, FP16, BF16, INT8, UINT8, INT32)}


def file_name(op: Operator, operand: str) -> str:
    """The files use the spec's names, except for Conv and ConvTranspose."""
    return {"X": "x", "W": "w", "B": "bias", "Y": "y"}[operand] if op.x == "X" else operand
