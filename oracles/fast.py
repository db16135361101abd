"""The fast oracle: a case's expected output, and how far from it a correct kernel may be."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from genconv.conv import Conv
from genconv.dtypes import Array
from genconv.lifting import spec_layout
from genconv.oracles import floats, integers
from genconv.oracles.bounds import Bound, float_bound


@dataclass(frozen=True)
class Reference:
    """All arrays are in the spec's layout."""

    output: Array
    ideal: Array | None = None  # the value before rounding; None where the output must match exactly
    find_bound: Callable[[], Bound] | None = None

    @cached_property
    def bound(self) -> Bound:
        """The distance allowed from `ideal`. It can cost as much as the output, so it is found on demand."""
        return self.find_bound() if self.find_bound else Bound(np.ones(()), 0.5 + integers.TIE_BAND)


def reference(conv: Conv, *, flush: bool = False) -> Reference:
    """The result of a valid case; with `flush`, when subnormal inputs are read as zero.

    Raises `Unpredictable` where an integer sum overflows.
    """
    op = conv.op
    if not conv.types.y.is_float:
        acc = integers.accumulate(conv)
        if conv.requant is None:
            return Reference(spec_layout(op, acc))
        return Reference(*integers.requantise(conv, conv.requant, acc))

    bias = np.broadcast_to(0 if conv.bias is None else conv.bias, len(conv.w))
    with np.errstate(invalid="ignore"):  # a signalling NaN in a file is just a NaN
        operands = [values.astype(np.float64) for values in (conv.x, conv.w, bias)]
    if flush:
        operands = [np.where(np.abs(values) < conv.types.x.min_normal, 0, values) for values in operands]

    def find_bound() -> Bound:
        bound = float_bound(conv, *operands)
        return bound._replace(unit=spec_layout(op, bound.unit))

    output, ideal = floats.evaluate(conv, *operands)
    return Reference(spec_layout(op, output), spec_layout(op, ideal), find_bound)
