"""What im2col reads in place of a pixel that lies in padding."""

import numpy as np

from .case import Array
from .problem import Problem
from .registers import signed
from .switchboard import Switchboard

PADDING_BUFFER = 128
WORD_BYTES = 4


def fill(p: Problem, on: Switchboard) -> int:
    if all(axis.unpadded for axis in p.axes):
        return p.x_zero
    if p.x_zero and on("padding_is_literal_zero"):
        return 0
    if p.x_type == p.w_type == "INT8" and not p.x_zero and on("cleared_padding_misses_sign_flip"):
        # Inputs get 128 added for an unsigned multiply, but without a zero point padding is just cleared.
        return -128
    return p.x_zero


def read_padding_buffer(patches: Array, padded: Array, p: Problem, on: Switchboard) -> None:
    """Overwrites the padded taps, given as [window, tap], where the buffer of zero points holds others."""
    channels = p.x.shape[-1]
    if channels > PADDING_BUFFER and on("padding_buffer_has_fixed_length"):
        patches[:, padded, PADDING_BUFFER:] = 0
    if p.groups > 1 and on("padding_buffer_gets_group_offset"):
        # The buffer is one group long, and its pointer should be exempt from the offset.
        patches[:, padded, p.w.shape[-1] :] = 0
    if p.x_zero < 0 and channels >= WORD_BYTES and on("padding_word_from_signed_byte"):
        # Multiplying by 0x01010101 repeats a byte only if that is unsigned.
        word = np.array([p.x_zero * 0x01010101 >> 8 * byte for byte in range(WORD_BYTES)])
        patches[:, padded] = np.resize(signed(word, 8), channels)
