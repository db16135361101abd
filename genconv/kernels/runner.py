"""Running cases on a kernel and judging the results."""

import contextlib
import os
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from itertools import product

from genconv.case import Case
from genconv.kernels.adapter import HIDDEN_FAULT, OTHER_PATH, Setting
from genconv.kernels.process import KernelProcess, Lost
from genconv.kernels.reply import Reply
from genconv.kernels.spec import Kernel
from genconv.lowering import macs
from genconv.verdict import SKIP, Truth, Verdict, arbitrate, judge

_MACS_PER_TIMEOUT = 2e6  # a default timeout grows with larger cases, so that a slow kernel is not called hung
_STEADY_RUNS = 50
_QUICK_SECONDS = 0.005


class Runner:
    """One kernel's processes. They start on first use and stay alive."""

    def __init__(self, kernel: Kernel) -> None:
        self.kernel, self.adapter, self.settings = kernel, kernel.adapter, kernel.settings
        self.slowest = 0.0  # the longest that an answer has taken, in seconds
        self.usual = 0.0  # a moving average of the same
        self._passes = 0  # runs since the last failure
        self._processes: dict[tuple[int, str], KernelProcess] = {}

    def process(self, setting: Setting) -> KernelProcess:
        if (key := (setting.threads, setting.isa)) not in self._processes:
            self._processes[key] = KernelProcess(self.kernel, setting)
        return self._processes[key]

    def version(self) -> str:
        return self.process(self.settings[0]).request(("version",), 60)

    def prepare(self, cases: Sequence[Case], settings: Sequence[Setting] = ()) -> None:
        """Let a kernel that compiles do so for many cases at once. If that fails, each is compiled alone."""
        if self.adapter.prepare and cases:
            with contextlib.suppress(Lost):
                chosen = list(settings or self.settings)
                self.process(chosen[0]).request(("prepare", list(cases), chosen), self.adapter.timeout * 4)

    def run(self, truth: Truth, setting: Setting, timeout: float | None = None) -> Verdict:
        if self._hidden(truth.case):
            return Verdict(SKIP, HIDDEN_FAULT)
        self.process(setting).send([("run", truth.case, setting)])
        return self._judge(truth, setting, self._reply(truth.case, setting, timeout)[0])

    @contextlib.contextmanager
    def running_ahead(
        self, cases: Sequence[Case], *, unless: bool = False
    ) -> Iterator[list[dict[Setting, Reply]]]:
        """Run cases while the block does other work, which saves two switches of process for each.

        Afterwards the list holds each case's replies, for `run_all`. Some may be missing: all that follow a
        crash, and all of a kernel that is slow or has failed of late, since they may not be wanted.
        """
        replies, process = [dict[Setting, Reply]() for _ in cases], self.process(self.settings[0])
        settings = [setting for setting in self.settings if self.process(setting) is process]
        steady = self._passes >= _STEADY_RUNS and self.usual < _QUICK_SECONDS and not unless
        chosen = [i for i, case in enumerate(cases) if steady and not self._hidden(case)]
        process.send([("run", cases[i], setting) for i, setting in product(chosen, settings)])
        try:
            yield replies
            for i, setting in product(chosen, settings):
                replies[i][setting], lost = self._reply(cases[i], setting)
                if lost:
                    break
        except BaseException:
            process.restart()  # or its unread replies would be taken for those of later cases
            raise

    def run_all(
        self,
        truth: Truth,
        settings: Sequence[Setting] = (),
        timeout: float | None = None,
        ahead: Mapping[Setting, Reply] = {},
    ) -> tuple[Setting, Verdict]:
        """The worst verdict over the settings, with a mismatch confirmed by the literal oracle."""
        verdicts = [
            (s, self._judge(truth, s, ahead[s]) if s in ahead else self.run(truth, s, timeout))
            for s in settings or self.settings
        ]
        setting, verdict = max(verdicts, key=lambda pair: _severity(pair[1]))
        return setting, arbitrate(truth, verdict)

    def _hidden(self, case: Case) -> bool:
        return case.has_wrong_lists and not self.adapter.sees_graph

    def _reply(self, case: Case, setting: Setting, timeout: float | None = None) -> tuple[Reply, bool]:
        """The reply to a case that was sent, and whether the server was lost on it."""
        limit = self.kernel.timeout or self.adapter.timeout * max(macs(case) / _MACS_PER_TIMEOUT, 1) ** 0.5
        start = time.monotonic()
        try:
            reply = self.process(setting).answer(min(timeout or limit, limit))
        except Lost as lost:
            return lost.reply, True
        took = time.monotonic() - start
        self.slowest, self.usual = max(self.slowest, took), 0.9 * self.usual + 0.1 * took
        return reply, False

    def _judge(self, truth: Truth, setting: Setting, reply: Reply) -> Verdict:
        verdict = judge(truth, reply, max(self.adapter.slack.get(setting.path, 0), self.kernel.slack))
        self._passes = 0 if verdict.failed else self._passes + 1
        return verdict

    def close(self) -> None:
        while self._processes:
            self._processes.popitem()[1].close()


def _severity(verdict: Verdict) -> int:
    if verdict.kind == SKIP:
        return -1 if verdict.message.startswith(OTHER_PATH) else 0
    return 1 + verdict.failed + (verdict.kind in ("mismatch", "crash"))


_runners: dict[tuple[int, int, Kernel], Runner] = {}


def runner_for(kernel: Kernel) -> Runner:
    """The runner that this thread keeps for a kernel, so that its processes outlive one unit of work."""
    key = (os.getpid(), threading.get_ident(), kernel)
    if key not in _runners:
        _runners[key] = Runner(kernel)
    return _runners[key]


def close_runners() -> None:
    for key in [key for key in _runners if key[0] == os.getpid()]:
        _runners.pop(key).close()
