"""Assembling cases from arrays, with their types and output shapes filled in."""

from types import SimpleNamespace
from typing import Any

import numpy as np

from .case import STORAGE, Array, operand_names
from .onnx_geometry import onnx_axes
from .switchboard import Switchboard

_NAMES = {np.dtype(storage): name for name, storage in STORAGE.items() if name != "INT4"}


def tosa_case(
    op: str, mode: tuple[str, str, str, str], inputs: dict[str, Array], attrs: dict[str, Any], name: str = ""
) -> SimpleNamespace:
    """`mode` is a row of TOSA_MODES. A remainder is floored, so that invalid cases can be built too."""
    x_type, w_type, acc_type, out_type = mode
    dtypes = {"input": x_type, "weight": w_type, "bias": out_type, "input_zp": x_type, "weight_zp": w_type}
    x, w = inputs["input"].shape, inputs["weight"].shape
    kernel, filters = (w[:2], w[2] * w[3]) if op == "DEPTHWISE_CONV2D" else (w[1:-1], w[0])
    outs = []
    for i, (size, taps, stride) in enumerate(zip(x[1:-1], kernel, attrs["stride"], strict=True)):
        if op == "TRANSPOSE_CONV2D":
            outs.append((size - 1) * stride + sum(attrs["out_pad"][2 * i : 2 * i + 2]) + taps)
        else:
            padded = size + sum(attrs["pad"][2 * i : 2 * i + 2])
            outs.append((padded - 1 - (taps - 1) * attrs["dilation"][i]) // stride + 1)
    return SimpleNamespace(
        name=name or op,
        op=op,
        inputs={key: inputs[key].astype(STORAGE[dtype]) for key, dtype in dtypes.items()},
        attrs={"acc_type": acc_type, "local_bound": False, **attrs},
        dtypes={**dtypes, "output": out_type},
        output_shape=(x[0], *outs, filters),
    )


def onnx_case(op: str, inputs: dict[str, Array], attrs: dict[str, Any], name: str = "") -> SimpleNamespace:
    x_name, w_name, y_name = operand_names(op)
    x, w = inputs[x_name].shape, inputs[w_name].shape
    dtypes = {key: _NAMES[array.dtype] for key, array in inputs.items()}
    dtypes[y_name] = "INT32" if op == "ConvInteger" else dtypes.get("y_zero_point", dtypes[x_name])
    filters = w[1] * attrs.get("group", 1) if op == "ConvTranspose" else w[0]
    outs = [axis.out for axis in onnx_axes(op, x[2:], w[2:], attrs, Switchboard())]
    return SimpleNamespace(
        name=name or op, op=op, inputs=inputs, attrs=attrs, dtypes=dtypes, output_shape=(x[0], filters, *outs)
    )
