"""What `--kernel` means: from the text that a user types to an adapter."""

import os
import re
import shlex
import shutil
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from genconv.errors import UsageError, choose
from genconv.kernels.adapter import Adapter, Setting

BUILT_IN = ("onnxruntime", "onnx-reference", "torch", "openvino", "litert", "iree", "tosa-reference")
ENTRY_POINTS = "genconv.kernels"
# Each cap, as the switches of oneDNN, fbgemm and PyTorch's own kernels. Those are the only ones there are.
ISAS = {
    isa: {"ONEDNN_MAX_CPU_ISA": onednn, "FBGEMM_ENABLE_INSTRUCTIONS": fbgemm, "ATEN_CPU_CAPABILITY": aten}
    for isa, onednn, fbgemm, aten in (
        ("sse41", "SSE41", "AVX2", "default"),
        ("avx2", "AVX2", "AVX2", "avx2"),
        ("avx512", "AVX512_CORE", "AVX512", "avx512"),
    )
}
_FUNCTION = re.compile(r"(?:[\w.]+|.+\.py):[\w.]+")
_SCRIPT = re.compile(r"[^-{=][^{=]*\.(?:py|sh|js|pl|rb)")
_LIBRARY = re.compile(r".+\.(?:so(?:\.\d+)*|dylib)")


@dataclass(frozen=True)
class Kernel:
    """A kernel and how to run it. It is small, and travels to workers."""

    name: str  # as typed
    kind: str  # runtime, plugin, function, library or command
    target: str
    python: str = ""  # another interpreter to run it under
    timeout: float | None = None
    memory: float = 4.0  # GiB
    threads: tuple[int, ...] = ()  # besides 1
    isas: tuple[str, ...] = ()  # besides no cap
    paths: tuple[str, ...] = ()  # of the adapter's; none means all
    slack: int = 0  # steps by which its requantiser may miss
    folder: str | None = None  # where it runs, if not here
    payload: bytes = b""  # the file that holds it, for workers that share no disk

    @classmethod
    def parse(cls, text: str, **options: Any) -> "Kernel":
        target, _, python = text.rpartition("@")
        if not (target and Path(python).name.startswith("python")):
            target, python = text, ""
        elif not shutil.which(python):
            raise UsageError(f"kernel {text}: {python} is not a Python interpreter")
        kind, target = _classify(target.strip())
        kernel = cls(
            target if kind in ("runtime", "plugin") and not python else text, kind, target, python, **options
        )
        if kernel.file and not kernel.file.is_file():
            raise UsageError(f"kernel {text}: there is no file {kernel.file}")
        return kernel

    @property
    def file(self) -> Path | None:
        where = self.target.rpartition(":")[0] if self.kind == "function" else self.target
        return (
            Path(where)
            if self.kind == "library" or (self.kind == "function" and where.endswith(".py"))
            else None
        )

    @property
    def adapter(self) -> Adapter:
        return _adapter(self.kind, self.target)

    def environment(self, setting: Setting) -> dict[str, str]:
        """What its process starts with."""
        threads = dict.fromkeys(
            ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), str(setting.threads)
        )
        # A dirty heap makes a read of unwritten memory fail every time, and not now and then.
        fixed = {"MALLOC_PERTURB_": "165", "PYTHONDONTWRITEBYTECODE": "1", "ORT_DISABLE_TELEMETRY": "1"}
        return threads | fixed | dict(self.adapter.env) | ISAS.get(setting.isa, {})

    @property
    def settings(self) -> tuple[Setting, ...]:
        """Every way in which this kernel is run."""
        adapter = self.adapter
        machines = [(1, "")] + [(n, "") for n in self.threads if adapter.threaded and n > 1]
        machines += [(1, isa) for isa in self.isas if adapter.capped]
        paths = [path for path in adapter.paths if path in self.paths] or adapter.paths
        return tuple(Setting(path, *machine) for machine in machines for path in paths)


def plugins() -> dict[str, str]:
    """The kernels that other packages register, each as `module:name`."""
    from importlib.metadata import entry_points

    return {entry.name: entry.value for entry in entry_points(group=ENTRY_POINTS)}


def catalogue() -> list[dict[str, Any]]:
    """Every kernel that has a name. Nothing imports a runtime to find this out."""
    from importlib.metadata import distributions

    rows = []
    for name in (*BUILT_IN, *plugins()):
        adapter = Kernel.parse(name).adapter
        found = distributions(name=adapter.distribution) if adapter.distribution else ()
        version = next((each.version for each in found), None if adapter.distribution else "a plugin")
        state = {"installed": bool(version), "version": version, "install": install_command(name)}
        rows.append({"name": name, **state, "supports": adapter.supports, "paths": adapter.paths})
    return rows


def install_command(name: str) -> str:
    return f'pip install ".[{name}]" in a clone of genconv'


def _classify(text: str) -> tuple[str, str]:
    if text.lower() in BUILT_IN:
        return "runtime", text.lower()
    for kind, pattern in (("function", _FUNCTION), ("library", _LIBRARY)):
        if pattern.fullmatch(text) and (" " not in text or os.path.exists(text.rpartition(":")[0] or text)):
            return kind, text
    if text in plugins():
        return "plugin", text
    try:
        words = [text] if os.path.isfile(text) else shlex.split(text)
    except ValueError as error:
        raise UsageError(f"kernel {text}: {error}") from None
    if words and shutil.which(words[0]):
        # An interpreter exits with 2 when its script is missing, which would pass for refusing a case.
        if missing := [word for word in words[1:2] if _SCRIPT.fullmatch(word) and not os.path.exists(word)]:
            raise UsageError(f"kernel {text}: there is no file {missing[0]}")
        return "command", shlex.join(words)
    if text.endswith(".py") and len(words) == 1:
        raise UsageError(f"kernel {text}: name the function too, as in {text}:conv")
    if len(words) > 1 or os.sep in text:
        raise UsageError(
            f"kernel {text}: {words[0]} is not an executable command, nor is there such a kernel file"
        )
    others = ("none", "module:function", "file.py:function", "library.so", "'a command'")
    choose("kernel", text, (*BUILT_IN, *plugins(), *others))
    raise UsageError(f"{text!r} cannot be combined with other kernels")


@cache
def _adapter(kind: str, target: str) -> Adapter:
    if kind == "runtime":
        return import_module(f"genconv.kernels.runtimes.{target.replace('-', '_')}").ADAPTER
    if kind == "plugin":
        from genconv.kernels.python_function import adapter, load_function

        reference = plugins()[target]
        # An Adapter is called ADAPTER. A plain function is imported only in the kernel's process.
        return load_function(reference) if reference.endswith(":ADAPTER") else adapter(reference)
    module = import_module(
        f"genconv.kernels.{ {'function': 'python_function', 'library': 'c_library'}.get(kind, kind) }"
    )
    return module.adapter(shlex.split(target) if kind == "command" else target)
