#: my_kernel.py:conv sha256:943f31d1454d: output[0, 0, 1, 0] is -1, expected 0 (1 of 2 values differ)
#: CONV2D: input INT8 1x1x1x1, weight INT8 1x1x1x1, pad=[0, 0, 0, 1], stride=[1, 1], dilation=[1, 1], acc_type=INT32
#: the output is exactly what comes of padding with 0 instead of the zero point
#: output width: fails with 2, passes with 1
#: pad after width: fails with 1, passes with 0
#: needs a non-zero input zero point
#: also fails as CONV2D INT8 x INT4
#: wrong before shrinking: 896 of 2688 outputs, all in the border, where a window meets the padding and column 4 to 5 (the last)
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
 'ORT_DISABLE_TELEMETRY': '1'}


def array(values, dtype, shape):
    return np.array(values).astype(dtype).reshape(shape)


def inflate(text):
    return zlib.decompress(base64.b85decode(text))


def unpack(text, dtype, shape):
    return np.frombuffer(inflate(text), dtype).reshape(shape).copy()


def call_function(target: str, case: Any) -> Any:
    return load_function(target)(case)


@cache
def load_function(target: str) -> Any:
    """The function that `module:name` or `file.py:name` refers to."""
    import importlib.util
    import operator
    import os
    import sys

    where, _, name = target.rpartition(":")
    sys.path.insert(0, os.getcwd())
    if not where.endswith(".py"):
        return operator.attrgetter(name)(importlib.import_module(where))
    sys.path.insert(0, os.path.dirname(os.path.abspath(where)))
    spec = importlib.util.spec_from_file_location(os.path.basename(where)[:-3], where)
    assert spec and spec.loader
    module = importlib.util.module_from_spec(spec)
    sys.modules.setdefault(spec.name, module)
    spec.loader.exec_module(module)
    return operator.attrgetter(name)(module)


def run():
    y = call_function(**{'target': 'my_kernel.py:conv',
         'case': SimpleNamespace(**{'name': 'my_kernel-conv_conv2d_mismatch_7c8f6fc1',
         'op': 'CONV2D',
         'inputs': {'input': array([0], 'int8', (1, 1, 1, 1)),
                    'weight': array([1], 'int8', (1, 1, 1, 1)),
                    'bias': array([0], 'int32', (1,)),
                    'input_zp': array([1], 'int8', (1,)),
                    'weight_zp': array([0], 'int8', (1,))},
         'attrs': {'pad': (0, 0, 0, 1),
                   'stride': (1, 1),
                   'dilation': (1, 1),
                   'local_bound': False,
                   'acc_type': 'INT32'},
         'dtypes': {'input': 'INT8',
                    'weight': 'INT8',
                    'bias': 'INT32',
                    'input_zp': 'INT8',
                    'weight_zp': 'INT8',
                    'output': 'INT32'},
         'output_shape': (1, 1, 2, 1),
         'version': '1.0'})})
    return np.asarray(y)


def main():
    kernel = 'my_kernel.py'
    folders = (Path.cwd(), *Path(__file__).resolve().parents)
    os.chdir(next((folder for folder in folders if (folder / kernel).exists()), Path.cwd()))
    expected = array([-1.0, 0.0], 'float64', (1, 1, 2, 1))
    allowed = array([0.0], 'float64', ())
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
