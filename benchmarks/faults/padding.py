"""What im2col reads in place of a pixel that lies in padding."""

from .case import Array
from .problem import Problem
from .switchboard import Switchboard

PADDING_BUFFER = 128


def fill(p: Problem, on: Switchboard) -> int:
    if all(axis.unpadded for axis in p.axes):
        return p.x_zero
    if p.x_type == p.w_type == "INT8" and not p.x_zero and on("cleared_padding_misses_sign_flip"):
        # Inputs get 128 added for an unsigned multiply, but without a zero point padding is just cleared.
        return -128
    return p.x_zero


def read_padding_buffer(patches: Array, padded: Array, p: Problem, on: Switchboard) -> None:
    """Overwrites the padded taps, given as [window, tap], where the buffer of zero points holds others."""
    if p.x.shape[-1] > PADDING_BUFFER and on("padding_buffer_has_fixed_length"):
        patches[:, padded, PADDING_BUFFER:] = 0
