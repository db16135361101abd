"""The slow oracle: plain loops and exact arithmetic, written to be read beside the specifications.

It takes the case as spelled, and on purpose shares no formula or layout code with the rest of genconv.
"""

import math
from collections.abc import Iterator
from fractions import Fraction
from itertools import product
from typing import Any

import numpy as np

from genconv.case import Case
from genconv.dtypes import DTYPES, Array, DType

Index = tuple[int, ...]
Pairs = Iterator[tuple[Any, Any]]


def output(case: Case) -> Array:
    """Every element of a valid case's output."""
    values = [element(case, index) for index in np.ndindex(*case.output_shape)]
    return np.array(values).astype(DTYPES[case.dtypes[case.operator.y]].numpy).reshape(case.output_shape)


def element(case: Case, index: Index) -> int | float:
    """One output element. A float is the exact result, rounded once to the output type."""
    inputs, dtype = case.inputs, DTYPES[case.dtypes[case.operator.y]]
    tosa = case.operator.tosa
    channel = index[-1] if tosa else index[1]

    def operand(*names: str) -> Any:
        """This channel's value of a scalar or per-channel operand; 0 if it is omitted."""
        values = next((inputs[name].ravel() for name in names if name in inputs), np.zeros(1))
        return values[channel if len(values) > 1 else 0]

    pairs = _tosa_pairs(case, index) if tosa else _onnx_pairs(case, index)
    bias = operand("bias", "B")
    if dtype.is_float:
        return _float_sum([(float(x), float(w)) for x, w in pairs] + [(float(bias), 1.0)], dtype)
    x_zp, w_zp = int(operand("input_zp", "x_zero_point")), int(operand("weight_zp", "w_zero_point"))
    acc = sum((int(x) - x_zp) * (int(w) - w_zp) for x, w in pairs) + int(bias)
    if case.op != "QLinearConv":
        return acc
    x_scale, w_scale, y_scale = (Fraction(float(operand(f"{name}_scale"))) for name in "xwy")
    rounded = round(acc * x_scale * w_scale / y_scale)  # half to even
    return min(max(rounded + int(operand("y_zero_point")), dtype.low), dtype.high)


def _tosa_pairs(case: Case, index: Index) -> Pairs:
    """The (input, weight) pairs of one TOSA output."""
    x, w, attrs = case.inputs["input"], case.inputs["weight"], case.attrs
    n, *out, oc = index
    depthwise = case.op == "DEPTHWISE_CONV2D"
    for tap in product(*map(range, w.shape[:2] if depthwise else w.shape[1:-1])):
        position = []
        for axis, (o, k) in enumerate(zip(out, tap, strict=True)):
            stride = attrs["stride"][axis]
            if case.op == "TRANSPOSE_CONV2D":
                i = Fraction(o - attrs["out_pad"][2 * axis] - k, stride)
            else:
                i = o * stride - attrs["pad"][2 * axis] + k * attrs["dilation"][axis]
            if i == int(i) and 0 <= i < x.shape[1 + axis]:
                position.append(int(i))
        if len(position) < len(out):
            continue
        if depthwise:
            c, m = divmod(oc, w.shape[3])
            yield x[n, *position, c], w[*tap, c, m]
        else:
            for ic in range(x.shape[-1]):
                yield x[n, *position, ic], w[oc, *tap, ic]


def _onnx_pairs(case: Case, index: Index) -> Pairs:
    """The (input, weight) pairs of one ONNX output."""
    x, w = (case.inputs[name] for name in ("xw" if "x" in case.inputs else "XW"))
    n, m, *out = index
    group, transposed = case.attrs.get("group", 1), case.op == "ConvTranspose"
    inputs_per_group = x.shape[1] // group
    g, m_in_group = divmod(m, w.shape[1] if transposed else w.shape[0] // group)
    axes = [_onnx_axis(case, axis, x.shape[2 + axis], w.shape[2 + axis]) for axis in range(len(out))]
    for tap in product(*map(range, w.shape[2:])):
        position = []
        for axis, (o, t, (stride, dilation, begin)) in enumerate(zip(out, tap, axes, strict=True)):
            i = (
                Fraction(o + begin - t * dilation, stride)
                if transposed
                else o * stride + t * dilation - begin
            )
            if i == int(i) and 0 <= i < x.shape[2 + axis]:
                position.append(int(i))
        if len(position) < len(out):
            continue
        for c_in_group in range(inputs_per_group):
            c = g * inputs_per_group + c_in_group
            yield x[n, c, *position], w[c, m_in_group, *tap] if transposed else w[m, c_in_group, *tap]


def _onnx_axis(case: Case, axis: int, size: int, kernel: int) -> tuple[int, int, int]:
    """Stride, dilation and the pad at the beginning."""

    def attr(name: str, default: int) -> int:
        return case.attrs[name][axis] if name in case.attrs else default

    stride, dilation, mode = attr("strides", 1), attr("dilations", 1), case.attrs.get("auto_pad", "NOTSET")
    extent = (kernel - 1) * dilation + 1
    if "output_shape" not in case.attrs and not mode.startswith("SAME"):
        return stride, dilation, attr("pads", 0)
    if case.op == "ConvTranspose":
        total = stride * (size - 1) + attr("output_padding", 0) + extent - attr("output_shape", size * stride)
    else:
        total = max(0, (math.ceil(Fraction(size, stride)) - 1) * stride + extent - size)
    return stride, dilation, math.floor(total / 2) if mode == "SAME_UPPER" else math.ceil(total / 2)


def _float_sum(pairs: list[tuple[float, float]], dtype: DType) -> float:
    special = [x * w for x, w in pairs if not math.isfinite(x * w)]
    if special:
        return sum(special)  # infinities and NaNs swallow every finite term
    # A product of two 32-bit floats is exact in a 64-bit one, and a whole multiple of 2^-298.
    multiples = sum(int(x * w * 2.0**298) for x, w in pairs)
    exact = Fraction(multiples, 2**298)
    binade = max(Fraction(2) ** (multiples.bit_length() - 1 - 298), Fraction(dtype.min_normal))
    ulp = binade / 2**dtype.fraction
    rounded = float(round(exact / ulp) * ulp)
    return rounded if abs(rounded) <= dtype.largest else math.copysign(math.inf, rounded)
