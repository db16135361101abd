"""Two ordinary generators of valid cases, to compare a purpose-built one with.

Both cover the same modest ranges and differ only in who makes the choices. The ranges are small enough
that no sum can overflow, and keep clear of the corners that ONNX leaves open.
"""

from collections.abc import Sequence
from math import pi, prod, sqrt
from types import SimpleNamespace
from typing import Any, Protocol, TypeVar

import hypothesis
import numpy as np
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from .builders import onnx_case, tosa_case
from .case import ONNX_OPS, STORAGE, TOSA_MODES, TOSA_OPS, Array, is_integer

T = TypeVar("T")
Shape = tuple[int, ...]

MAX_BATCH, MAX_GROUPS, MAX_KERNEL, MAX_STRIDE, MAX_DILATION, MAX_PAD = 3, 4, 5, 3, 3, 3
# By number of spatial axes.
MAX_SIZE = {1: 32, 2: 16, 3: 8}
MAX_CHANNELS = {1: 32, 2: 32, 3: 8}
_RANGES = {
    "INT4": (-7, 7),
    "INT8": (-128, 127),
    "UINT8": (0, 255),
    "INT16": (-32768, 32767),
    "INT32": (-65536, 65536),
    "INT48": (-(2**24), 2**24),
}


class _Source(Protocol):
    def between(self, low: int, high: int) -> int: ...
    def integers(self, shape: Shape, low: int, high: int) -> Array: ...
    def floats(self, shape: Shape, low: float, high: float) -> Array: ...


class _Uniform:
    def __init__(self, seed: int) -> None:
        self._rng = np.random.default_rng(seed)

    def between(self, low: int, high: int) -> int:
        return int(self._rng.integers(low, high + 1))

    def integers(self, shape: Shape, low: int, high: int) -> Array:
        return self._rng.integers(low, high + 1, shape)

    def floats(self, shape: Shape, low: float, high: float) -> Array:
        return self._rng.uniform(low, high, shape)


class _Drawn:
    def __init__(self, draw: st.DrawFn) -> None:
        self._draw = draw

    def between(self, low: int, high: int) -> int:
        return self._draw(st.integers(low, high))

    def integers(self, shape: Shape, low: int, high: int) -> Array:
        return self._draw(arrays(np.int64, shape, elements=st.integers(low, high)))

    def floats(self, shape: Shape, low: float, high: float) -> Array:
        return self._draw(arrays(np.float32, shape, elements=st.floats(low, high, width=32)))


def uniform(seed: int, count: int) -> list[SimpleNamespace]:
    source = _Uniform(seed)
    return _named("uniform", [_case(source) for _ in range(count)])


