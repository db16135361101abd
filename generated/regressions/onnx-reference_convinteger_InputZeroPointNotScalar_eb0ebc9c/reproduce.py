#: onnx-reference 1.24.0: ran a case that breaks InputZeroPointNotScalar
#: ConvInteger: x UINT8 1x1x1x8, w INT8 1x1x1x1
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


def load_onnx_reference() -> None:
    from onnx.reference.ops import load_op

    load_op("", "Conv")  # the first look-up imports and registers every operator


def run_onnx_reference(model: dict[str, Any], optimised: bool) -> Any:
    import inspect

    from onnx.reference import ReferenceEvaluator

    options: dict[str, Any] = {} if optimised else {"optimized": False}
    if not options.keys() <= inspect.signature(ReferenceEvaluator).parameters.keys():
        raise NotImplementedError("this release has only one Conv")
    feeds = {name: array for name, array in model["inputs"] if array is not None}
    proto = build_model(**model)
    try:
        with np.errstate(all="ignore"):
            (y,) = ReferenceEvaluator(proto, **options).run(None, feeds)
    except Exception as error:
        # Its own error often wraps the one that says what went wrong.
        cause: BaseException = error
        while cause.__cause__:
            cause = cause.__cause__
        if "is not implemented yet" in str(cause) and model["inputs"][0][1].ndim > 5:
            raise NotImplementedError("has no loops for more than three spatial axes") from None
        raise ValueError(f"{type(cause).__name__}: {cause}") from None
    return y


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


def run():
    load_onnx_reference()
    y = run_onnx_reference(**{'model': {'op': 'ConvInteger',
                   'inputs': [('x', array([1, 1, 1, 1, 1, 1, 1, 1], 'uint8', (1, 1, 1, 8))),
                              ('w', array([1], 'int8', (1, 1, 1, 1))),
                              ('x_zero_point', array([0, 0, 0, 0, 0, 0, 0, 0], 'uint8', (8,))),
                              ('w_zero_point', None)],
                   'attrs': {},
                   'output': ('y', np.dtype('int32'), [None, None, None, None]),
                   'constants': ()},
         'optimised': True})
    return np.asarray(y)


def main():
    try:
        output = run()
    except ValueError as error:
        print("the invalid case is refused:", error)
    else:
        sys.exit(f"the invalid case was accepted, with an output of shape {output.shape}")


if __name__ == "__main__":
    if not ENVIRONMENT.items() <= os.environ.items():
        os.execve(sys.executable, sys.orig_argv, os.environ | ENVIRONMENT)
    main()
