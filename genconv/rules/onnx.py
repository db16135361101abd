"""What makes an ONNX convolution invalid. ONNX has no names for these, so they follow Arm's style."""

import numpy as np

from genconv.case import Case
from genconv.choices import Choices
from genconv.conv import AUTO_PADS
from genconv.dtypes import FP16, FP32, INT8, UINT8
from genconv.lowering import PER_AXIS, axes_of, kernel_shape, out_channels, ranks_agree, wrong_lengths
from genconv.operators import Signature
from genconv.rules.rule import BELOW_ONE, Axes, Provoke, Rule, put, redeclared, resized, wrong_length


def _spelled(case: Case) -> Case:
    """The same case with explicit pads, strides and dilations, so that changing one leaves the others."""
    _, _, strides, dilations, before, after, _, _ = zip(*axes_of(case), strict=True)
    return case.with_attrs(
        pads=before + after, strides=strides, dilations=dilations, auto_pad=None, output_shape=None
    )


def _sane(case: Case, axes: Axes) -> Axes:
    """The axes whose output size means something."""
    return axes if all(min(a.kernel, a.dilation) >= 1 for a in axes) and not _below(case, "pads", 0) else ()


def _below(case: Case, name: str, least: int) -> bool:
    return min(case.attrs.get(name, ()), default=least) < least


def _bad_entry(name: str, values: tuple[int, ...]) -> Provoke:
    def provoke(case: Case, c: Choices) -> Case:
        case = _spelled(case).with_attrs(output_padding=None)
        entries = case.attrs[name]
        changed = put(entries, c.integer(0, len(entries) - 1), c.pick(values))
        return redeclared(case.with_attrs(**{name: changed}))

    return provoke


def _pads_with_auto_pad(case: Case, c: Choices) -> Case:
    unpadded = all(axis.padded("VALID").out > 0 for axis in axes_of(case))
    mode = "VALID" if unpadded and c.chance(50) else c.pick(AUTO_PADS[2:])
    return redeclared(_bad_entry("pads", (1, 2))(case, c).with_attrs(auto_pad=mode))


def _length_rule(rule: str, name: str) -> Rule:
    def provoke(case: Case, c: Choices) -> Case:
        case = _spelled(case)
        entries = case.attrs.get(name, case.output_shape[2:])
        step = PER_AXIS[name]
        entries = entries[:-step] if len(entries) > step and c.chance(50) else entries + entries[-step:]
        return case.with_attrs(**{"pads": None, name: entries} if name == "output_shape" else {name: entries})

    return Rule(
        rule,
        f"`{name}` has the wrong length for the input's rank",
        lambda case, _: ranks_agree(case) and name in wrong_lengths(case),
        provoke,
        lambda s: s.op.transposed or name != "output_shape",
    )


def _no_kernel(case: Case, c: Choices) -> Case:
    case = _spelled(case).with_attrs(kernel_shape=None)
    return resized(case, case.operator.w, c.integer(2, case.w.ndim - 1), 0)


def _no_spatial_axis(case: Case, c: Choices) -> Case:
    first = (..., *[0] * (case.x.ndim - 2))
    case = case.with_input(case.operator.x, case.x[first]).with_input(case.operator.w, case.w[first])
    return case.with_attrs(**dict.fromkeys((*PER_AXIS, "auto_pad")))


def _grouped(case: Case) -> bool:
    return ranks_agree(case) and case.attrs.get("group", 1) >= 1


def _channels_differ(case: Case, axes: Axes) -> bool:
    if not _grouped(case):
        return False
    group = case.attrs.get("group", 1)
    return case.x.shape[1] != (case.w.shape[0] if case.operator.transposed else case.w.shape[1] * group)


def _indivisible(case: Case, c: Choices) -> Case:
    """Give the weight one row more than a multiple of the groups, and everything else that row too."""
    op, group = case.operator, max(case.attrs.get("group", 1), 2)
    rows = case.w.shape[0] // group * group + 1
    changed = resized(case.with_attrs(group=group), op.w, 0, rows)
    changed = resized(changed, op.x, 1, rows if op.transposed else case.w.shape[1] * group)
    for name in (op.bias, op.w_zp, "w_scale"):
        if name in case.inputs and (name == op.bias or case.inputs[name].size > 1):
            changed = resized(changed, name, 0, out_channels(changed))
    return redeclared(changed)


def _misfit(case: Case, name: str, *, broadcasts: bool) -> bool:
    """Whether a per-channel operand is present with a shape that it may not have."""
    if name not in case.inputs or not _grouped(case):
        return False
    shape = case.inputs[name].shape
    return shape != (out_channels(case),) and not (broadcasts and shape in ((), (1,)))