def plain_hypothesis(seed: int, count: int) -> list[SimpleNamespace]:
    """Hypothesis also draws constants from the project's imported modules, so those are part of the seed."""
    found: list[SimpleNamespace] = []

    @st.composite
    def cases(draw: st.DrawFn) -> SimpleNamespace:
        return _case(_Drawn(draw))

    @hypothesis.seed(seed)
    @hypothesis.settings(
        max_examples=max(count, 1),
        database=None,
        deadline=None,
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(cases())
    def collect(case: SimpleNamespace) -> None:
        found.append(case)

    collect()
    return _named("hypothesis", found[:count])


def _named(prefix: str, cases: list[SimpleNamespace]) -> list[SimpleNamespace]:
    for index, case in enumerate(cases):
        case.name = f"{prefix}_{index}_{case.op}"
    return cases


def _pick(source: _Source, options: Sequence[T]) -> T:
    return options[source.between(0, len(options) - 1)]


def _flip(source: _Source) -> bool:
    return source.between(0, 1) == 1


def _several(source: _Source, count: int, low: int, high: int) -> list[int]:
    return [source.between(low, high) for _ in range(count)]


def _tensor(source: _Source, shape: Shape, dtype: str) -> Array:
    if is_integer(dtype):
        return np.asarray(source.integers(shape, *_RANGES[dtype])).astype(STORAGE[dtype])
    values = source.floats(shape, -2, 2)
    # Below this FP16 is subnormal, and a kernel may flush it.
    return np.where(abs(values) < 2.0**-14, 0, values).astype(STORAGE[dtype])


def _case(source: _Source) -> SimpleNamespace:
    op = _pick(source, TOSA_OPS + ONNX_OPS)
    return _tosa(source, op) if op in TOSA_OPS else _onnx(source, op)


def _tosa(source: _Source, op: str) -> SimpleNamespace:
    mode, rank = _pick(source, TOSA_MODES), 3 if op == "CONV3D" else 2
    sizes, kernel = _several(source, rank, 1, MAX_SIZE[rank]), _several(source, rank, 1, MAX_KERNEL)
    strides = _several(source, rank, 1, MAX_STRIDE)
    attrs: dict[str, Any] = {"stride": strides, "local_bound": _flip(source)}
    if op == "TRANSPOSE_CONV2D":
        pads = attrs["out_pad"] = [source.between(1 - taps, MAX_PAD) for taps in kernel for _ in range(2)]
        for i in range(rank):
            while (sizes[i] - 1) * strides[i] + pads[2 * i] + pads[2 * i + 1] + kernel[i] < 1:
                sizes[i] += 1
    else:
        pads = attrs["pad"] = _several(source, 2 * rank, 0, MAX_PAD)
        dilations = attrs["dilation"] = _several(source, rank, 1, MAX_DILATION)
        for i in range(rank):
            smallest = (kernel[i] - 1) * dilations[i] + 1 - pads[2 * i] - pads[2 * i + 1]
            sizes[i] = max(sizes[i], smallest)
            sizes[i] += (smallest - sizes[i]) % strides[i]
    channels, filters = _several(source, 2, 1, MAX_CHANNELS[rank])
    w_shape = (filters, *kernel, channels)
    if op == "DEPTHWISE_CONV2D":
        multiplier = source.between(1, 4)
        w_shape, filters = (*kernel, channels, multiplier), channels * multiplier
    inputs = {
        "input": _tensor(source, (source.between(1, MAX_BATCH), *sizes, channels), mode[0]),
        "weight": _tensor(source, w_shape, mode[1]),
        "bias": _tensor(source, (_pick(source, (filters, 1)),), mode[3]),
    }
    for name, dtype in (("input_zp", mode[0]), ("weight_zp", mode[1])):
        inputs[name] = _tensor(source, (1,), dtype) if dtype == "INT8" else np.zeros(1)
    return tosa_case(op, mode, inputs, attrs)


def _onnx(source: _Source, op: str) -> SimpleNamespace:
    rank = source.between(1, 3)
    sizes, kernel = _several(source, rank, 1, MAX_SIZE[rank]), _several(source, rank, 1, MAX_KERNEL)
    attrs = _onnx_attributes(source, op, sizes, kernel)
    groups = source.between(1, MAX_GROUPS)
    if groups > 1:
        attrs["group"] = groups
    channels, filters = _several(source, 2, 1, MAX_CHANNELS[rank] // groups)
    x_shape = (source.between(1, MAX_BATCH), groups * channels, *sizes)
    leading = (groups * channels, filters) if op == "ConvTranspose" else (groups * filters, channels)
    w_shape = (*leading, *kernel)
    if op in ("ConvInteger", "QLinearConv"):
        return onnx_case(op, _quantised_inputs(source, op, x_shape, w_shape), attrs)
    dtype = _pick(source, ("FP32", "FP16", "BF16"))
    inputs = {"X": _tensor(source, x_shape, dtype), "W": _tensor(source, w_shape, dtype)}
    if _flip(source):
        inputs["B"] = _tensor(source, (groups * filters,), dtype)
    return onnx_case(op, inputs, attrs)


def _onnx_attributes(source: _Source, op: str, sizes: list[int], kernel: list[int]) -> dict[str, Any]:
    """Also grows `sizes` in place until there is an output."""
    rank, attrs = len(sizes), dict[str, Any]()
    for name, limit in (("strides", MAX_STRIDE), ("dilations", MAX_DILATION)):
        if _flip(source):
            attrs[name] = _several(source, rank, 1, limit)
    if _flip(source):
        attrs["kernel_shape"] = kernel
    strides, dilations = (attrs.get(name, [1] * rank) for name in ("strides", "dilations"))
    spans = [(taps - 1) * dilation + 1 for taps, dilation in zip(kernel, dilations, strict=True)]
    mode = _pick(source, ("NOTSET", "NOTSET", "NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER"))
    transposed, same = op == "ConvTranspose", mode.startswith("SAME")
    if transposed and same and any(span < stride for span, stride in zip(spans, strides, strict=True)):
        mode, same = "NOTSET", False
    pads = _several(source, 2 * rank, 0, MAX_PAD) if mode == "NOTSET" else [0] * 2 * rank
    attrs.update({"pads": pads} if mode == "NOTSET" else {"auto_pad": mode})
    if same:
        return attrs
    for i in range(rank):
        padding = pads[i] + pads[rank + i]
        while (
            (sizes[i] - 1) * strides[i] + spans[i] <= padding if transposed else sizes[i] + padding < spans[i]
        ):
            sizes[i] += 1
    if transposed and _flip(source):
        attrs["output_padding"] = [source.between(0, stride - 1) for stride in strides]
    if transposed and mode == "NOTSET" and _flip(source):
        del attrs["pads"]
        full = [(sizes[i] - 1) * strides[i] + spans[i] for i in range(rank)]
        attrs["output_shape"] = [max(full[i] - pads[i], sizes[i]) for i in range(rank)]
    return attrs


def _quantised_inputs(source: _Source, op: str, x_shape: Shape, w_shape: Shape) -> dict[str, Array]:
    x_type, w_type, y_type = (_pick(source, ("UINT8", "INT8")) for _ in range(3))
    per_weight = _pick(source, ((), w_shape[:1]))
    inputs = {"x": _tensor(source, x_shape, x_type), "w": _tensor(source, w_shape, w_type)}
    for name, shape, dtype in (("x_zero_point", (), x_type), ("w_zero_point", per_weight, w_type)):
        if op == "QLinearConv" or _flip(source):
            inputs[name] = _tensor(source, shape, dtype)
    if op == "ConvInteger":
        return inputs
    # Spreads typical sums over the output's range. Pi keeps round scales from making exact ties.
    gain = 64 * pi * sqrt(prod(w_shape[1:]))
    for name, shape, factor in (("x_scale", (), 1.0), ("w_scale", per_weight, 1.0), ("y_scale", (), gain)):
        inputs[name] = np.asarray(source.floats(shape, 0.0625, 1) * factor, np.float32)
    inputs["y_zero_point"] = _tensor(source, (), y_type)
    if _flip(source):
        inputs["B"] = _tensor(source, w_shape[:1], "INT32")
    return inputs
