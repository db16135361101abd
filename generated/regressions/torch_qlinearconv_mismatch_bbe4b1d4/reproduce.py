#: torch 2.13.0+cpu: y[0, 0, 0, 1] is 255, expected 0 (12 of 40 values differ)
#: QLinearConv: x UINT8 1x20x1x2, w UINT8 20x4x3x3, group=5, pads=[1, 1, 1, 1]
#: flaky: it does not fail every time in a fresh process
#: wrong before shrinking: 128 of 1584 outputs, all in channel 0 to 7 (the first) and column 1 to 8 (the last)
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


def run_torch_quantised(
    x: Any,
    w: Any,
    bias: Any,
    op: str,
    options: dict[str, Any],
    quant: dict[str, Any],
    engine: str,
    threads: int,
) -> Any:
    """`quant` holds the scale and zero point of x, w and y. An empty `engine` is torch's default."""
    import torch

    backend, usual = torch.backends.quantized, torch.backends.quantized.engine
    if engine and engine not in backend.supported_engines:
        raise NotImplementedError("this build of torch lacks the engine")
    torch.set_num_threads(threads)
    torch.backends.mkldnn.enabled = True
    x, w, bias = (None if array is None else torch_tensor(array) for array in (x, w, bias))
    geometry = [options[name] for name in ("stride", "padding", "dilation", "groups")]
    backend.engine = engine or usual
    try:
        x = torch._make_per_tensor_quantized_tensor(x, *quant["x"])
        if np.ndim(quant["w"][0]):
            w = torch._make_per_channel_quantized_tensor(w, *map(torch_tensor, quant["w"]), 0)
        else:
            w = torch._make_per_tensor_quantized_tensor(w, *quant["w"])
        packed = getattr(torch.ops.quantized, f"{op}_prepack")(w, bias, *geometry)
        return getattr(torch.ops.quantized, op)(x, packed, *quant["y"]).int_repr().numpy()
    except (RuntimeError, IndexError) as error:
        raise ValueError(error) from None
    finally:
        backend.engine = usual


def torch_tensor(array: Any) -> Any:
    import torch

    array = np.array(array, order="C")  # a copy: torch wants to own writable memory
    if array.dtype.name == "bfloat16":
        return torch.from_numpy(array.view(np.int16)).view(torch.bfloat16)
    return torch.from_numpy(array)


def run():
    load_torch()
    y = run_torch_quantised(**{'x': array([0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0], 'uint8', (1, 20, 1, 2)),
         'w': unpack('c-m`d7zOkIO`}0T7XSbkRcI0', 'int8', (20, 4, 3, 3)),
         'op': 'conv2d',
         'options': {'padding': [1, 1], 'stride': [1, 1], 'dilation': [1, 1], 'groups': 5},
         'threads': 1,
         'bias': None,
         'quant': {'x': (1.0, 0), 'w': (1.0, -128), 'y': (1.0, 0)},
         'engine': ''})
    return np.asarray(y)


def main():
    expected = array([0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0], 'float64', (1, 20, 1, 2))
    allowed = array([0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0], 'int64', (1, 20, 1, 2))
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
