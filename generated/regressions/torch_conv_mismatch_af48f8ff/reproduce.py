#: torch 2.13.0+cpu: Y[0, 0, 0, 0, 0] is 1.53403862307308e+16, expected 0 ± 2.35e-38 (1 of 1 values differ)
#: Conv: X BF16 1x1x1x2x3, W BF16 1x1x3x2x3, pads=[1, 0, 0, 1, 0, 0]
#: pad before depth: fails with 1, passes with 0
#: pad after depth: fails with 1, passes with 0
#: kernel depth: fails with 3, passes with 2
#: kernel height: fails with 2, passes with 1
#: kernel width: fails with 3, passes with 2
#: passes on path default, no-onednn
#: passes as CONV3D FP32 x FP32, CONV3D FP16 x FP16, CONV3D BF16 x BF16 and 4 more
#: wrong before shrinking: 125 of 396 outputs, scattered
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
    nnpack: bool,
    threads: int,
) -> Any:
    import torch

    torch.set_num_threads(threads)
    torch.backends.mkldnn.enabled = onednn
    torch.backends.nnpack.set_flags(nnpack)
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
    y = run_torch(**{'x': array([0.0, 0.0, 0.0, 0.0, 0.0, 1.0], 'bfloat16', (1, 1, 1, 2, 3)),
         'w': array([0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0], 'bfloat16', (1, 1, 3, 2, 3)),
         'op': 'conv3d',
         'options': {'padding': [1, 0, 0], 'stride': [1, 1, 1], 'dilation': [1, 1, 1], 'groups': 1},
         'threads': 1,
         'bias': None,
         'channels_last': True,
         'onednn': True,
         'nnpack': True})
    return np.asarray(y)


def main():
    expected = array([0.0], 'float64', (1, 1, 1, 1, 1))
    allowed = array([2.424457098570968e-38], 'float64', (1, 1, 1, 1, 1))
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
