"""Any case in a runtime's own terms, by exact changes of layout and type, with the steps that undo them."""

from typing import Any

import numpy as np

from genconv.case import Case
from genconv.conv import Axis, Conv
from genconv.dtypes import DTYPES, FP32, INT8, INT16, INT32
from genconv.errors import Inexpressible
from genconv.kernels.adapter import Step
from genconv.lifting import lift
from genconv.lowering import lower
from genconv.operators import OPERATORS, Signature, Types
from genconv.rules import broken_rules
from genconv.translate import restate, translate


def transposed(y: Any, order: tuple[int, ...]) -> Any:
    return np.transpose(y, order)


def without_axes(y: Any, axes: tuple[int, ...]) -> Any:
    return y.reshape([size for i, size in enumerate(y.shape) if i not in axes or size != 1])


def with_bias(y: Any, bias: Any) -> Any:
    return y.astype(np.int64) + bias


def from_digits(y: Any) -> Any:
    """Join the results for three base-128 digits of the input, which were stacked along the batch."""
    low, middle, high = np.split(y.astype(np.int64), 3)
    return low + 128 * middle + 128 * 128 * high


def framed(y: Any, margins: list[tuple[int, int]], fill: Any) -> Any:
    """Add spatial margins to a channels-first output. No tap reaches them, so they hold the bias."""
    inner = [slice(before, before + size) for (before, _), size in zip(margins, y.shape[2:], strict=True)]
    result = np.empty(
        (*y.shape[:2], *(n + sum(m) for n, m in zip(y.shape[2:], margins, strict=True))), y.dtype
    )
    result[...] = fill
    result[:, :, *inner] = y
    return result


def cropped(y: Any, crops: list[tuple[int, int]]) -> Any:
    return y[:, :, *[slice(a, size - b) for (a, b), size in zip(crops, y.shape[2:], strict=True)]]


def without_local_bound(case: Case) -> Conv:
    """A valid case, for a runtime that cannot be told TOSA's `local_bound`."""
    conv = lower(case)
    if conv.local_bound and conv.types.x.is_float and not (conv.confines_nan or np.isfinite(conv.x).all()):
        raise Inexpressible("only local_bound says how far its NaN may spread")
    return conv


def as_onnx(case: Case) -> tuple[Case, list[Step]]:
    """An ONNX case with the same result, and the steps from its output to that of `case`.

    An ONNX case, valid or not, is passed on as it is.
    """
    if not case.operator.tosa:
        return case, []
    if broken_rules(case):
        raise Inexpressible("a TOSA ERRORIF test has no ONNX form")
    conv = without_local_bound(case)
    conv, steps = _float_form(conv) if conv.types.y.is_float else _integer_form(conv)
    return lift(conv, case.name), [*steps, Step(transposed, {"order": (0, *range(2, conv.x.ndim), 1)})]


def _float_form(conv: Conv) -> tuple[Conv, list[Step]]:
    # ONNX promises no accumulator wider than its tensors, so they take the type of TOSA's accumulator.
    acc, steps = conv.types.acc, []
    assert conv.bias is not None
    bias = conv.bias.astype(acc.numpy)
    if any(axis.before < 0 or -axis.after >= axis.stride for axis in conv.axes):
        margins = [(max(-axis.before, 0), max(-axis.after, 0)) for axis in conv.axes]
        steps.append(Step(framed, {"margins": margins, "fill": conv.per_channel(bias)}))
        conv = conv.with_axes(a._replace(before=max(a.before, 0), after=max(a.after, 0)) for a in conv.axes)
    target = Signature(
        OPERATORS["ConvTranspose" if conv.op.transposed else "Conv"], Types(acc, acc, acc, acc)
    )
    return restate(conv._replace(bias=bias, x_zp=None, w_zp=None), target), steps


def _integer_form(conv: Conv) -> tuple[Conv, list[Step]]:
    assert conv.bias is not None
    steps = [Step(with_bias, {"bias": conv.per_channel(conv.bias)})]
    if conv.types.x is INT16:
        if conv.taps * 127 * int(np.abs(conv.w - conv.w_offsets).max()) > INT32.high:
            raise Inexpressible("the sum over one digit of an INT16 input could overflow ConvInteger")
        conv = conv._replace(x=np.concatenate([conv.x & 127, conv.x >> 7 & 127, conv.x >> 14]))
        steps.insert(0, Step(from_digits, {}))
    if conv.op.transposed:
        conv = _spread(conv)
    target = Signature(OPERATORS["ConvInteger"], Types(INT8, INT8, INT32, INT32))
    return restate(conv._replace(bias=None), target), steps


def _spread(conv: Conv) -> Conv:
    """A transposed convolution as a forward one: the kernel flipped, over an input with gaps."""
    axes = [
        Axis((a.size - 1) * a.stride + 1, a.kernel, 1, 1, a.kernel - 1 - a.before, a.kernel - 1 - a.after)
        for a in conv.axes
    ]
    x = np.full((*conv.x.shape[:2], *[axis.size for axis in axes]), conv.x_offset, conv.x.dtype)
    x[:, :, *[slice(None, None, axis.stride) for axis in conv.axes]] = conv.x
    return conv.with_axes(axes)._replace(x=x, w=np.flip(conv.w, tuple(range(2, x.ndim))))


def model_arguments(case: Case, constant: bool) -> dict[str, Any]:
    """What `build_model` needs for an ONNX case. The output's sizes stay open, so that a wrong one shows."""
    op = case.operator
    return {
        "op": op.name,
        "inputs": [(name, case.inputs.get(name)) for name in op.inputs],
        "attrs": dict(case.attrs),
        "output": (op.y, DTYPES[case.dtypes[op.y]].numpy, [None] * case.x.ndim),
        "constants": op.inputs[1:] if constant else (),
    }


def as_tosa(case: Case) -> tuple[Case, list[Step]]:
    """A TOSA 1.0 case with the same result, and the steps from its output to that of `case`."""
    if case.operator.tosa:
        if case.dtypes["output"] == "FP32" != case.dtypes["input"] and not broken_rules(case):
            for name in ("input", "weight", "input_zp", "weight_zp"):  # 1.0 has no widening float convolution
                case = case.with_input(name, case.inputs[name], FP32)
        return translate(case, "tosa"), []
    result = translate(case, "tosa")
    rank = len(result.output_shape)
    steps = [Step(transposed, {"order": (0, rank - 1, *range(1, rank - 1))})]
    if rank > case.x.ndim:
        steps.append(Step(without_axes, {"axes": (2,)}))
    return result, steps
