#: openvino 2026.5.1: Y[0, 0, 0] is nan, expected 0 ± 2.35e-38 (1 of 2 values differ)
#: Conv: X BF16 1x1x2, W BF16 1x1x1
#: output width: fails with 2, passes with 1
#: needs these values: it passes with others from 1 to 7
#: also fails on path runtime
#: passes as CONV2D FP32 x FP32, CONV2D FP16 x FP16, CONV2D BF16 x BF16 and 18 more
#: wrong before shrinking: 64 of 1088 outputs, all in channel 4 to 7 and column 5 to 8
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
 'ORT_DISABLE_TELEMETRY': '1'}


def array(values, dtype, shape):
    return np.array(values).astype(dtype).reshape(shape)


def inflate(text):
    return zlib.decompress(base64.b85decode(text))


def unpack(text, dtype, shape):
    return np.frombuffer(inflate(text), dtype).reshape(shape).copy()


def load_openvino() -> None:
    import sys

    # Importing the package loads its model converter, which sends telemetry. This makes that one import fail.
    sys.modules["openvino.tools.ovc"] = None  # type: ignore[assignment]
    import onnx  # noqa: F401
    import openvino  # noqa: F401


def run_openvino(model: dict[str, Any], threads: int) -> Any:
    import re

    import openvino as ov

    core = openvino_core()
    # Left alone, it would compute an FP32 model in 16 bits on CPUs that can. A BF16 model reaches the BF16
    # kernels under this hint too.
    config = {"INFERENCE_PRECISION_HINT": "f32", "INFERENCE_NUM_THREADS": threads}
    feeds = {
        name: openvino_tensor(array)
        for name, array in model["inputs"]
        if array is not None and name not in model["constants"]
    }
    serialised = build_model(**model).SerializeToString()
    try:
        request = core.compile_model(core.read_model(serialised), "CPU", config).create_infer_request()
        request.infer(feeds, share_outputs=True)
        y = request.get_output_tensor()
    except Exception as error:
        if "Expected a 3D, 4D or 5D tensor" in str(error) and model["inputs"][0][1].ndim > 5:
            raise NotImplementedError("takes at most three spatial axes") from None
        # Its chain of source locations would crowd out the cause, and its node numbers differ on each run.
        cause = re.split(r"(?:from|failed at) src/\S+", str(error))[-1].partition("Summary:")[0]
        raise ValueError(re.sub(r"_\d+\b", "", cause).strip() or error) from None
    if y.element_type == ov.Type.bf16:  # whose bits arrive labelled float16
        return (y.data.view(np.uint16).astype(np.uint32) << 16).view(np.float32)
    return y.data.copy()


@cache
def openvino_core() -> Any:
    """Made on first use and not in `load`, since its threads would not survive a fork."""
    import openvino

    return openvino.Core()


def build_model(
    op: str,
    inputs: list[tuple[str, Any]],
    attrs: dict[str, Any],
    output: tuple[str, Any, list[int | None]],
    constants: tuple[str, ...] = (),
) -> Any:
    """`inputs` are (name, array) in the operator's order, with None for an omitted one.

    `output` is (name, numpy dtype, dimensions). The inputs named in `constants` become initializers.
    """
    from onnx import helper, numpy_helper

    names = [name if array is not None else "" for name, array in inputs]
    while not names[-1]:
        names.pop()
    node = helper.make_node(op, names, [output[0]])
    for key, value in attrs.items():
        if isinstance(value, tuple | list):
            node.attribute.add(name=key, type="INTS", ints=value)
        else:
            node.attribute.append(helper.make_attribute(key, value))
    present = [(name, array) for name, array in inputs if array is not None]
    declared = [(name, array.dtype, array.shape) for name, array in present if name not in constants]
    *variables, result = (
        helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(dtype), shape)
        for name, dtype, shape in (*declared, output)
    )
    initializers = [numpy_helper.from_array(array, name) for name, array in present if name in constants]
    graph = helper.make_graph([node], "conv", variables, [result], initializers)
    # The oldest versions that do, so that old runtimes load the model. bfloat16 came with opset 22.
    ir_version, opset = (
        (10, 22) if any(array.dtype.name == "bfloat16" for _, array in present[:2]) else (8, 17)
    )
    return helper.make_model(graph, ir_version=ir_version, opset_imports=[helper.make_opsetid("", opset)])


def openvino_tensor(array: Any) -> Any:
    import openvino as ov

    copy = np.array(array, order="C")  # it takes no read-only array
    if array.dtype.name == "bfloat16":
        return ov.Tensor(copy.view(np.uint16), ov.Shape(array.shape), ov.Type.bf16)
    return ov.Tensor(copy)


def run():
    load_openvino()
    y = run_openvino(**{'model': {'op': 'Conv',
                   'inputs': [('X', array([0.0, float('-inf')], 'bfloat16', (1, 1, 2))),
                              ('W', array([0.0], 'bfloat16', (1, 1, 1))), ('B', None)],
                   'attrs': {},
                   'output': ('Y', np.dtype('bfloat16'), [None, None, None]),
                   'constants': ('W', 'B')},
         'threads': 1})
    return np.asarray(y)


def main():
    expected = array([0.0, float('nan')], 'float64', (1, 1, 2))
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
