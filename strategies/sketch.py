"""A shape while it is being drawn: free numbers, from which `fitting` derives a legal one."""

from dataclasses import dataclass, field
from math import inf
from typing import NamedTuple


class Budget(NamedTuple):
    macs: float
    elements: float  # in any one tensor
    weights: float = inf  # a lower limit for them, since a byte of a weight is 21 bytes of test.json


USUAL = Budget(200_000, 6_000, 4_000)
LARGE = Budget(1_000_000, 16_000)
HUGE = Budget(6_000_000, 75_000, 40_000)


@dataclass(eq=False, slots=True)
class Extent:
    """One spatial axis."""

    steps: int  # windows along the axis: the output size, or the input size when transposed
    kernel: int = 1
    stride: int = 1
    dilation: int = 1
    before: int = 0  # negative grows the output of a TOSA transposed convolution
    after: int = 0
    extra: int = 0  # input past the last window, or output_padding


@dataclass(eq=False, slots=True)
class Sketch:
    extents: list[Extent]
    batch: int = 1
    groups: int = 1
    cin: int = 1  # in one group
    cout: int = 1
    auto_pad: str = "NOTSET"
    budget: Budget = USUAL
    keep: list[tuple[object, str]] = field(default_factory=list)  # numbers that the budget must not cut
    pattern: str | None = None  # the data that this shape is meant for
    data_set: int | None = None
    empty: bool = False
