"""The six floating-point data sets of TOSA 1.0 (appendix A of the specification)."""

from collections.abc import Sequence
from math import inf, prod, sqrt

import numpy as np

from genconv.case import Accuracy
from genconv.choices import Choices
from genconv.conv import Conv
from genconv.dtypes import Array
from genconv.lifting import lift
from genconv.lowering import lower
from genconv.operators import Signature
from genconv.oracles.bounds import MIN_DOT_PRODUCTS
from genconv.strategies.families import Family, plain
from genconv.strategies.sketch import Budget, Sketch

COUNT = 6
# The largest input whose square fits the output type.
_B = {
    "FP16": 255.875,
    "BF16": 2.0**64 - 2.0**56,
    "FP32": 2.0**64 - 2.0**40,
    "FP8E4M3": 240.0,
    "FP8E5M2": 224.0,
}


def family_for(number: int) -> Family:
    """A shape with enough outputs for the statistical tests of one of TOSA's six float data sets."""

    def family(c: Choices, signature: Signature, ranks: Sequence[int]) -> Sketch:
        sketch = plain(c, signature, ranks)
        for extent in sketch.extents:
            extent.kernel, extent.stride, extent.dilation = min(extent.kernel, 3), min(extent.stride, 2), 1
            extent.steps, extent.before, extent.after = min(extent.steps, 4), extent.kernel // 2, 0
        sketch.batch, sketch.data_set, sketch.budget = 1, number, Budget(inf, inf)
        last = sketch.extents[-1]
        others = sketch.groups * sketch.cout * prod([extent.steps for extent in sketch.extents[:-1]])
        last.steps = MIN_DOT_PRODUCTS // others + 1
        return sketch

    return family


def fill(conv: Conv, number: int, bias_length: int) -> Conv:
    """`conv`, whose arrays give only their shapes, with the data of one set."""
    case = lift(conv._replace(bias=np.zeros(bias_length), accuracy=Accuracy(number)))
    op, kernel = conv.op, [axis.kernel for axis in conv.axes]
    # k is an element's position in the dot product. Inputs take theirs modulo the kernel.
    grid = np.indices(case.x.shape, sparse=True)
    x_k = np.ravel_multi_index(grid[1:-1], kernel, mode="wrap") * conv.cin + grid[-1] % conv.cin
    w_k = np.arange(conv.taps).reshape((*kernel, 1, 1) if op.depthwise else (*kernel, conv.cin))
    for p, (name, k) in enumerate(((op.x, x_k), (op.w, w_k), (op.bias, np.zeros(1)))):
        shape = case.inputs[name].shape
        values = _values(number, p, np.broadcast_to(k, shape).ravel(), conv.taps, _B[conv.types.x.name])
        dtype = conv.types.bias if name == op.bias else conv.types.x
        case = case.with_input(name, dtype.round(values.astype(np.float32).astype(np.float64)).reshape(shape))
    return lower(case)


def _sequence(number: int, count: int) -> Array:
    """The spec's `set_data(number, i)` for i below `count`."""
    multiplier = (8 * number + 1) * 0x705A5E75 % 2**32
    # r(i) = 1 + m + ... + m^(i+1), modulo 2^32
    r = np.full(count, multiplier, np.uint32).cumprod(dtype=np.uint32).cumsum(dtype=np.uint32) + np.uint32(1)
    magnitude = (r & 0x7FFFFFFF).astype(np.float32) / np.float32(0x7FFFFFFF)
    return np.where(r >> 31, -magnitude, magnitude).astype(np.float64)


def _exp(values: Array) -> Array:
    """exp on [-2, 2] in plain arithmetic, since the last bit of numpy's depends on the CPU."""
    total = np.ones_like(values)
    for n in range(26, 0, -1):
        total = 1 + total * values / n
    return total


def _values(number: int, p: int, k: Array, ks: int, bound: float) -> Array:
    """The values of operand `p`: 0 for the input, 1 for the weight, 2 for the bias."""
    count = len(k)
    if p == 2 and number != 1:
        return np.zeros(count)
    if number in (0, 4):
        side, value = _sequence(3 * number, count), _sequence(3 * number + 1, count)
        mine = (side < 0) == (p == 1)
        if number == 0:
            return np.where(mine, value, 0)
        return np.where(k == ks // 2, np.where(mine, 0.5, -0.5), np.where(mine, bound / sqrt(ks) * value, 0))
    r = _sequence(3 * number + p, 2 * count)
    sign = np.where(r[::2] < 0, -1, 1)
    if number == 1:
        return (bound**2 / (ks + 1) if p == 2 else bound / sqrt(ks + 1)) * (0.75 * sign + 0.25 * r[1::2])
    if number == 2:
        return np.where(k == 0, 1, r[:count] / sqrt(ks))
    if number == 3:
        return np.where(k == 0, 16 * sign, _exp(2 * r[::2]) * r[1::2])
    return bound / sqrt(ks) * r[:count]
