"""A validity rule: its check, and how to break it in a valid case."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from genconv.case import Case
from genconv.choices import Choices
from genconv.conv import Axis
from genconv.lowering import axes_of, out_channels, output_shape
from genconv.operators import Signature

Axes = tuple[Axis, ...]
Provoke = Callable[[Case, Choices], Case]

BELOW_ONE = (0, 0, 0, 0, -1, -2)  # mostly the boundary, which is where checks are off by one


@dataclass(frozen=True)
class Rule:
    name: str
    meaning: str
    violated: Callable[[Case, Axes], object]  # given no axes where the size formulas do not apply
    provoke: Provoke | None = None  # None: recognised in files, never generated
    applies: Callable[[Signature], object] = lambda signature: True  # where it is generated
    share: int = 1  # of the negatives: 2 if each operator makes the check itself, more if it has many parts


def some_axis(rank: int, c: Choices) -> int:
    """Of three axes, often the depth: it is the one that code written for two leaves out."""
    return c.pick((0, 0, 1, 2)) if rank == 3 else c.integer(0, rank - 1)


def put(values: tuple[int, ...], index: int, value: int) -> tuple[int, ...]:
    return (*values[:index], value, *values[index + 1 :])


def resized(case: Case, name: str, axis: int, length: int) -> Case:
    """`case` with one operand cut or repeated along an axis."""
    array = np.atleast_1d(case.inputs[name])
    return case.with_input(name, array.take(np.arange(length), axis=axis, mode="wrap"))


def redeclared(case: Case) -> Case:
    """With the output that the formulas give, if any, so that a kernel has no other reason to refuse it."""
    axes = axes_of(case)
    sized = axes and all((axis.transposed or axis.stride > 0) and axis.out > 0 for axis in axes)
    return replace(case, output_shape=output_shape(case, axes)) if sized else case


def wrong_length(case: Case, c: Choices) -> int:
    """Neither one nor the output channels: too long, too short, or another count in the case."""
    channels, inputs = out_channels(case), case.x.shape[-1 if case.operator.tosa else 1]
    others = [n for n in (channels // case.attrs.get("group", 1), inputs) if 1 < n < channels]
    shorter = others[0] if others else channels - 1 if channels > 2 else 2 * channels + 1
    return c.pick((channels + 1, 2 * channels, shorter, shorter))
