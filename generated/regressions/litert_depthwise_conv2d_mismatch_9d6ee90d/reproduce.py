#: litert 2.5.1: output[0, 0, 0, 0] is nan, expected 0 ± 0.000244 (1 of 2 values differ)
#: DEPTHWISE_CONV2D: input FP16 1x3x4x1, weight FP16 3x2x1x1, pad=[0, 0, 0, 0], stride=[2, 2], dilation=[1, 1], local_bound=True, acc_type=FP32
#: kernel height: fails with 3, passes with 2
#: output width: fails with 2, passes with 1
#: kernel width: fails with 2, passes with 1
#: needs these values: it passes with others from 1 to 7
#: also fails as CONV2D FP32 x FP32, CONV2D BF16 x BF16, DEPTHWISE_CONV2D FP32 x FP32 and 3 more
#: wrong before shrinking: 2 of 672 outputs, all in batch 0 (the first) and channel 3 and row 0 to 1 (the first) and column 5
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


def load_litert() -> None:
    import ai_edge_litert.interpreter
    import ai_edge_litert.schema_py_generated  # noqa: F401


def run_litert(model: dict[str, Any], resolver: str, threads: int, if_not_delegated: str) -> Any:
    """`if_not_delegated`, unless empty, is the reason to skip a model that XNNPACK declines."""
    from ai_edge_litert.interpreter import Interpreter, OpResolverType

    content = build_litert_model(**model)
    try:
        interpreter = Interpreter(
            model_content=content, num_threads=threads, experimental_op_resolver_type=OpResolverType[resolver]
        )
        interpreter.allocate_tensors()
        if not if_not_delegated or any(op["op_name"] == "DELEGATE" for op in interpreter._get_ops_details()):
            for index, tensor in enumerate(model["tensors"][:-1]):
                if tensor["data"].size and not tensor.get("constant"):
                    interpreter.set_tensor(index, np.ascontiguousarray(tensor["data"]))
            interpreter.invoke()
            return interpreter.get_tensor(len(model["tensors"]) - 1)
    except RuntimeError as error:
        if if_not_delegated and "== kTfLiteInt16 was not true" in str(error):  # a built-in kernel met FP16
            raise NotImplementedError(if_not_delegated) from None
        if "scale_diff / output_scale <= 0.02" in str(error):
            raise NotImplementedError("a float32 bias scale is too coarse for this output scale") from None
        raise ValueError(error) from None
    raise NotImplementedError(if_not_delegated)


def transposed(y: Any, order: tuple[int, ...]) -> Any:
    return np.transpose(y, order)


def build_litert_model(op: str, options: tuple[str, dict[str, int]], tensors: list[dict[str, Any]]) -> bytes:
    """`tensors` are the operands in order, then the result.

    Each has `data`, and may have `constant` and `quant`, which is (scales, zero points, axis). The result
    has a `shape`, and its data gives only its type.
    """
    import flatbuffers
    from ai_edge_litert import schema_py_generated as schema

    model, graph, node = schema.ModelT(), schema.SubGraphT(), schema.OperatorT()
    model.version, model.buffers, model.subgraphs = 3, [schema.BufferT()], [graph]
    graph.tensors, graph.operators = [], [node]
    for given in tensors:
        data, tensor, buffer = given["data"], schema.TensorT(), schema.BufferT()
        tensor.shape, tensor.buffer = list(given.get("shape", data.shape)), len(model.buffers)
        tensor.type = getattr(schema.TensorType, data.dtype.name.upper())
        if given.get("constant"):
            buffer.data = np.frombuffer(data.tobytes(), np.uint8)
        if "quant" in given:
            tensor.quantization = quant = schema.QuantizationParametersT()
            quant.scale, quant.zeroPoint, quant.quantizedDimension = given["quant"]
        graph.tensors.append(tensor)
        model.buffers.append(buffer)
    node.inputs = list(range(len(tensors) - 1))
    node.outputs = graph.outputs = [len(tensors) - 1]
    graph.inputs = [i for i in node.inputs if not tensors[i].get("constant")]
    node.builtinOptionsType = getattr(schema.BuiltinOptions, options[0])
    node.builtinOptions = getattr(schema, f"{options[0]}T")()
    vars(node.builtinOptions).update(options[1])
    code = schema.OperatorCodeT()
    code.builtinCode = getattr(schema.BuiltinOperator, op)
    code.deprecatedBuiltinCode = min(code.builtinCode, 127)
    model.operatorCodes = [code]

    class AlignedBuilder(flatbuffers.Builder):  # type: ignore[misc]
        # The schema aligns buffers to 16 bytes, which its Python binding forgets.
        def StartVector(self, size: int, count: int, alignment: int) -> Any:
            return super().StartVector(size, count, 16)

    builder = AlignedBuilder()
    builder.Finish(model.Pack(builder), b"TFL3")
    return bytes(builder.Output())


def run():
    load_litert()
    y = run_litert(**{'model': {'op': 'DEPTHWISE_CONV_2D',
                   'options': ('DepthwiseConv2DOptions',
                               {'padding': 1,
                                'strideW': 2,
                                'dilationWFactor': 1,
                                'strideH': 2,
                                'dilationHFactor': 1,
                                'depthMultiplier': 1}),
                   'tensors': [{'data': array([0.0, 0.0, 0.0, 0.0, 0.0, 0.0, float('nan'), 0.0, 0.0, 0.0, 0.0, 0.0], 'float32', (1, 3, 4, 1))},
                               {'data': array([0.0, 0.0, 0.0, 0.0, 0.0, 0.0], 'float32', (1, 3, 2, 1)),
                                'constant': True},
                               {'data': array([0.0], 'float32', (1,)), 'constant': True},
                               {'data': array([], 'float32', (0,)), 'shape': [1, 1, 2, 1]}]},
         'resolver': 'AUTO',
         'threads': 1,
         'if_not_delegated': 'clamps NaN and infinity to the finite range'})
    y = transposed(y, **{'order': (0, 3, 1, 2)})
    y = transposed(y, **{'order': (0, 2, 3, 1)})
    return np.asarray(y)


def main():
    expected = array([0.0, float('nan')], 'float64', (1, 1, 2, 1))
    allowed = array([0.00025177001953125, float('inf')], 'float64', (1, 1, 2, 1))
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
