"""The shapes of the convolution layers in a user's ONNX model."""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
from google.protobuf.message import DecodeError

from genconv import limits
from genconv.case import Case
from genconv.conv import Layer
from genconv.errors import BadFile
from genconv.formats.stored import check_work
from genconv.lowering import PER_AXIS, axes_of, output_shape
from genconv.operators import OPERATORS
from genconv.rules import broken_rules

_OPEN_SIZE = 32  # for a spatial axis that the model leaves open


def read_layers(path: Path) -> tuple[Layer, ...]:
    """Each distinct layer once, in the model's order. No weights are loaded."""
    try:
        model = onnx.load(path, format="protobuf", load_external_data=False)
        graph = onnx.shape_inference.infer_shapes(model).graph
    except (OSError, DecodeError, onnx.shape_inference.InferenceError, onnx.checker.ValidationError) as error:
        raise BadFile(f"{path}: not a readable ONNX model: {error}") from None
    values = (*graph.input, *graph.value_info, *graph.output)
    shapes = {value.name: [dim.dim_value for dim in value.type.tensor_type.shape.dim] for value in values}
    shapes |= {tensor.name: list(tensor.dims) for tensor in graph.initializer}
    nodes = [node for node in graph.node if node.op_type in OPERATORS and not OPERATORS[node.op_type].tosa]
    layers = dict.fromkeys(
        filter(None, (_layer(node, shapes, f"{path}: node {node.name!r}") for node in nodes))
    )
    if not layers:
        raise BadFile(
            f"{path}: the model has no convolution with 1 to 3 spatial axes and a known weight shape"
        )
    return tuple(layers)


def _layer(node: Any, shapes: dict[str, list[int]], place: str) -> Layer | None:
    op = OPERATORS[node.op_type]
    operands = dict(zip(op.inputs, node.input, strict=False))
    w_shape = shapes.get(operands.get(op.w, ""), [])
    if len(w_shape) - 2 not in op.ranks or min(w_shape) < 1:
        return None
    attrs: dict[str, Any] = {}
    for attr in node.attribute:
        if attr.name in PER_AXIS:
            attrs[attr.name] = tuple(attr.ints)
        elif attr.name in ("group", "auto_pad"):
            attrs[attr.name] = attr.i if attr.name == "group" else attr.s.decode(errors="replace")
    groups = max(attrs.get("group", 1), 1)
    cin, cout = (w_shape[0] // groups, w_shape[1]) if op.transposed else (w_shape[1], w_shape[0] // groups)
    known = shapes.get(operands[op.x]) or [0] * len(w_shape)
    sizes = [
        size if size > 0 else _OPEN_SIZE + kernel - 1
        for size, kernel in zip(known[2:], w_shape[2:], strict=False)
    ]
    x_shape = (max(known[0], 1), groups * cin, *sizes)
    for shape in (x_shape, tuple(w_shape)):
        limits.check_shape(shape, place)
    inputs = {"X": np.broadcast_to(np.float32(0), x_shape), "W": np.broadcast_to(np.float32(0), w_shape)}
    name, dtypes = "ConvTranspose" if op.transposed else "Conv", dict.fromkeys("XWY", "FP32")
    case = Case("", name, inputs, attrs, dtypes, ())
    if broken := broken_rules(case):
        raise BadFile(f"{place}: the layer breaks {', '.join(broken)}")
    axes = axes_of(case)
    limits.check_shape(output_shape(case, axes), place)
    check_work(Case("", name, inputs, attrs, dtypes, output_shape(case, axes)), place)
    return Layer(x_shape[0], groups, cin, cout, axes)
