"""Into the channels-last form and back, whichever specification a case follows."""

import numpy as np

from .case import ONNX_OPS, TOSA_OPS, Array, Case
from .onnx_lowering import lower_onnx
from .problem import Problem
from .switchboard import Switchboard
from .tosa_lowering import lower_tosa


def lower(case: Case, on: Switchboard) -> Problem:
    if case.op in TOSA_OPS:
        return lower_tosa(case, on)
    if case.op in ONNX_OPS:
        return lower_onnx(case, on)
    raise NotImplementedError(case.op)


def in_layout_of(case: Case, channels_last: Array) -> Array:
    return np.ascontiguousarray(channels_last if case.op in TOSA_OPS else np.moveaxis(channels_last, -1, 1))
