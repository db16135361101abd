"""ONNX Runtime on the CPU."""

from typing import Any

from genconv.case import Case
from genconv.formats.onnx_graph import build_model
from genconv.kernels.adapter import Adapter, Setting, Step
from genconv.kernels.runtimes.lowering import as_onnx, model_arguments

# path -> (weights are constants, the graph is optimised). Each reaches other kernels.
_PATHS = {"constant": (True, True), "runtime": (False, True), "unoptimised": (True, False)}


def load_onnxruntime() -> None:
    import os

    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # the API call would come after the start-up event
    import onnx  # noqa: F401
    import onnxruntime

    onnxruntime.set_default_logger_severity(4)


def run_onnxruntime(model: dict[str, Any], optimise: bool, threads: int) -> Any:
    import onnxruntime as ort

    options = ort.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = threads, 4
    if not optimise:
        options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
    feeds = {
        name: array for name, array in model["inputs"] if array is not None and name not in model["constants"]
    }
    serialised = build_model(**model).SerializeToString()
    try:
        session = ort.InferenceSession(
            serialised, options, providers=["CPUExecutionProvider"], enable_fallback=False
        )
        return session.run(None, feeds)[0]
    except Exception as error:
        for sign, limit in (
            ("NOT_IMPLEMENTED : Could not find an implementation", "has no kernel for these types"),
            ("Dilation not supported for AutoPadType", "does not take SAME with dilation"),
            (
                "Non per-tensor quantization is not supported",
                "takes no per-channel zero point in ConvInteger",
            ),
        ):
            if sign in str(error):
                raise NotImplementedError(limit) from None
        raise ValueError(error) from None


def _plan(case: Case, setting: Setting) -> list[Step]:
    case, finish = as_onnx(case)
    constant, optimise = _PATHS[setting.path]
    arguments = {"model": model_arguments(case, constant), "optimise": optimise, "threads": setting.threads}
    return [Step(run_onnxruntime, arguments), *finish]


ADAPTER = Adapter(
    _plan,
    supports="ONNX but BF16 and five QLinearConv type mixes; valid TOSA of every type",
    distribution="onnxruntime",
    paths=tuple(_PATHS),
    load=load_onnxruntime,
    threaded=True,
)
