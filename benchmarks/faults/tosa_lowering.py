"""From a TOSA case to a problem."""

import numpy as np

from .case import Array, Case, is_integer
from .decoding import decode
from .problem import Axis, Problem
from .registers import rounded_to, signed
from .switchboard import Switchboard
from .tosa_checks import check_tosa


def lower_tosa(case: Case, on: Switchboard) -> Problem:
    check_tosa(case, on)
    types = case.dtypes
    w = _grouped_weights(case, on)
    return Problem(
        x=decode(case.inputs["input"], types["input"], on),
        w=w,
        bias=_bias(case, on),
        x_zero=int(case.inputs["input_zp"][0]),
        w_zero=np.full(w.shape[:2], int(case.inputs["weight_zp"][0])),
        axes=_axes(case, w.shape[2:-1]),
        transposed=case.op == "TRANSPOSE_CONV2D",
        x_type=types["input"],
        w_type=types["weight"],
        out_type=types["output"],
        acc_type=case.attrs["acc_type"],
    )


def _grouped_weights(case: Case, on: Switchboard) -> Array:
    w = decode(case.inputs["weight"], case.dtypes["weight"], on)
    if case.op != "DEPTHWISE_CONV2D":
        return w[None]
    return w.transpose(2, 3, 0, 1)[..., None]


def _bias(case: Case, on: Switchboard) -> Array:
    types, filters = case.dtypes, case.output_shape[-1]
    bias = case.inputs["bias"].astype(np.int64 if is_integer(types["bias"]) else np.float64)
    if types["bias"] == "INT48" and on("int48_bias_read_as_int32"):
        bias = signed(bias, 32)
    if types["bias"] == "INT32" and abs(bias).max() > 2**24 and on("int32_bias_packed_as_fp32"):
        bias = rounded_to(bias, np.float32)
    return np.resize(bias, filters)


def _axes(case: Case, kernel: tuple[int, ...]) -> tuple[Axis, ...]:
    if case.op == "TRANSPOSE_CONV2D":
        pads, dilations = [-pad for pad in case.attrs["out_pad"]], [1, 1]
    else:
        pads, dilations = list(case.attrs["pad"]), list(case.attrs["dilation"])
    strides = [max(stride, 1) for stride in case.attrs["stride"]]
    sizes, outs = case.inputs["input"].shape[1:-1], case.output_shape[1:-1]
    columns = zip(sizes, kernel, outs, strides, dilations, pads[0::2], pads[1::2], strict=True)
    return tuple(Axis(*map(int, column)) for column in columns)
