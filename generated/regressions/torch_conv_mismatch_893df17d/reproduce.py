#: torch 2.13.0+cpu: Y[0, 0, 0] is nan, expected 0 ± 2.35e-38 (1 of 2 values differ)
#: Conv: X BF16 1x1x2, W BF16 1x1x1, pads=[1, 0], strides=[2]
#: output width: fails with 2, passes with 1
#: pad before width: fails with 1, passes with 0
#: stride in width: fails with 2, passes with 1
#: needs these values: it passes with others from 1 to 7
#: passes on path no-onednn
#: passes as CONV2D FP32 x FP32, CONV2D FP16 x FP16, CONV2D BF16 x BF16 and 11 more
#: wrong before shrinking: 11 of 1024 outputs, all in row 6 and column 1 to 2
#:
#: Found by genconv, which this script does not need. It exits with 0 once the fault is fixed.

import base64
import os
import sys
import zlib
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import ml_dtypes  # gives numpy the names of BF16 and FP8
import numpy as np

# These must be set before the process starts.
ENVIRONMENT = {'OMP_NUM_THREADS': '1',
 'OPENBLAS_NUM_THREADS': '1',
 'MKL_NUM_THREADS': '1',
 'MALLOC_PERTURB_': '165',
 'PYTHONDONTWRITEBYTECODE': '1',
 'ORT_DISABLE_TELEMETRY': '1',
 'PYTHONWARNINGS': 'ignore'}


def array(values, dtype, shape):
    return np.array(values).astype(dtype).reshape(shape)


def inflate(text):
    return zlib.decompress(base64.b85decode(text))


def unpack(text, dtype, shape):
    return np.frombuffer(inflate(text), dtype).reshape(shape).copy()


def load_torch() -> None:
    import torch  # noqa: F401


def run_torch(
    x: Any,
    w: Any,
    bias: Any,
    op: str,
    options: dict[str, Any],
    channels_last: bool,
    onednn: bool,
    threads: int,
) -> Any:
    import torch

    torch.set_num_threads(threads)
    torch.backends.mkldnn.enabled = onednn
    x, w, bias = (None if array is None else torch_tensor(array) for array in (x, w, bias))
    if channels_last:
        layout = torch.channels_last if x.ndim == 4 else torch.channels_last_3d
        x, w = x.to(memory_format=layout), w.to(memory_format=layout)
    try:
        y = getattr(torch.nn.functional, op)(x, w, bias, **options)
    except (RuntimeError, IndexError) as error:  # a NotImplementedError is a RuntimeError too
        raise ValueError(error) from None
    return (y.float() if y.dtype == torch.bfloat16 else y).numpy()


def torch_tensor(array: Any) -> Any:
    import torch

    array = np.array(array, order="C")  # a copy: torch wants to own writable memory
    if array.dtype.name == "bfloat16":
        return torch.from_numpy(array.view(np.int16)).view(torch.bfloat16)
    return torch.from_numpy(array)


def run():
    load_torch()
    y = run_torch(**{'x': array([0.0, float('-inf'), 0.0], 'bfloat16', (1, 1, 3)),
         'w': array([0.0], 'bfloat16', (1, 1, 1)),
         'op': 'conv1d',
         'options': {'padding': [0], 'stride': [2], 'dilation': [1], 'groups': 1},
         'threads': 1,
         'bias': None,
         'channels_last': False,
         'onednn': True})
    return np.asarray(y)


def main():
    expected = array([0.0, 0.0], 'float64', (1, 1, 2))
    allowed = array([2.424457098570968e-38, 2.424457098570968e-38], 'float64', (1, 1, 2))
    actual = run().astype(float)
    if actual.shape != expected.shape:
        sys.exit(f"the output has shape {actual.shape}, expected {expected.shape}")
    with np.errstate(invalid="ignore"):
        right = (actual == expected) | (abs(actual - expected) <= allowed) | np.isinf(allowed)
    wrong = np.argwhere(~np.where(np.isnan(expected), np.isnan(actual), right))
    if len(wrong):
        at = tuple(wrong[0].tolist())
        sys.exit(f"output{list(at)} is {actual[at]:.15g}, expected {expected[at]:.15g} ({len(wrong)} differ)")
    print("the output is right")


if __name__ == "__main__":
    if not ENVIRONMENT.items() <= os.environ.items():
        os.execve(sys.executable, sys.orig_argv, os.environ | ENVIRONMENT)
    main()
