#: torch 2.13.0+cpu: y[0, 2, 0, 0, 0] is 127, expected 0 (4 of 6 values differ)
#: QLinearConv: x INT8 1x3x1x1x3, w INT8 6x1x3x1x3, group=3, pads=[1, 0, 0, 1, 0, 0]
#: groups: fails with 3, passes with 2
#: output channels: fails with 2, passes with 1
#: pad before depth: fails with 1, passes with 0
#: pad after depth: fails with 1, passes with 0
#: kernel depth: fails with 3, passes with 2
#: needs all 3 spatial axes
#: kernel width: fails with 3, passes with 2
#: also fails on path onednn
#: passes on path fbgemm, qnnpack
#: passes as ConvInteger UINT8 x UINT8, ConvInteger UINT8 x INT8, ConvInteger INT8 x UINT8 and 7 more
#: wrong before shrinking: 924 of 2376 outputs, all in row 1 to 5 (the last)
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


def with_bias(y: Any, bias: Any) -> Any:
    return y.astype(np.int64) + bias


def torch_tensor(array: Any) -> Any:
    import torch

    array = np.array(array, order="C")  # a copy: torch wants to own writable memory
    if array.dtype.name == "bfloat16":
        return torch.from_numpy(array.view(np.int16)).view(torch.bfloat16)
    return torch.from_numpy(array)


def run():
    load_torch()
    y = run_torch_quantised(**{'x': array([128, 128, 128, 128, 128, 128, 128, 128, 128], 'uint8', (1, 3, 1, 1, 3)),
         'w': array([0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0], 'int8', (6, 1, 3, 1, 3)),
         'op': 'conv3d',
         'options': {'padding': [1, 0, 0], 'stride': [1, 1, 1], 'dilation': [1, 1, 1], 'groups': 3},
         'threads': 1,
         'bias': None,
         'quant': {'x': (1.0, 128), 'w': (1.0, 0), 'y': (1.0, 128)},
         'engine': ''})
    y = with_bias(y, **{'bias': -128})
    return np.asarray(y)


def main():
    expected = array([0.0, 0.0, 0.0, 0.0, 0.0, 0.0], 'float64', (1, 6, 1, 1, 1))
    allowed = array([0, 0, 0, 0, 0, 0], 'int64', (1, 6, 1, 1, 1))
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
