"""What makes an ONNX convolution invalid, apart from an output size, which onnx_geometry.py checks."""

from .case import Case, operand_names, require
from .switchboard import Switchboard

_QUANTISATION = {f"{tensor}_{kind}" for tensor in "xwy" for kind in ("scale", "zero_point")}
# Mandatory and optional inputs.
_INPUTS = {
    "Conv": ({"X", "W"}, {"B"}),
    "ConvTranspose": ({"X", "W"}, {"B"}),
    "ConvInteger": ({"x", "w"}, {"x_zero_point", "w_zero_point"}),
    "QLinearConv": ({"x", "w"} | _QUANTISATION, {"B"}),
}


def check_onnx(case: Case, on: Switchboard) -> None:
    mandatory, optional = _INPUTS[case.op]
    require(mandatory <= set(case.inputs) <= mandatory | optional, "wrong inputs")
    _check_types(case)
    x, w = (case.inputs[name].shape for name in operand_names(case.op)[:2])
    require(len(x) == len(w) >= 3, "x and w need the same rank, at least 3")
    require(min(w[2:]) >= 1, "empty kernel")
    groups = case.attrs.get("group", 1)
    require(groups >= 1, "group must be at least 1")
    forward = case.op != "ConvTranspose"
    if w[0] % groups:
        floored = forward and w[0] > groups
        require(floored and on("unchecked_filters_left_over"), "group must divide the first axis of w")
    channels, filters = (w[1] * groups, w[0]) if forward else (w[0], w[1] * groups)
    if x[1] != channels:
        floored = forward and x[1] // groups == w[1]
        require(floored and on("unchecked_channels_left_over"), "the channels of x do not fit w")
    _check_parameters(case, filters, on)
    _check_attributes(case, w[2:], on)


def _check_types(case: Case) -> None:
    types = case.dtypes
    if case.op in ("Conv", "ConvTranspose"):
        require(types["X"] in ("FP16", "BF16", "FP32"), "X must be a float")
        require(all(types[name] == types["X"] for name in (*case.inputs, "Y")), "mixed types")
        return
    narrow = "xwy" if case.op == "QLinearConv" else "xw"
    require(all(types[name] in ("INT8", "UINT8") for name in narrow), "operands must have 8 bits")
    require("y" in narrow or types["y"] == "INT32", "y must be INT32")
    for name in case.inputs:
        wanted = "INT32" if name == "B" else "FP32" if name.endswith("scale") else types[name[0]]
        require(types[name] == wanted, f"{name} must be {wanted}")


def _check_parameters(case: Case, filters: int, on: Switchboard) -> None:
    for name in sorted(_QUANTISATION & set(case.inputs)):
        allowed = [(), (1,), (filters,)] if name.startswith("w") else [(), (1,)]
        if case.inputs[name].shape not in allowed:
            vector = name == "x_zero_point" and case.inputs[name].ndim == 1 and case.inputs[name].size
            require(vector and on("unchecked_vector_input_zero_point"), f"wrong shape of {name}")
    bias = case.inputs.get("B")
    if bias is not None and bias.shape != (filters,):
        require(bias.ndim == 1 and len(bias) > filters and on("unchecked_long_bias"), "wrong bias shape")


def _check_attributes(case: Case, kernel: tuple[int, ...], on: Switchboard) -> None:
    attrs, rank = case.attrs, len(kernel)
    for name, length, least in (
        ("strides", rank, 1),
        ("dilations", rank, 1),
        ("pads", 2 * rank, 0),
        ("output_padding", rank, 0),
        ("output_shape", rank, 0),
    ):
        require(
            name not in attrs or (len(attrs[name]) == length and min(attrs[name]) >= least), f"bad {name}"
        )
    if tuple(attrs.get("kernel_shape", kernel)) != kernel:
        require(on("unchecked_kernel_shape"), "kernel_shape disagrees with w")
    mode = attrs.get("auto_pad", "NOTSET")
    require(mode in ("NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER"), "unknown auto_pad")
    if mode != "NOTSET" and "pads" in attrs:
        require(mode == "VALID" and on("unchecked_pads_with_valid"), "pads together with auto_pad")
    for i, extra in enumerate(attrs.get("output_padding", ())):
        limit = max(attrs.get(name, [1] * rank)[i] for name in ("strides", "dilations"))
        if extra >= limit:
            require(extra == limit and on("unchecked_output_padding_at_limit"), "output_padding too large")
