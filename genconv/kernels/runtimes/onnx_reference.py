"""The ONNX package's own evaluator, `onnx.reference`."""

from math import prod
from typing import Any

import numpy as np

from genconv.case import Case
from genconv.formats.onnx_graph import build_model
from genconv.kernels.adapter import OTHER_PATH, Adapter, Setting, Step
from genconv.kernels.runtimes.lowering import as_onnx, model_arguments
from genconv.lowering import axes_of
from genconv.translate import with_scalars

# A turn of its Python loops takes a few microseconds. Past this many, a slow answer could pass for a hang.
_MOST_TURNS = 200_000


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


def _turns(case: Case, optimised: bool) -> int:
    """About how often its innermost Python loop runs, or as much work. Invalid cases have an answer too."""
    x, w, y = case.x.shape, case.w.shape, case.output_shape
    if case.operator.transposed:
        return prod(x[:1] + x[2:]) * prod(w[1:]) * case.attrs.get("group", 1)
    window = prod(axis.span for axis in axes_of(case))  # it fills the gaps of a dilated kernel with zeros
    if case.op == "Conv" and optimised:
        return prod(y[:1] + y[2:]) * prod(x[1:2]) * window // 100  # the elements of its im2col matrices
    return prod(y) * prod(w[1:2]) * (1 + window // 2000)


def _plan(case: Case, setting: Setting) -> list[Step]:
    case, finish = as_onnx(case)
    optimised = setting.path == "optimised"
    if not optimised and case.op != "Conv":  # only Conv has two implementations
        raise NotImplementedError(OTHER_PATH)
    if _turns(case, optimised) > _MOST_TURNS:
        raise NotImplementedError("too large for its Python loops")
    arguments = {"model": model_arguments(with_scalars(case), constant=False), "optimised": optimised}
    return [Step(run_onnx_reference, arguments), *finish]


ADAPTER = Adapter(
    _plan,
    supports="ONNX and valid TOSA of every type, in small sizes",
    distribution="onnx",
    paths=("optimised", "naive"),
    load=load_onnx_reference,
)
