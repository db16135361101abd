"""From a TOSA case to a problem."""

import numpy as np

from .case import STORAGE, Array, Case, is_integer
from .decoding import decode
from .microkernel import COLUMN_TILE
from .problem import Axis, Problem
from .registers import extended, rounded_to, signed, unsigned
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
        axes=_axes(case, w.shape[2:-1], on),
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
    if case.dtypes["weight"] == "FP8E5M2" and on("depthwise_fp8_weights_always_e4m3"):
        w = case.inputs["weight"].view(STORAGE["FP8E4M3"]).astype(np.float64)
    height, width, channels, multiplier = w.shape
    if min(channels, multiplier) > 1 and on("depthwise_weights_multiplier_major"):
        w = w.reshape(height, width, multiplier, channels).swapaxes(2, 3)
    return w.transpose(2, 3, 0, 1)[..., None]


def _bias(case: Case, on: Switchboard) -> Array:
    types, filters = case.dtypes, case.output_shape[-1]
    bias = case.inputs["bias"].astype(np.int64 if is_integer(types["bias"]) else np.float64)
    if types["bias"] == "INT48" and on("int48_bias_read_as_int32"):
        bias = signed(bias, 32)
    if types["bias"] == "INT48" and bias.min() < 0 and on("int48_bias_not_sign_extended"):
        bias = unsigned(bias, 48)
    if types["bias"] == "INT32" and abs(bias).max() > 2**24 and on("int32_bias_packed_as_fp32"):
        bias = rounded_to(bias, np.float32)
    if types["input"].startswith("FP8") and on("fp8_bias_packed_with_weights"):
        bias = rounded_to(bias, STORAGE[types["input"]])
    if len(bias) == filters:
        return bias
    if case.op == "DEPTHWISE_CONV2D" and on("bias_broadcast_omits_multiplier"):
        return extended(bias.repeat(case.inputs["input"].shape[-1]), 0, filters)
    if len(bias) == 1 and filters > COLUMN_TILE and on("bias_broadcast_fills_one_tile"):
        return extended(bias.repeat(COLUMN_TILE), 0, filters)
    return np.resize(bias, filters)


def _axes(case: Case, kernel: tuple[int, ...], on: Switchboard) -> tuple[Axis, ...]:
    if case.op == "TRANSPOSE_CONV2D":
        pads, dilations = [-pad for pad in case.attrs["out_pad"]], [1, 1]
        if min(pads[0::2]) < 0 and on("positive_out_pad_all_at_end"):
            pads = [max(pad, 0) for pad in pads]
    else:
        pads, dilations = list(case.attrs["pad"]), list(case.attrs["dilation"])
        if len(kernel) == 3 and on("conv3d_dilations_y_x_swapped"):
            dilations[1:] = dilations[:0:-1]
        if len(kernel) == 3 and on("conv3d_depth_pads_read_last"):
            pads = pads[4:] + pads[:4]
    strides = [max(stride, 1) for stride in case.attrs["stride"]]
    if len(strides) == 3 and strides[0] == strides[2] != strides[1] and on("equal_strides_test_skips_height"):
        strides[1] = strides[0]
    sizes, outs = case.inputs["input"].shape[1:-1], case.output_shape[1:-1]
    columns = zip(sizes, kernel, outs, strides, dilations, pads[0::2], pads[1::2], strict=True)
    return tuple(Axis(*map(int, column)) for column in columns)
