"""TOSA 1.0's ERRORIF rules."""

from .case import TOSA_MODES, Case, require
from .switchboard import Switchboard

_OPERANDS = {"input", "weight", "bias", "input_zp", "weight_zp"}


def check_tosa(case: Case, on: Switchboard) -> None:
    require(set(case.inputs) == _OPERANDS, "wrong operands")
    _check_types(case, on)
    _check_shapes(case, on)
    weight = case.inputs["weight"]
    kernel = weight.shape[:2] if case.op == "DEPTHWISE_CONV2D" else weight.shape[1:-1]
    strides = case.attrs["stride"]
    require(len(strides) == len(kernel), "bad stride")
    if min(strides) < 1:
        # The transposed size formula divides by nothing, so a stride of 0 looks harmless.
        harmless = case.op == "TRANSPOSE_CONV2D" and min(strides) == 0
        require(harmless and on("unchecked_transposed_zero_stride"), "bad stride")
    if case.op == "TRANSPOSE_CONV2D":
        _check_transposed_axes(case, kernel, on)
    else:
        _check_forward_axes(case, kernel, on)


def _check_types(case: Case, on: Switchboard) -> None:
    types = case.dtypes
    mode = (types["input"], types["weight"], case.attrs.get("acc_type"), types["output"])
    if mode not in TOSA_MODES:
        narrow = mode[2] == "FP16" and (*mode[:2], "FP32", mode[3]) in TOSA_MODES
        require(narrow and on("unchecked_fp16_accumulator"), f"no such combination of types: {mode}")
    require(types["bias"] == types["output"], "the bias must have the output's type")
    for operand in ("input", "weight"):
        zero_point = case.inputs[f"{operand}_zp"]
        require(zero_point.shape == (1,), f"{operand}_zp must have shape [1]")
        require(types[f"{operand}_zp"] == types[operand], f"{operand}_zp must have its tensor's type")
        if types[operand] != "INT8" and float(zero_point[0]) != 0:
            require(
                (types[operand] == "INT4" and on("unchecked_int4_zero_point"))
                or (types[operand] == "INT16" and on("unchecked_int16_zero_point")),
                f"{operand}_zp must be 0",
            )


def _check_shapes(case: Case, on: Switchboard) -> None:
    x, w, y = case.inputs["input"].shape, case.inputs["weight"].shape, tuple(case.output_shape)
    require(len(x) == len(w) == len(y) == (5 if case.op == "CONV3D" else 4), "wrong rank")
    require(min(x + w + y) >= 1, "every dimension must be at least 1")
    channels, filters = (w[2], w[2] * w[3]) if case.op == "DEPTHWISE_CONV2D" else (w[-1], w[0])
    require((x[-1], y[-1], y[0]) == (channels, filters, x[0]), "batch or channels disagree")
    bias = case.inputs["bias"].shape
    if bias not in ((1,), (filters,)):
        per_input = case.op == "DEPTHWISE_CONV2D" and bias == (channels,)
        require(per_input and on("unchecked_depthwise_bias_per_input_channel"), "wrong bias shape")


def _check_forward_axes(case: Case, kernel: tuple[int, ...], on: Switchboard) -> None:
    pads, dilations, rank = case.attrs["pad"], case.attrs["dilation"], len(kernel)
    require(len(dilations) == rank, "bad dilation")
    for taps, dilation in zip(kernel, dilations, strict=True):
        require(dilation >= 1 or (taps == 1 and on("unchecked_dilation_of_single_tap")), "bad dilation")
    require(len(pads) == 2 * rank and min(pads[0::2]) >= 0, "bad pad")
    require(min(pads[1::2]) >= 0 or on("unchecked_negative_end_pad"), "bad pad")
    for i, size in enumerate(case.inputs["input"].shape[1:-1]):
        travel = size - 1 + pads[2 * i] + pads[2 * i + 1] - (kernel[i] - 1) * dilations[i]
        steps, remainder = divmod(travel, case.attrs["stride"][i])
        if remainder:
            require(i < rank - 2 and on("unchecked_depth_remainder"), "the stride leaves a remainder")
        require(case.output_shape[i + 1] == steps + 1, "wrong output size")


def _check_transposed_axes(case: Case, kernel: tuple[int, ...], on: Switchboard) -> None:
    pads = case.attrs["out_pad"]
    require(len(pads) == 4, "bad out_pad")
    for i, size in enumerate(case.inputs["input"].shape[1:-1]):
        pair = pads[2 * i : 2 * i + 2]
        if min(pair) <= -kernel[i]:
            require(min(pair) == -kernel[i] and on("unchecked_out_pad_at_limit"), "out_pad crops a kernel")
        out = (size - 1) * case.attrs["stride"][i] + sum(pair) + kernel[i]
        if case.output_shape[i + 1] != out:
            # Left over from the versions in which an attribute gave the output's shape.
            roomy = case.output_shape[i + 1] > out
            require(roomy and on("unchecked_oversized_transposed_output"), "wrong output size")
