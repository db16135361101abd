"""IREE on the CPU, through MLIR's TOSA dialect."""

import re
from collections.abc import Sequence
from functools import cache
from subprocess import TimeoutExpired
from typing import Any

import numpy as np

from genconv.case import Case
from genconv.dtypes import DTYPES, INT4, Array, DType
from genconv.formats import mlir, tensors
from genconv.formats.rendering import Templates
from genconv.kernels.adapter import OTHER_PATH, Adapter, Setting, Step
from genconv.kernels.runtimes.lowering import as_tosa
from genconv.rules import broken_rules

# path -> the operands that are arguments. The compiler itself lays out and sums constant weights.
_PATHS = {"constant": ("input",), "runtime": ("input", "weight", "bias")}
_ELEMENTS = {"INT48": "INT_64", "BF16": "BFLOAT_16", "FP8E4M3": "FLOAT_8_E4M3_FN", "FP8E5M2": "FLOAT_8_E5M2"}
_OFTEN_REFUSED = ("INT4", "FP8E4M3", "FP8E5M2")  # and late, when the rest of a module has been compiled
_BATCH = 25  # functions to a module; more save little, and each failure has the module compiled again
_BATCH_SECONDS = 60


def load_iree() -> None:
    import iree.compiler
    import iree.runtime  # noqa: F401


@cache
def compiled_ahead() -> dict[str, tuple[bytes, str]]:
    """For a function's source, a module that holds it and its name there."""
    return {}


def compile_iree(source: str, seconds: float | None = None) -> bytes:
    import re
    import signal
    import subprocess

    from iree.compiler.tools.binaries import find_tool

    command = [
        find_tool("iree-compile"),
        "-",
        "--iree-input-type=tosa",
        "--iree-hal-target-device=local",
        "--iree-hal-local-target-device-backends=llvm-cpu",
        "--iree-llvmcpu-target-cpu=host",
        "--mlir-disable-threading",  # each worker has one core
        "--mlir-print-op-on-diagnostic=false",
    ]
    done = subprocess.run(command, input=source.encode(), capture_output=True, timeout=seconds)
    if not done.returncode:
        return done.stdout
    log = done.stderr.decode(errors="replace")
    if done.returncode < 0:
        # Without the request for a bug report and the addresses, equal crashes have equal messages.
        words = " ".join(re.findall(r"(?:Assertion|LLVM ERROR|UNREACHABLE).*", log))
        raise RuntimeError(f"iree-compile was killed by {signal.Signals(-done.returncode).name} {words}")
    for sign, limit in (
        (r"failed to legalize operation 'arith.extf'.*f8E", "cannot widen FP8 to FP16 on the CPU"),
        ("does not have integral number of total bytes", "takes no INT4 tensor that ends within a byte"),
    ):
        if re.search(sign, log):
            raise NotImplementedError(limit)
    raise ValueError("\n".join(line for line in log.splitlines() if "error: " in line) or log)


def run_iree(source: str, operands: list[tuple[Any, tuple[int, ...], str]], dtype: Any, alone: bool) -> Any:
    """Each operand is its bytes, shape and element type. `alone` keeps the function out of shared modules."""
    import iree.runtime as rt

    # An entry serves once, so a failure that is run again is confirmed on a module of its own.
    ahead = compiled_ahead()
    binary, name = ahead.pop(source) if source in ahead else (compile_iree(source), "main")
    instance, device = rt.VmInstance(), rt.get_device("local-sync")
    arguments, results = rt.VmVariantList(len(operands)), rt.VmVariantList(1)
    for data, shape, element in operands:
        buffer = device.allocator.allocate_buffer_copy(
            rt.MemoryType.DEVICE_LOCAL, rt.BufferUsage.DEFAULT, device, data
        )
        arguments.push_ref(rt.HalBufferView(buffer, shape, getattr(rt.HalElementType, element)))
    try:
        module = rt.VmModule.copy_buffer(instance, binary)
        context = rt.VmContext(instance, [rt.create_hal_module(instance, device), module])
        context.invoke(module.lookup_function(name), arguments, results)
    except Exception as error:  # its class follows the status code, and one of those would read as a skip
        raise ValueError(error) from None
    result = results.get_as_object(0, rt.HalBufferView)
    y = result.map().asarray(result.shape, np.dtype(f"u{dtype.itemsize}")).view(dtype).copy()
    return y << 16 >> 16 if dtype == np.int64 else y  # nothing is promised of the bits above an INT48


def _operand(values: Array, dtype: DType) -> tuple[Array, tuple[int, ...], str]:
    data = tensors.pack(values, dtype, modern=True) if dtype is INT4 else values.tobytes()
    element = _ELEMENTS.get(dtype.name, f"{'FLOAT' if dtype.is_float else 'INT'}_{dtype.bits}")
    return np.frombuffer(data, np.uint8), values.shape, element


def _plan(case: Case, setting: Setting) -> list[Step]:
    case, finish = as_tosa(case)
    invalid, variables = bool(broken_rules(case)), _PATHS[setting.path]
    if invalid and setting.path != "constant":  # both paths pass the same verifier
        raise NotImplementedError(OTHER_PATH)
    arguments = {
        "source": mlir.function(case, Templates(), variables=variables),
        "operands": [_operand(case.inputs[name], DTYPES[case.dtypes[name]]) for name in variables],
        "dtype": DTYPES[case.dtypes["output"]].numpy,
        "alone": invalid or case.dtypes["weight"] in _OFTEN_REFUSED,
    }
    return [Step(run_iree, arguments), *finish]


def _prepare(plans: Sequence[Sequence[Step]]) -> None:
    compiled_ahead().clear()
    calls = [plan[0].arguments for plan in plans]
    sources = list(dict.fromkeys(call["source"] for call in calls if not call["alone"]))
    for start in range(0, len(sources), _BATCH):
        _compile_together(sources[start : start + _BATCH])


def _compile_together(sources: list[str]) -> None:
    """Whatever is left out is compiled alone when it runs, which gives its own error to its own case."""
    if len(sources) < 2:
        return
    texts = [source.replace("\nfunc.func @main(", f"\nfunc.func @f{i}(") for i, source in enumerate(sources)]
    try:
        binary = compile_iree("".join(texts), _BATCH_SECONDS)
    except TimeoutExpired:
        return
    except (ValueError, RuntimeError) as error:
        owners = [source for source in sources for _ in range(source.count("\n"))]
        blamed = {owners[int(line) - 1] for line in re.findall(r"<stdin>:([1-9]\d*):", str(error))}
        if blamed:
            _compile_together([source for source in sources if source not in blamed])
        else:
            _compile_together(sources[::2])
            _compile_together(sources[1::2])
    else:
        compiled_ahead().update({source: (binary, f"f{i}") for i, source in enumerate(sources)})


ADAPTER = Adapter(
    _plan,
    supports="TOSA 1.0 but FP8, and the older TOSA and valid ONNX that it can state",
    distribution="iree-base-compiler",
    paths=tuple(_PATHS),
    load=load_iree,
    sees_graph=True,
    prepare=_prepare,
    timeout=120.0,
)