def _with_operand(case: Case, name: str) -> Case:
    """`case` with this optional operand present."""
    op, types, _ = case.signature
    dtype = {op.bias: types.bias, op.x_zp: types.x, op.w_zp: types.w}.get(name)
    return case if name in case.inputs else case.with_input(name, np.ones(1), dtype)


def _bad_channel_count(name: str) -> Provoke:
    return lambda case, c: resized(_with_operand(case, name), name, 0, wrong_length(case, c))


def _bad_zero_point_type(case: Case, c: Choices) -> Case:
    op = case.operator
    name = c.pick((op.x_zp, op.w_zp))
    case = _with_operand(case, name)
    return case.with_input(name, case.inputs[name] & 127, INT8 if case.dtypes[name] == "UINT8" else UINT8)


def _bad_kernel_shape(case: Case, c: Choices) -> Case:
    kernel = kernel_shape(case)
    i = c.integer(0, len(kernel) - 1)
    return case.with_attrs(kernel_shape=put(kernel, i, kernel[i] - 1 or 2))


def _no_output(case: Case, c: Choices) -> Case:
    case = _spelled(case).with_attrs(kernel_shape=None)
    axes, pads = axes_of(case), case.attrs["pads"]
    i = c.integer(0, len(axes) - 1)
    axis, beyond = axes[i], c.integer(0, 2)
    if axis.transposed:
        return case.with_attrs(pads=put(pads, i, axis.before + axis.out + beyond))
    return resized(case, case.operator.w, i + 2, axis.kernel + axis.travel // axis.dilation + 1 + beyond)


def _bad_output_padding(case: Case, c: Choices) -> Case:
    axes = axes_of(case)
    i = c.integer(0, len(axes) - 1)
    extra = put(tuple(a.extra for a in axes), i, max(axes[i].stride, axes[i].dilation) + c.pick((0, 0, 1)))
    return redeclared(_spelled(case).with_attrs(output_padding=extra))


def _float_types(case: Case) -> set[str]:
    return set(case.dtypes.values()) & {"FP32", "FP16", "BF16"}


def _bad_types(case: Case, axes: Axes) -> bool:
    op, types, _ = case.signature
    if not op.x_zp:
        return bool(set(case.dtypes.values()) - _float_types(case))
    fixed = {op.bias: "INT32", "x_scale": "FP32", "w_scale": "FP32", "y_scale": "FP32"}
    return types not in op.types or any(
        case.dtypes.get(name, dtype) != dtype for name, dtype in fixed.items()
    )


def _integer(signature: Signature) -> bool:
    return not signature.types.x.is_float


RULES = (
    Rule(
        "StrideSmallerOne",
        "a stride is below 1",
        lambda case, _: _below(case, "strides", 1),
        _bad_entry("strides", BELOW_ONE),
        share=2,
    ),
    Rule(
        "DilationSmallerOne",
        "a dilation is below 1",
        lambda case, _: _below(case, "dilations", 1),
        _bad_entry("dilations", BELOW_ONE),
        share=2,
    ),
    Rule(
        "PadSmallerZero",
        "a pad is negative",
        lambda case, _: _below(case, "pads", 0),
        _bad_entry("pads", (-1, -1, -2)),
        share=2,
    ),
    _length_rule("WrongStridesLength", "strides"),
    _length_rule("WrongDilationsLength", "dilations"),
    _length_rule("WrongPadsLength", "pads"),
    _length_rule("WrongOutputShapeLength", "output_shape"),
    Rule("KernelSizeZero", "a kernel axis is empty", lambda case, _: 0 in kernel_shape(case), _no_kernel),
    Rule(
        "RankSmallerThree", "the input has no spatial axis", lambda case, _: case.x.ndim < 3, _no_spatial_axis
    ),
    Rule(
        "RankMismatch",
        "the input and weight ranks differ",
        lambda case, _: case.x.ndim != case.w.ndim,
        lambda case, c: case.with_input(case.operator.w, case.w[..., None]),
    ),
    Rule(
        "MixedFloatTypes",
        "the tensors do not share one float type",
        lambda case, _: len(_float_types(case)) > 1,
        lambda case, c: case.with_input(
            "W", np.ones(case.w.shape), FP16 if case.dtypes["W"] == "FP32" else FP32
        ),
        lambda s: not _integer(s),
    ),
    Rule(
        "ZeroPointTypeMismatch",
        "a zero point's type differs from its tensor's",
        lambda case, _: any(case.dtypes.get(f"{k}_zero_point", v) != v for k, v in case.dtypes.items()),
        _bad_zero_point_type,
        _integer,
    ),
    Rule(
        "GroupSmallerOne",
        "`group` is below 1",
        lambda case, _: case.attrs.get("group", 1) < 1,
        lambda case, c: case.with_attrs(group=0),
    ),
    Rule(
        "ChannelMismatch",
        "the input channels are not those that the weight and `group` call for",
        _channels_differ,
        lambda case, c: resized(
            case, case.operator.x, 1, case.x.shape[1] + c.pick((1, 1, case.attrs.get("group", 1)))
        ),
        share=2,
    ),
    Rule(
        "ChannelsNotDivisible",
        "`group` does not divide the weight's first axis",
        lambda case, _: _grouped(case) and case.w.shape[0] % case.attrs.get("group", 1),
        _indivisible,
        share=2,
    ),
    Rule(
        "KernelShapeMismatch",
        "`kernel_shape` is not the weight's",
        lambda case, _: (
            ranks_agree(case) and case.attrs.get("kernel_shape") not in (None, kernel_shape(case))
        ),
        _bad_kernel_shape,
        share=2,
    ),
    Rule(
        "UnknownAutoPad",
        "`auto_pad` is none of the four modes",
        lambda case, _: case.attrs.get("auto_pad", "NOTSET") not in AUTO_PADS,
        lambda case, c: case.with_attrs(auto_pad=c.pick(("SAME", "FULL")), pads=None),
    ),
    Rule(
        "PadsWithAutoPad",
        "non-zero `pads` are given together with `auto_pad`",
        lambda case, _: case.attrs.get("auto_pad") in AUTO_PADS[1:] and any(case.attrs.get("pads", ())),
        _pads_with_auto_pad,
    ),
    Rule(
        "BiasShapeMismatch",
        "the bias is not one value per output channel",
        lambda case, _: _misfit(case, case.operator.bias, broadcasts=False),
        _bad_channel_count("B"),
        lambda s: s.op.bias,
        share=2,
    ),
    Rule(
        "InputZeroPointNotScalar",
        "a zero point or scale of the input or output is a vector",
        lambda case, _: any(
            v.shape not in ((), (1,)) for k, v in case.inputs.items() if k.startswith(("x_", "y_"))
        ),
        lambda case, c: resized(
            _with_operand(case, "x_zero_point"), "x_zero_point", 0, max(case.x.shape[1], 2)
        ),
        _integer,
    ),
    Rule(
        "WrongWeightScaleLength",
        "`w_scale` is neither a scalar nor one per output channel",
        lambda case, _: _misfit(case, "w_scale", broadcasts=True),
        _bad_channel_count("w_scale"),
        lambda s: s.op.requantised,
        share=4,
    ),
    Rule(
        "WrongWeightZeroPointLength",
        "`w_zero_point` is neither a scalar nor one per output channel",
        lambda case, _: _misfit(case, "w_zero_point", broadcasts=True),
        _bad_channel_count("w_zero_point"),
        _integer,
        share=2,
    ),
    Rule(
        "OutputSizeNotPositive",
        "a spatial output size comes out as 0 or less",
        lambda case, axes: any(axis.out < 1 for axis in _sane(case, axes)),
        _no_output,
        share=2,
    ),
    Rule(
        "OutputPaddingTooLarge",
        "an `output_padding` reaches both the stride and the dilation",
        lambda _, axes: any(a.extra >= max(a.stride, a.dilation) for a in axes),
        _bad_output_padding,
        lambda s: s.op.transposed,
        share=4,
    ),
    Rule(
        "WrongOutputPadding",
        "`output_padding` is negative or has the wrong length",
        lambda case, _: (
            _below(case, "output_padding", 0)
            or (ranks_agree(case) and "output_padding" in wrong_lengths(case))
        ),
    ),
    Rule("WrongInputType", "a tensor has a type that the operator does not take", _bad_types),
)


def open_corner(case: Case, axes: Axes, valid: bool) -> str | None:
    if not valid:
        return None
    for axis in axes:
        if axis.before + axis.after < 0:
            return "SAME or output_shape asks for more than the full transposed output"
        if axis.extra >= axis.stride:
            return "output_padding lies between the stride and the dilation"
    if case.operator.requantised:
        scales = np.concatenate([case.inputs[f"{name}_scale"].ravel() for name in "xwy"])
        if not (np.isfinite(scales).all() and case.inputs["y_scale"].all()):
            return "a scale is not finite, or y_scale is 0"
    return None
