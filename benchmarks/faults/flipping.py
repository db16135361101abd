"""Running a transposed convolution as a forward one."""

from dataclasses import replace
from math import prod

import numpy as np

from .case import Array
from .problem import Problem
from .switchboard import Switchboard


def as_forward(p: Problem, on: Switchboard) -> Problem | None:
    """At stride 1 the problem is a forward one with the kernel flipped."""
    # The forward form multiplies padding in, which would turn an infinite weight into NaN.
    if set(p.strides) != {1} or not np.isfinite(p.w).all():
        return None
    pads = [axis.span - 1 - axis.before for axis in p.axes]
    if min(pads) < 0 and not on("flipped_pad_clamped_at_zero"):
        return None
    if not p.undilated and on("flipped_pad_from_undilated_kernel"):
        pads = [axis.kernel - 1 - axis.before for axis in p.axes]
    axes = tuple(replace(axis, before=max(pad, 0)) for axis, pad in zip(p.axes, pads, strict=True))
    return replace(p, w=_flipped_weights(p, on), axes=axes, transposed=False)


def _flipped_weights(p: Problem, on: Switchboard) -> Array:
    w = np.flip(p.w, tuple(range(2, p.w.ndim - 1)))
    if (
        p.w_type == "INT4"
        and w.shape[-1] == 1
        and prod(p.kernel) % 2 == 0
        and on("int4_flip_moves_whole_bytes")
    ):
        return w.reshape(-1, 2)[:, ::-1].reshape(w.shape)
    return w
