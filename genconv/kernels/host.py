"""The kernel's side of the isolation.

A host imports the runtime once and forks a server for cases. When a case kills that server, the next is a few
milliseconds away. When genconv goes, however it goes, the host kills the server and cleans up.
"""

import contextlib
import os
import resource
import shutil
import signal
import socket
import sys
import tempfile
import traceback
from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from typing import Any

from genconv.case import Case
from genconv.kernels import wire
from genconv.kernels.adapter import Adapter, Setting, run_steps
from genconv.kernels.reply import Reply, call
from genconv.kernels.spec import Kernel


def main() -> None:
    control = socket.socket(fileno=int(sys.argv[1]))
    control.set_inheritable(False)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a core file for each crash would fill the disk
    os.environ["TMPDIR"] = tempfile.tempdir = scratch = tempfile.mkdtemp(prefix="genconv-")
    server, log = 0, os.dup(2)  # a kernel may redirect its own output
    try:
        kernel = _unpacked(wire.receive(control), Path(scratch))
        problem = _load(kernel) if kernel.adapter.forks else None
        while descriptors := socket.recv_fds(control, 1, 1)[1]:
            if not (server := os.fork()):
                try:
                    control.close()
                    os.setpgid(0, 0)
                    _serve(socket.socket(fileno=descriptors[0]), log, kernel, problem)
                finally:
                    os._exit(0)
            os.close(descriptors[0])
            with contextlib.suppress(OSError):
                os.setpgid(server, server)  # on both sides, since either may run first
            wire.send(control, server)
            wire.receive(control)
            status, server = _reap(server), 0
            wire.send(control, status)
    except (EOFError, ConnectionError):
        pass
    finally:
        if server:
            _reap(server)
        shutil.rmtree(scratch, ignore_errors=True)
    os._exit(0)  # runtimes are slow to shut down


def _reap(server: int) -> int:
    with contextlib.suppress(OSError):
        os.killpg(server, signal.SIGKILL)  # with whatever it started
    return os.waitstatus_to_exitcode(os.waitpid(server, 0)[1])


def _unpacked(kernel: Kernel, scratch: Path) -> Kernel:
    """On a machine that lacks the kernel's file, or has another one there, use the copy that came along."""
    if (
        not kernel.payload
        or not kernel.file
        or (kernel.file.is_file() and kernel.file.read_bytes() == kernel.payload)
    ):
        return kernel
    copy = scratch / kernel.file.name
    copy.write_bytes(kernel.payload)
    return replace(
        kernel,
        target=f"{copy}:{kernel.target.rpartition(':')[2]}" if kernel.kind == "function" else str(copy),
    )


def _load(kernel: Kernel) -> str | None:
    """Why the kernel cannot be loaded, if it cannot."""
    try:
        if kernel.adapter.load:
            kernel.adapter.load()
    except (Exception, SystemExit) as error:
        ours = str(Path(__file__).parent)
        frames = [
            f for f in traceback.extract_tb(error.__traceback__) if not f.filename.startswith((ours, "<"))
        ]
        place = f" ({frames[-1].filename}, line {frames[-1].lineno})" if frames else ""
        return f"{type(error).__name__}: {error}{place}"
    return None


def _version(kernel: Kernel) -> str:
    if kernel.adapter.distribution:
        from importlib.metadata import version

        return version(kernel.adapter.distribution)
    module = sys.modules.get(kernel.target.partition(":")[0])
    file = kernel.file or Path(
        getattr(module, "__file__", None) or shutil.which(kernel.target.split()[0]) or ""
    )
    return f"sha256:{sha256(file.read_bytes()).hexdigest()[:12]}" if file.is_file() else "unknown"


def _serve(channel: socket.socket, log: int, kernel: Kernel, problem: str | None) -> None:
    channel.set_inheritable(False)
    adapter = kernel.adapter
    wire.send(channel, problem if adapter.forks else _load(kernel))
    while True:
        for verb, *arguments in wire.receive(channel):
            os.ftruncate(log, 0)  # so that a crash is reported with its own last words
            answer: Any = None
            if verb == "run":
                answer = _run(adapter, *arguments)
            elif verb == "prepare":
                _prepare(adapter, *arguments)
            else:
                answer = _version(kernel)
            wire.send(channel, answer)


def _run(adapter: Adapter, case: Case, setting: Setting) -> Reply:
    try:
        steps = adapter.plan(case, setting)
    except NotImplementedError as limit:
        return Reply("unsupported", str(limit))
    except Exception as error:  # the kernel has not seen the case, so it is not to blame
        return Reply("unsupported", f"the adapter could not state the case: {error!r}")
    return call(lambda: run_steps(steps))


def _prepare(adapter: Adapter, cases: list[Case], settings: list[Setting]) -> None:
    plans = []
    for case in cases:
        for setting in settings:
            with contextlib.suppress(Exception):  # `_run` reports it
                plans.append(adapter.plan(case, setting))
    assert adapter.prepare
    adapter.prepare(plans)
