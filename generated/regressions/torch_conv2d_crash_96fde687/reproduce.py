#: torch 2.13.0+cpu: killed by SIGSEGV
#: CONV2D: input FP32 1x20482x1x1, weight FP32 1x2x1x1, pad=[0, 0, 0, 0], stride=[5, 1], dilation=[1, 1], acc_type=FP32
#: output height: fails with 4097, passes with 4096
#: kernel height: fails with 2, passes with 1
#: stride in height: fails with 5, passes with 4
#: passes on path default, no-onednn
#: also fails as CONV2D BF16 x BF16, CONV3D FP32 x FP32, CONV3D BF16 x BF16 and 3 more
#: passes as CONV2D FP16 x FP16, CONV2D FP8E4M3 x FP8E4M3, CONV2D FP8E5M2 x FP8E5M2 and 8 more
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


def transposed(y: Any, order: tuple[int, ...]) -> Any:
    return np.transpose(y, order)


def torch_tensor(array: Any) -> Any:
    import torch

    array = np.array(array, order="C")  # a copy: torch wants to own writable memory
    if array.dtype.name == "bfloat16":
        return torch.from_numpy(array.view(np.int16)).view(torch.bfloat16)
    return torch.from_numpy(array)


def run():
    load_torch()
    y = run_torch(**{'x': unpack('c-rm3F#!Mo0K%a4Pi+kkpa1{>00000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000crrj2009', 'float32', (1, 1, 20482, 1)),
         'w': array([0.0, 0.0], 'float32', (1, 1, 2, 1)),
         'op': 'conv2d',
         'options': {'padding': [0, 0], 'stride': [5, 1], 'dilation': [1, 1], 'groups': 1},
         'threads': 1,
         'bias': array([0.0], 'float32', (1,)),
         'channels_last': True,
         'onednn': True,
         'nnpack': False})
    y = transposed(y, **{'order': (0, 2, 3, 1)})
    return np.asarray(y)


def main():
    expected = unpack('c-rm3F#!Mo0K%a4Pwiz3pa1{>00000000000000000000000000000000000fE$1a009', 'float64', (1, 4097, 1, 1))
    allowed = unpack('c-rm7F#!Mo3<4ly8E?^D5O_%5wXtp6wr$(CZQHhO+qP}nwr$(CZQHhO+qP}nwr$(CZQHhO+qP}nwr$(CZQHhO+Z{^@0nz', 'float64', (1, 4097, 1, 1))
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
