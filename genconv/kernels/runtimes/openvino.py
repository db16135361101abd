"""OpenVINO on the CPU, through its ONNX front end."""

from functools import cache
from typing import Any

import numpy as np

from genconv.case import Case
from genconv.formats.onnx_graph import build_model
from genconv.kernels.adapter import Adapter, Setting, Step
from genconv.kernels.runtimes.lowering import as_onnx, model_arguments
from genconv.translate import with_scalars


def load_openvino() -> None:
    import sys

    # Importing the package loads its model converter, which sends telemetry. This makes that one import fail.
    sys.modules["openvino.tools.ovc"] = None  # type: ignore[assignment]
    import onnx  # noqa: F401
    import openvino  # noqa: F401


@cache
def openvino_core() -> Any:
    """Made on first use and not in `load`, since its threads would not survive a fork."""
    import openvino

    return openvino.Core()


def openvino_tensor(array: Any) -> Any:
    import openvino as ov

    copy = np.array(array, order="C")  # it takes no read-only array
    if array.dtype.name == "bfloat16":
        return ov.Tensor(copy.view(np.uint16), ov.Shape(array.shape), ov.Type.bf16)
    return ov.Tensor(copy)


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


def _plan(case: Case, setting: Setting) -> list[Step]:
    case, finish = as_onnx(case)
    model = model_arguments(with_scalars(case), constant=setting.path == "constant")
    return [Step(run_openvino, {"model": model, "threads": setting.threads}), *finish]


ADAPTER = Adapter(
    _plan,
    supports="ONNX with up to three spatial axes; valid TOSA of every type",
    distribution="openvino",
    paths=("constant", "runtime"),  # of the weights; only constants reach the int8 kernels
    load=load_openvino,
    threaded=True,
    capped=True,
)
