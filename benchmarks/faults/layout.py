"""Transposing ONNX's planes into pixels."""

from math import prod

from .case import Array
from .registers import extended
from .switchboard import Switchboard

PAGE_ELEMENTS = 1024
LINE_ELEMENTS = 16


def to_channels_last(planes: Array, on: Switchboard) -> Array:
    batch, channels, *sizes = planes.shape
    pixels = prod(sizes)
    x = planes.reshape(batch, channels, pixels).swapaxes(1, 2)
    if channels > 1 and x.size and pixels % PAGE_ELEMENTS == 0 and on("staggered_planes_read_densely"):
        # Planes a whole number of pages apart would share cache sets, so each is staged a line later.
        staged = extended(x.swapaxes(1, 2), 2, pixels + LINE_ELEMENTS).reshape(batch, -1)
        x = staged[:, : channels * pixels].reshape(batch, channels, pixels).swapaxes(1, 2)
    if channels == pixels > 1 and on("square_transpose_swaps_twice"):
        # A square is transposed in place, by a loop that covers both triangles.
        x = x.swapaxes(1, 2)
    return x.reshape(batch, *sizes, channels)
