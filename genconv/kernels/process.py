"""genconv's side of the isolation: a crash, hang or runaway allocation costs one case."""

import contextlib
import fcntl
import os
import select
import signal
import socket
import subprocess
import sys
import tempfile
import time
from typing import Any

import genconv
from genconv.errors import UsageError
from genconv.kernels import wire
from genconv.kernels.adapter import Setting
from genconv.kernels.reply import Reply
from genconv.kernels.spec import Kernel, install_command

# Loads this copy of genconv without its neighbours in site-packages, which another interpreter must not see.
_BOOT = f"""
import importlib.util, sys
spec = importlib.util.spec_from_file_location("genconv", {genconv.__file__!r})
sys.modules["genconv"] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(sys.modules["genconv"])
from genconv.kernels.host import main
main()
"""
STOPPED = "stopped, since it "
_LOAD_SECONDS = 300
_WATCH_SECONDS = 0.05
_LOG_BYTES = 256 << 20


class Lost(Exception):
    """The server died or was stopped."""

    def __init__(self, reply: Reply) -> None:
        self.reply = reply


class KernelProcess:
    def __init__(self, kernel: Kernel, setting: Setting) -> None:
        self._kernel = kernel
        self._log = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        fcntl.fcntl(self._log, fcntl.F_SETFL, os.O_APPEND)  # or emptying it would leave a hole at its start
        self._control, theirs = socket.socketpair()
        with theirs:
            self._host = subprocess.Popen(
                [kernel.python or sys.executable, "-P", "-c", _BOOT, str(theirs.fileno())],
                stdin=subprocess.DEVNULL,
                stdout=self._log,
                stderr=self._log,
                pass_fds=[theirs.fileno()],
                cwd=kernel.folder,
                env=os.environ | kernel.environment(setting),
                start_new_session=True,  # so that Ctrl-C is not mistaken for a crash
            )
        self._channel: socket.socket | None = None
        self._server = 0
        self._greeted = False

    def request(self, message: Any, timeout: float) -> Any:
        self.send([message])
        return self.answer(timeout)

    def send(self, messages: list[Any]) -> None:
        """Each must be followed by a call of `answer`, until one is `Lost`.

        Waits until a server is ready, and raises `UsageError` if the kernel cannot be loaded.
        """
        channel = self._channel or self._start()
        try:
            wire.send(channel, messages)
        except ConnectionError:  # it died after its last answer, so these are not to blame
            self._stop()
            wire.send(self._start(), messages)

    def answer(self, timeout: float) -> Any:
        """The answer to the oldest message that has none yet. Raises `Lost` if there is none."""
        assert self._channel
        channel, deadline, poller = self._channel, time.monotonic() + timeout, select.poll()
        poller.register(channel, select.POLLIN)
        while not poller.poll(1000 * min(_WATCH_SECONDS, timeout)):
            if (excess := self._excess()) or time.monotonic() > deadline:
                self._stop()
                raise Lost(
                    Reply("crash", STOPPED + excess)
                    if excess
                    else Reply("timeout", f"no answer in {timeout:g} s")
                )
        try:
            return wire.receive(channel)
        except (EOFError, ConnectionError):
            status = self._stop()
            how = (
                f"killed by {signal.Signals(-status).name}"
                if -32 < status < 0
                else f"exited with status {status}"
            )
            raise Lost(Reply("crash", how + self._last_words())) from None

    def restart(self) -> None:
        """Give the next request a server that no earlier case has touched."""
        if self._channel:
            self._stop()

    def close(self) -> None:
        for end in (self._channel, self._control, self._log):
            if end:
                end.close()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._host.wait(1)
        self._host.kill()
        self._host.wait()

    def _start(self) -> socket.socket:
        try:
            if not self._greeted:
                wire.send(self._control, self._kernel)
                self._greeted = True
            self._channel, theirs = socket.socketpair()
            with theirs:
                socket.send_fds(self._control, [b"+"], [theirs.fileno()])
            self._server = wire.receive(self._control)
            problem = self.answer(_LOAD_SECONDS)
        except (EOFError, ConnectionError):
            problem = f"its process ended{self._last_words()}"
        except Lost as lost:
            problem = lost.reply.message
        if problem:
            kernel = self._kernel
            missing = kernel.kind == "runtime" and "ModuleNotFoundError" in problem
            hint = f"\nInstall it with: {install_command(kernel.target)}" if missing else ""
            self._channel = None
            raise UsageError(f"cannot load the kernel {kernel.name}: {problem}{hint}")
        assert self._channel
        return self._channel

    def _excess(self) -> str | None:
        import psutil

        if os.fstat(self._log.fileno()).st_size > _LOG_BYTES:
            return f"printed more than {_LOG_BYTES >> 20} MiB"
        with contextlib.suppress(psutil.Error):
            server = psutil.Process(self._server)
            if (
                sum(p.memory_info().rss for p in (server, *server.children(recursive=True)))
                > self._kernel.memory * 2**30
            ):
                return f"used more than {self._kernel.memory:g} GiB of memory"
        return None

    def _stop(self) -> int:
        assert self._channel
        wire.send(self._control, None)
        status = wire.receive(self._control)
        self._channel.close()
        self._channel = None
        return status

    def _last_words(self) -> str:
        size = os.fstat(self._log.fileno()).st_size
        lines = (
            os.pread(self._log.fileno(), 300, max(size - 300, 0))
            .decode(errors="replace")
            .strip()
            .splitlines()
        )
        return f": {lines[-1]}" if lines else ""
