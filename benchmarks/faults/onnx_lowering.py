"""From an ONNX case to a problem."""

import numpy as np

from .case import Array, Case, operand_names
from .decoding import decode
from .layout import to_channels_last
from .onnx_checks import check_onnx
from .onnx_geometry import onnx_axes
from .problem import Problem, Requantisation
from .registers import extended, signed
from .switchboard import Switchboard


def lower_onnx(case: Case, on: Switchboard) -> Problem:
    check_onnx(case, on)
    x_name, w_name, y_name = operand_names(case.op)
    planes = decode(case.inputs[x_name], case.dtypes[x_name], on)
    x = to_channels_last(planes, on)
    w = _grouped_weights(case, decode(case.inputs[w_name], case.dtypes[w_name], on), on)
    filters = w.shape[0] * w.shape[1]
    return Problem(
        x=x[..., : w.shape[0] * w.shape[-1]],
        w=w,
        bias=_bias(case, on).astype(x.dtype)[:filters] if "B" in case.inputs else None,
        x_zero=int(case.inputs["x_zero_point"].flat[0]) if "x_zero_point" in case.inputs else 0,
        w_zero=_weight_zero_points(case, filters, on).reshape(w.shape[:2]),
        axes=onnx_axes(case.op, x.shape[1:-1], w.shape[2:-1], case.attrs, on),
        transposed=case.op == "ConvTranspose",
        x_type=case.dtypes[x_name],
        w_type=case.dtypes[w_name],
        out_type=case.dtypes[y_name],
        requantisation=_requantisation(case, filters, on) if case.op == "QLinearConv" else None,
    )


def _grouped_weights(case: Case, w: Array, on: Switchboard) -> Array:
    groups = int(case.attrs.get("group", 1))
    per_group = len(w) // groups
    if case.op != "ConvTranspose":
        return np.moveaxis(w[: groups * per_group].reshape(groups, per_group, *w.shape[1:]), 2, -1)
    if per_group == w.shape[1] > 1 and on("square_transposed_weights_not_reordered"):
        # The reorder is skipped when it would leave the shape as it is.
        w = w.reshape(groups, per_group, *w.shape[1:]).swapaxes(1, 2).reshape(w.shape)
    return np.moveaxis(w.reshape(groups, per_group, *w.shape[1:]), 1, -1)


def _bias(case: Case, on: Switchboard) -> Array:
    bias = case.inputs["B"]
    if case.op == "ConvTranspose" and case.dtypes["B"] == "BF16" and on("transposed_bf16_bias_read_as_fp16"):
        # The loader is picked by the element's size.
        return bias.view(np.float16)
    return bias


def _weight_zero_points(case: Case, filters: int, on: Switchboard) -> Array:
    given = case.inputs.get("w_zero_point")
    if given is None:
        return np.zeros(filters, np.int64)
    zero = given.astype(np.int64).ravel()
    if case.dtypes["w"] == "UINT8" and case.dtypes["x"] == "INT8" and on("weight_zero_point_typed_like_x"):
        zero = signed(zero, 8)
    return np.broadcast_to(zero[:filters], filters)


def _requantisation(case: Case, filters: int, on: Switchboard) -> Requantisation:
    inputs = case.inputs
    w_scale = inputs["w_scale"].astype(np.float64)
    if w_scale.shape == (1,) and filters > 1 and on("rank_1_scale_taken_as_per_channel"):
        w_scale = extended(w_scale, 0, filters)
    return Requantisation(
        x_scale=inputs["x_scale"].item(),
        w_scale=np.broadcast_to(w_scale.ravel()[:filters], filters),
        y_scale=inputs["y_scale"].item(),
        y_zero=inputs["y_zero_point"].item(),
    )
