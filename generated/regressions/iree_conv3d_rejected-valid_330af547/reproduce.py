#: iree 3.14.0: refused a valid case: <unknown>:0: error: failed to legalize operation 'memref.get_global' that was explicitly marked illegal: %2 = "memref.get_global"() <{name = @__constant_2xi4}> : () -> memref<2xi4> <stdin>:7:13: error: 'func.func' op failed to emulate bit width <stdin>:7:13: error: failed to run translation of source executable to target executable for backend #hal.executable.target<"llvm-cpu", "embedded-elf-x86_6
#: CONV3D: input INT8 1x1x1x2x1, weight INT4 1x1x1x2x1, pad=[0, 0, 0, 0, 0, 0], stride=[1, 1, 1], dilation=[1, 1, 1], acc_type=INT32
#: kernel width: fails with 2, passes with 1
#: passes on path runtime
#: also fails as CONV2D INT8 x INT4, DEPTHWISE_CONV2D INT8 x INT4
#: passes as CONV2D INT8 x INT8, CONV2D INT16 x INT8, CONV2D FP32 x FP32 and 19 more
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


def load_iree() -> None:
    import iree.compiler
    import iree.runtime  # noqa: F401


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


def run():
    load_iree()
    y = run_iree(**{'source': '// "iree_conv3d_rejected-valid_330af547"\n'
                   'func.func @main(%input: tensor<1x1x1x2x1xi8>) -> tensor<1x1x1x1x1xi32> {\n'
                   '  %weight = "tosa.const"() {values = dense<[[[[[0], [1]]]]]> : tensor<1x1x1x2x1xi4>} : '
                   '() -> tensor<1x1x1x2x1xi4>\n'
                   '  %bias = "tosa.const"() {values = dense<"0x00000000"> : tensor<1xi32>} : () -> '
                   'tensor<1xi32>\n'
                   '  %input_zp = "tosa.const"() {values = dense<"0x00"> : tensor<1xi8>} : () -> '
                   'tensor<1xi8>\n'
                   '  %weight_zp = "tosa.const"() {values = dense<[0]> : tensor<1xi4>} : () -> '
                   'tensor<1xi4>\n'
                   '  %output = "tosa.conv3d"(%input, %weight, %bias, %input_zp, %weight_zp) {\n'
                   '    pad = array<i64: 0, 0, 0, 0, 0, 0>,\n'
                   '    stride = array<i64: 1, 1, 1>,\n'
                   '    dilation = array<i64: 1, 1, 1>,\n'
                   '    acc_type = i32,\n'
                   '    local_bound = false\n'
                   '  } : (tensor<1x1x1x2x1xi8>, tensor<1x1x1x2x1xi4>, tensor<1xi32>, tensor<1xi8>, '
                   'tensor<1xi4>) -> (tensor<1x1x1x1x1xi32>)\n'
                   '  return %output : tensor<1x1x1x1x1xi32>\n'
                   '}\n',
         'operands': [(array([0, 0], 'uint8', (2,)), (1, 1, 1, 2, 1), 'INT_8')],
         'dtype': np.dtype('int32'),
         'alone': True})
    return np.asarray(y)


def main():
    expected = array([0.0], 'float64', (1, 1, 1, 1, 1))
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
