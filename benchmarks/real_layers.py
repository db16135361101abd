"""The oracle on real layers, beside the faster of onnxruntime and torch, all on one thread.

OPENBLAS_NUM_THREADS=1 python -m benchmarks.real_layers
"""

import os
import timeit
import tracemalloc
from functools import partial

import numpy as np

from genconv.conv import Axis, Conv
from genconv.dtypes import FP32, INT8, INT32, UINT8
from genconv.formats.onnx_graph import build_model
from genconv.kernels.runtimes.lowering import model_arguments
from genconv.lifting import lift
from genconv.operators import OPERATORS, Signature, Types
from genconv.verdict import Truth

# name: groups, input and output channels in a group, axes
LAYERS = {
    "ResNet stem 7x7, 3 to 64": (1, 3, 64, [Axis(224, 7, 2, 1, 3, 3)] * 2),
    "ResNet 3x3, 64 to 64": (1, 64, 64, [Axis(56, 3, 1, 1, 1, 1)] * 2),
    "ResNet 3x3, 512 to 512": (1, 512, 512, [Axis(7, 3, 1, 1, 1, 1)] * 2),
    "ResNet 1x1, 1024 to 256": (1, 1024, 256, [Axis(14)] * 2),
    "MobileNet 1x1, 16 to 96": (1, 16, 96, [Axis(112)] * 2),
    "MobileNet depthwise 3x3, 144": (144, 1, 1, [Axis(56, 3, 1, 1, 1, 1)] * 2),
    "3-D 3x3x3, 32 to 32": (1, 32, 32, [Axis(24, 3, 1, 1, 1, 1)] * 3),
    "transposed 4x4, 128 to 64": (1, 128, 64, [Axis(32, 4, 2, 1, 1, 1, 0, True)] * 2),
}


def conv_of(layer, floats):
    groups, cin, cout, axes = layer
    random = np.random.default_rng(0)
    shapes = (1, groups * cin, *[a.size for a in axes]), (groups * cout, cin, *[a.kernel for a in axes])
    if floats:
        op = OPERATORS["ConvTranspose" if axes[0].transposed else "Conv"]
        x, w = (random.standard_normal(shape, np.float32) for shape in shapes)
        return Conv(Signature(op, Types(FP32, FP32, FP32, FP32)), tuple(axes), groups, x, w)
    x, w = random.integers(0, 256, shapes[0], np.uint8), random.integers(-127, 128, shapes[1], np.int8)
    signature = Signature(OPERATORS["ConvInteger"], Types(UINT8, INT8, INT32, INT32))
    return Conv(signature, tuple(axes), groups, x, w, x_zp=np.array(128))


def onnxruntime_call(case):
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    model = build_model(**model_arguments(case, constant=True)).SerializeToString()
    return partial(onnxruntime.InferenceSession(model, options).run, None, {case.operator.x: case.x})


def torch_call(conv):
    """Integers go in as int32, the narrowest type in which torch returns their exact sums."""
    import torch

    torch.set_num_threads(1)
    case, axis = lift(conv), conv.axes[0]
    x, w = (torch.tensor(a if conv.types.x.is_float else a.astype(np.int32)) for a in (case.x, case.w))
    function = getattr(torch.nn.functional, f"conv{'_transpose' * axis.transposed}{len(conv.axes)}d")
    return partial(function, x - conv.x_offset, w, None, axis.stride, axis.before, groups=conv.groups)


def oracle(case):
    reference = Truth(case).reference
    return reference.output, reference.ideal is not None and reference.bound


def milliseconds(call):
    return 1000 * min(timeit.repeat(call, number=1, repeat=7))


def main():
    print(f"{'':36}{'oracle':>10}{'runtime':>10}{'ratio':>7}{'peak':>9}")
    for floats in (False, True):
        for name, layer in LAYERS.items():
            if floats or not layer[3][0].transposed:  # neither runtime has an integer one
                conv = conv_of(layer, floats)
                case = lift(conv)
                mine = milliseconds(partial(oracle, case))
                best = min(map(milliseconds, (onnxruntime_call(case), torch_call(conv))))
                tracemalloc.start()
                oracle(case)
                peak = tracemalloc.get_traced_memory()[1] / 1e6
                tracemalloc.stop()
                label = f"{conv.types.w} {name}"
                print(f"{label:36}{mine:7.1f} ms{best:7.1f} ms{mine / best:6.1f}x{peak:6.0f} MB")


if __name__ == "__main__":
    main()
