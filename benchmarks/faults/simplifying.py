"""Resetting a forward problem's attributes where they seem not to matter, so that more fast paths fit."""

from dataclasses import replace

from .problem import Axis, Problem
from .switchboard import Switchboard


def simplified(p: Problem, on: Switchboard) -> Problem:
    return replace(p, axes=tuple(_axis(axis, on) for axis in p.axes))


def _axis(axis: Axis, on: Switchboard) -> Axis:
    """The shortcut holds only without padding."""
    if axis.size == 1 and axis.span > axis.kernel and on("dilation_dropped_on_unit_axis"):
        return replace(axis, dilation=1)
    return axis
