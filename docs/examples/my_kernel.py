"""An INT8 CONV2D with one bug."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view


def conv(case):
    if case.op != "CONV2D" or case.dtypes["input"] != "INT8":
        raise NotImplementedError("only INT8 CONV2D")
    x, w, bias, x_zp, w_zp = (array.astype(np.int32) for array in case.inputs.values())
    top, bottom, left, right = case.attrs["pad"]
    (sy, sx), (dy, dx) = case.attrs["stride"], case.attrs["dilation"]
    padding = 0  # the bug: it should be x_zp
    x = np.pad(x, ((0, 0), (top, bottom), (left, right), (0, 0)), constant_values=padding) - x_zp
    span = ((w.shape[1] - 1) * dy + 1, (w.shape[2] - 1) * dx + 1)
    windows = sliding_window_view(x, span, axis=(1, 2))[:, ::sy, ::sx, :, ::dy, ::dx]
    return np.einsum("nyxcij,mijc->nyxm", windows, w - w_zp) + bias
