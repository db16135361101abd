"""An optimised-style convolution kernel in C with switchable faults, to measure generators against.

Do not read the other files in this folder while tuning a generator: its score would no longer be unbiased.
The switches are global to the process, so call the kernels from one thread at a time.
"""

import ctypes
import re
import subprocess
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from genconv.api import as_case
from genconv.dtypes import Array
from genconv.kernels.adapter import Adapter, Setting, run_steps
from genconv.kernels.c_library import adapter

__all__ = ["FAULTS", "make_kernel", "switches"]

_SOURCES = Path(__file__).parent / "src"
_INCLUDE = Path(__file__).parents[2] / "templates"
_COMPILE = ("gcc", "-std=c99", "-O2", "-Wall", "-Wextra", "-shared", "-fPIC", "-fno-semantic-interposition")

FAULTS: dict[str, str] = dict(
    re.findall(r'^FAULT\((\w+), "(.*)"\)$', (_SOURCES / "faults.def").read_text(), re.MULTILINE)
)
_INDEX = {None: -1} | {name: index for index, name in enumerate(FAULTS)}


def make_kernel(fault: str | None = None) -> Callable[[Any], Array]:
    """The kernel with one fault switched on, or none. It raises `ValueError` on a case that it refuses."""
    _build()
    return partial(_run, _INDEX[fault])


def switches(case: Any) -> set[str]:
    """The faults whose switches the clean kernel consults on this case. No other can change its result."""
    consulted = (ctypes.c_bool * len(FAULTS)).in_dll(_build()[1], "held_out_consulted")
    consulted[:] = [False] * len(FAULTS)
    with suppress(ValueError, NotImplementedError):
        make_kernel()(case)
    return {name for name, seen in zip(FAULTS, consulted, strict=True) if seen}


def _run(index: int, case: Any) -> Array:
    kernel, library = _build()
    ctypes.c_int.in_dll(library, "held_out_active").value = index
    return run_steps(kernel.plan(as_case(case), Setting()))


@cache
def _build() -> tuple[Adapter, ctypes.CDLL]:
    """The folder goes as soon as the library is loaded, since pool workers exit without cleaning up."""
    with TemporaryDirectory(prefix="genconv-held-out-") as folder:
        path = str(Path(folder) / "kernel.so")
        sources = sorted(_SOURCES.glob("*.c"))
        subprocess.run([*_COMPILE, "-I", _INCLUDE, *sources, "-o", path, "-lm"], check=True)
        kernel = adapter(path)
        kernel.load()
        return kernel, ctypes.CDLL(path)
