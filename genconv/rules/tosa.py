"""TOSA's ERROR_IF conditions, under the names that Arm's generator gives them."""

from dataclasses import replace

import numpy as np

from genconv.case import Case
from genconv.choices import Choices
from genconv.dtypes import DTYPES, FP16, FP32, INT8, INT16, INT32, INT48, DType
from genconv.lowering import axes_of, out_channels, output_shape
from genconv.operators import Signature, Types
from genconv.rules.rule import (
    BELOW_ONE,
    Axes,
    Provoke,
    Rule,
    put,
    redeclared,
    resized,
    some_axis,
    wrong_length,
)
from genconv.versions import LEVEL_8K, tosa_version


def _rows(case: Case) -> list[Types]:
    """The legal type rows for this input and weight."""
    x, w = case.dtypes["input"], case.dtypes["weight"]
    return [row for row in tosa_version(case.version).types if row.x.name == x and row.w.name == w]


def _sized(axes: Axes) -> Axes:
    """The axes that have an output size. There is none with a stride below one."""
    return axes if all(axis.stride >= 1 for axis in axes) else ()


def _refitted(case: Case) -> Case:
    """Pad the end of each axis until the stride divides it, and declare the output that results."""
    pad = case.attrs["pad"]
    for i, axis in enumerate(axes_of(case)):
        pad = put(pad, 2 * i + 1, axis.after + -axis.leftover % axis.stride)
    case = case.with_attrs(pad=pad)
    return replace(case, output_shape=output_shape(case, axes_of(case)))


def _zero_point(name: str) -> Provoke:
    return lambda case, c: case.with_input(name, np.array([c.pick((1, -1, 7, -3))]))


