"""Which taps of a transposed convolution reach the outputs at each offset within a stride."""

from math import gcd

import numpy as np

from .case import Array
from .problem import Axis, Problem
from .switchboard import Switchboard


def taps_visited(axis: Axis, p: Problem, on: Switchboard) -> Array:
    taps = np.arange(axis.kernel)
    period = axis.stride // gcd(axis.stride, axis.dilation)
    if period < min(axis.stride, axis.kernel) and on("phase_taps_assume_coprime_dilation"):
        # A phase's taps are taken to be a stride apart, but a common factor brings them closer.
        return taps % axis.stride < period
    upsampling = p.strides == (2, 2) and p.undilated and p.groups == 1 and min(p.kernel) > 2
    if upsampling and axis.kernel % 2 and on("subkernel_size_rounded_down"):
        # Doubling runs as four small convolutions, of which an odd kernel makes some longer than others.
        return taps < axis.kernel - 1
    return np.ones(axis.kernel, bool)