def _bad_pad(case: Case, c: Choices) -> Case:
    # The other end of the axis makes up the difference, so the output size stays right.
    op = case.operator
    pad = case.attrs[op.pad]
    end = c.integer(0, 1)
    i = 2 * some_axis(len(pad) // 2, c) + end
    value = -(axes_of(case)[i // 2].kernel if op.transposed else 1) - c.pick((0, 0, 0, 0, 0, 0, 1, 2))
    return case.with_attrs(**{op.pad: put(put(pad, i ^ 1, pad[i ^ 1] + pad[i] - value), i, value)})


def _bad_stride(case: Case, c: Choices) -> Case:
    stride = case.attrs["stride"]
    i = some_axis(len(stride), c)
    # The output suits a kernel that takes the stride for 1 or, where nothing is divided by it, as it is.
    for value in (1, c.pick(BELOW_ONE)):
        case = redeclared(case.with_attrs(stride=put(stride, i, value)))
    return case


def _bad_dilation(case: Case, c: Choices) -> Case:
    dilation = case.attrs["dilation"]
    return _refitted(case.with_attrs(dilation=put(dilation, some_axis(len(dilation), c), c.pick(BELOW_ONE))))


def _remainder(case: Case, c: Choices) -> Case:
    stride = case.attrs["stride"]
    i = some_axis(len(stride), c)
    case = _refitted(case.with_attrs(stride=put(stride, i, max(stride[i], 2))))
    return resized(case, "input", i + 1, case.x.shape[i + 1] + 1)


def _bad_output_size(case: Case, c: Choices) -> Case:
    shape = case.output_shape
    last = len(shape) - 2
    i, step = c.pick(((1, 1), (1, -1), (last, -1), (max(last - 1, 2), 1)))
    return replace(case, output_shape=put(shape, i, shape[i] + step or 2))


def _bad_rank(case: Case, c: Choices) -> Case:
    x = case.x
    return case.with_input("input", x.reshape(-1, *x.shape[2:]) if c.chance(50) else x[None])


def _retyped(case: Case, dtype: DType, *names: str) -> Case:
    for name in names:
        shape = case.inputs[name].shape
        case = case.with_input(name, np.zeros(shape) if name.endswith("_zp") else np.ones(shape), dtype)
    return case


def _other_kind(case: Case, c: Choices) -> DType:
    """An integer type for a float test and the reverse: wrong in every version, future ones too."""
    return c.pick((INT32, INT48) if case.signature.types.x.is_float else (FP32, FP16))


def _other_accumulator(case: Case, c: Choices) -> Case:
    """Mostly one that is legal for other inputs, which a check of each type on its own lets through."""
    near = {"INT8": INT48, "INT16": INT32, "FP32": FP16, "BF16": FP16}.get(case.dtypes["input"])
    return case.with_attrs(acc_type=(near if near and c.chance(75) else _other_kind(case, c)).name)


def _bad_input_type(case: Case, c: Choices) -> Case:
    choices = (INT16, INT32) if case.signature.types.x.is_float else (INT32, FP32)
    return _retyped(case, c.pick(choices), "input", "input_zp")


def _bad_output_type(case: Case, c: Choices) -> Case:
    dtype = _other_kind(case, c)
    case = _retyped(replace(case, dtypes={**case.dtypes, "output": dtype.name}), dtype, "bias")
    return case if tosa_version(case.version).modern else case.with_attrs(acc_type=dtype.name)


def _bad_accumulator(case: Case, axes: Axes) -> bool:
    if not tosa_version(case.version).modern:
        return case.attrs["acc_type"] != case.dtypes["output"]
    rows = _rows(case)
    return bool(rows) and all(row.acc.name != case.attrs["acc_type"] for row in rows)


def _bad_bias_shape(case: Case, axes: Axes) -> bool:
    if not axes:
        return False
    shape = case.inputs["bias"].shape
    return shape != (out_channels(case),) and not (
        shape == (1,) and tosa_version(case.version).broadcast_bias
    )


def _forward(signature: Signature) -> bool:
    return not signature.op.transposed


def _modern(signature: Signature) -> bool:
    return tosa_version(signature.version).modern


RULES = (
    Rule(
        "InputZeroPointNotZero",
        "the input is not INT8, yet its zero point is not 0",
        lambda case, _: case.dtypes["input"] != "INT8" and any(case.inputs["input_zp"].flat),
        _zero_point("input_zp"),
        lambda s: s.types.x is not INT8,
        share=3,
    ),
    Rule(
        "WeightZeroPointNotZero",
        "the weight is not INT8, yet its zero point is not 0",
        lambda case, _: case.dtypes["weight"] != "INT8" and any(case.inputs["weight_zp"].flat),
        _zero_point("weight_zp"),
        lambda s: s.types.w is not INT8,
        share=3,
    ),
    Rule(
        "PadSmallerZero",
        "a pad is negative",
        lambda case, _: min(case.attrs.get("pad", ()), default=0) < 0,
        _bad_pad,
        _forward,
        share=4,
    ),
    Rule(
        "PadLargerEqualKernel",
        "an out_pad crops a whole kernel or more",
        lambda _, axes: any(a.transposed and max(a.before, a.after) >= a.kernel for a in axes),
        _bad_pad,
        lambda s: s.op.transposed,
        share=8,
    ),
    Rule(
        "StrideSmallerOne",
        "a stride is below 1",
        lambda case, _: min(case.attrs["stride"], default=1) < 1,
        _bad_stride,
        share=4,
    ),
    Rule(
        "DilationSmallerOne",
        "a dilation is below 1",
        lambda case, _: min(case.attrs.get("dilation", ()), default=1) < 1,
        _bad_dilation,
        _forward,
        share=4,
    ),
    Rule(
        "ConvOutputShapeNonInteger",
        "the output size formula leaves a remainder",
        lambda _, axes: any(axis.leftover for axis in _sized(axes)),
        _remainder,
        _forward,
        share=4,
    ),
    Rule(
        "ConvOutputShapeMismatch",
        "a declared spatial output size differs from the formula",
        lambda case, axes: any(a.out != case.output_shape[i] for i, a in enumerate(_sized(axes), 1)),
        _bad_output_size,
        share=4,
    ),
    Rule(
        "ConvBiasShapeMismatch",
        "the bias length is neither the output channels nor (from 0.80) 1",
        _bad_bias_shape,
        lambda case, c: resized(case, "bias", 0, wrong_length(case, c)),
        _modern,
        share=4,
    ),
    Rule(
        "WrongRank",
        "a tensor's rank or an attribute's length does not fit the operator",
        lambda case, axes: (
            not axes or (case.inputs["input_zp"].shape, case.inputs["weight_zp"].shape) != ((1,), (1,))
        ),
        _bad_rank,
    ),
    Rule(
        "WrongInputList",
        "the operator lists too many or too few operands",
        lambda case, _: case.surplus_inputs,
        lambda case, c: replace(case, surplus_inputs=c.pick((1, -1))),
    ),
    Rule(
        "WrongOutputList",
        "the operator does not list exactly one result",
        lambda case, _: case.surplus_outputs,
        lambda case, c: replace(case, surplus_outputs=c.pick((1, -1))),
    ),
    Rule(
        "WrongInputType",
        "the input and weight types are not a legal pair, or a zero point's type differs from its tensor's",
        lambda case, _: (
            not _rows(case)
            or any(case.dtypes[name] != case.dtypes[f"{name}_zp"] for name in ("input", "weight"))
        ),
        _bad_input_type,
    ),
    Rule(
        "WrongOutputType",
        "the output type does not go with the input and weight",
        lambda case, _: (rows := _rows(case)) and all(row.y.name != case.dtypes["output"] for row in rows),
        _bad_output_type,
    ),
    Rule(
        "WrongAccumulatorType",
        "acc_type does not go with the input and weight",
        _bad_accumulator,
        _other_accumulator,
        _modern,
        share=2,
    ),
    Rule(
        "WrongBiasType",
        "the bias type is not the output type",
        lambda case, _: case.dtypes["bias"] != case.dtypes["output"],
        lambda case, c: _retyped(case, _other_kind(case, c), "bias"),
        _modern,
    ),
    Rule(
        "BatchMismatch",
        "the input and output batch sizes differ",
        lambda case, axes: axes and case.x.shape[0] != case.output_shape[0],
    ),
    Rule(
        "ChannelMismatch",
        "the weight's channels are not those of the input and output",
        lambda case, axes: (
            axes
            and (case.x.shape[-1], case.output_shape[-1])
            != (case.w.shape[2 if case.operator.depthwise else -1], out_channels(case))
        ),
    ),
)


def open_corner(case: Case, axes: Axes, valid: bool) -> str | None:
    # An exceeded level overrides an error. A dimension below one does not: Arm's own negatives have them.
    lists = [case.attrs[case.operator.pad], case.attrs["stride"], [a.kernel * a.dilation for a in axes]]
    if any(max(values, default=0) > LEVEL_8K for values in lists):
        return "a kernel, stride or pad exceeds level 8K"
    if not valid:
        return None
    if min(*case.output_shape, case.x.size, case.w.size) < 1:
        return "a dimension is below 1"
    if case.dtypes["weight"] == "INT4" and case.w.min() < DTYPES["INT4"].low:
        return "an INT4 weight is -8"
    return None
