"""From one failing case to a finding: shrunk, confirmed and explained."""

import platform
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from importlib import import_module
from typing import Any, NamedTuple

from genconv.case import Case
from genconv.conv import Conv
from genconv.findings import diagnosis, edits
from genconv.findings.causes import Cause
from genconv.findings.mistakes import MISTAKES, named_mistake
from genconv.findings.reduce import Reducer
from genconv.findings.reduce_negative import reduce_negative
from genconv.findings.trial import Trial
from genconv.kernels.adapter import Setting
from genconv.kernels.process import STOPPED
from genconv.kernels.runner import Runner
from genconv.lifting import lift
from genconv.lowering import macs
from genconv.profile import Profile
from genconv.verdict import PASS, Truth, Verdict, arbitrate

_REPEATS = 3
_SECONDS, _NEGATIVE_SECONDS = 30, 4


class Finding(NamedTuple):
    case: Case
    cause: Cause
    setting: Setting
    symptom: str
    diagnosis: tuple[str, ...]
    first: dict[str, Any]  # about the case that first failed
    version: str  # of the kernel
    cpu: dict[str, str]


def cpu() -> dict[str, str]:
    """The features that decide which code a kernel picks, on the machine that runs it."""
    features = import_module("numpy._core._multiarray_umath").__cpu_features__
    names = [name for name, present in features.items() if present and "_" not in name]  # "_" marks a group
    return {"machine": platform.machine(), "features": " ".join(sorted(names))}


def runs_away(verdict: Verdict) -> bool:
    """Whether the kernel had to be stopped, which makes each such case slow."""
    return verdict.kind == "timeout" or verdict.message.startswith(STOPPED)


def hang_limit(runner: Runner) -> float:
    """How long to wait for a case that is no larger than one that is known to hang."""
    return max(0.2, 10 * runner.slowest)


@dataclass
class Investigation:
    """The work on one failure, in stages, since a failure with a known cause needs only the first."""

    runner: Runner
    setting: Setting
    truth: Truth
    verdict: Verdict
    profile: Profile
    repeats: bool = field(init=False)

    def __post_init__(self) -> None:
        self._limit = hang_limit(self.runner) if runs_away(self.verdict) else None
        self.trial = Trial(self.truth, self.verdict.kind, self._run, self.profile)
        self.repeats = self.trial.fails(self.truth.case)
        self._allow(_NEGATIVE_SECONDS if self.truth.broken else _SECONDS)

    def _allow(self, seconds: float) -> None:
        """A limit for kernels that take long to fail or to restart. A slow kernel gets more."""
        self.trial.deadline = time.monotonic() + max(seconds, 10 * seconds * self.runner.usual)

    def _run(self, truth: Truth, setting: Setting | None = None) -> Verdict:
        verdict = self.runner.run(truth, setting or self.setting, self._limit)
        return self.verdict if self._limit and runs_away(verdict) else verdict

    @cached_property
    def _reducer(self) -> Reducer | None:
        return Reducer(self.trial) if self.repeats and not self.truth.broken else None

    @cached_property
    def cause(self) -> Cause:
        verdict, path = self.verdict, self.setting.path
        if not self._reducer:
            return Cause.of(verdict, self.truth, path, values=False)._replace(flaky=not self.repeats)
        plain = self._reducer.plainest()
        verdict = self.trial.verdict(plain)
        cause = Cause.of(verdict, self.truth, path, plain, values=self._reducer.needs_values)
        return cause._replace(narrow=not cause.values and diagnosis.is_narrow(self.trial, plain))

    @property
    def macs(self) -> int:
        """At most how many the shrunk case will have."""
        return self._reducer.smallest.macs if self.cause and self._reducer else macs(self.truth.case)

    @cached_property
    def _confirmed(self) -> tuple[Truth, Verdict, bool]:
        """The smallest case that fails in a fresh process, its verdict, and whether it does so every time."""
        candidates = [self.truth]
        if self.cause and self.repeats:
            case = (
                lift(self._reducer.finish(), self.truth.case.name)
                if self._reducer
                else reduce_negative(self.trial)
            )
            candidates.insert(0, Truth(case, self.truth.tolerance))
        for truth in candidates:
            self.runner.process(self.setting).restart()
            verdicts = [self.runner.run(truth, self.setting) for _ in range(1 if self._limit else _REPEATS)]
            failures = [verdict for verdict in verdicts if verdict.kind == self.verdict.kind]
            if failures:
                return truth, arbitrate(truth, failures[0]), self.repeats and len(failures) == len(verdicts)
        return self.truth, self.verdict, False

    @cached_property
    def named_cause(self) -> Cause:
        """`cause`, confirmed, and with the well-known mistake that explains it if there is one."""
        truth, verdict, steady = self._confirmed
        pairs = ((truth, verdict), (self.truth, self.verdict))
        outputs = [(t, v.output) for t, v in pairs if v.output is not None]
        mistake = named_mistake(*outputs) if steady and len(outputs) == len(pairs) else None
        return self.cause._replace(flaky=not steady, mistake=mistake, runaway=bool(self._limit))

    def finding(self) -> Finding:
        truth, verdict, steady = self._confirmed
        cause, notes = self.named_cause, list[str]()
        if cause.mistake:
            how = "exactly what comes" if cause.mistake in MISTAKES else "what can come"
            notes.append(f"the output is {how} of {cause.mistake}")
        if not steady:
            notes.append("flaky: it does not fail every time in a fresh process")
        elif not truth.broken:
            self.trial.budget += 200
            self._allow(_SECONDS / 3)
            notes += dict.fromkeys(diagnosis.needs(self.trial, truth.conv))
            if cause.narrow:
                notes.append("needs one input or output along a strided axis: it passes with more")
            if not self._limit:
                spared = self._elsewhere(truth, notes.append)
                cause = cause._replace(spared=tuple(spared))
        first = {"name": self.truth.case.name, "macs": macs(self.truth.case), "symptom": self.verdict.message}
        if not self.truth.broken:
            first["picture"] = diagnosis.picture(self.truth, self.verdict)
            if place := diagnosis.where(self.truth, self.verdict):
                notes.append(f"wrong before shrinking: {place}")
        case = replace(truth.case, pattern="")
        return Finding(
            case, cause, self.setting, verdict.message, tuple(notes), first, self.runner.version(), cpu()
        )

    def _elsewhere(self, truth: Truth, note: Callable[[str], object]) -> list[str]:
        """Try the case on the other paths, operators and types. Returns those on which it passes."""
        others = [s for s in self.runner.settings if s[1:] == self.setting[1:] and s != self.setting]
        kinds = {setting.path: self._run(truth, setting).kind for setting in others}
        spared = self._sorted("on path", kinds, note)
        if self.setting[1:] != Setting()[1:] and self._run(truth, Setting(self.setting.path)).kind == PASS:
            note(f"needs its setting ({self.setting}): it passes on one thread with no instruction-set cap")
        cases = diagnosis.transplants(self._portable(truth.conv), self.profile.signatures)
        truths = {scope: Truth(case) for scope, case in cases.items()}
        truths = {scope: t for scope, t in truths.items() if not (t.broken or t.unpredictable)}
        self.runner.prepare([t.case for t in truths.values()], [self.setting])
        return spared + self._sorted("as", {scope: self._run(t).kind for scope, t in truths.items()}, note)

    def _portable(self, conv: Conv) -> Conv:
        """With dense data where it can be, since other code may need more than one impulse to show it."""
        return conv if self.cause.values or conv.taps > 16 else edits.refilled(conv)

    def _sorted(self, how: str, kinds: dict[str, str], note: Callable[[str], object]) -> list[str]:
        failing, passing = (
            [k for k, kind in kinds.items() if kind == want] for want in (self.verdict.kind, PASS)
        )
        for verb, names in (("also fails", failing), ("passes", passing)):
            if names:
                note(f"{verb} {how} {_abridged(names)}")
        return passing


def _abridged(names: Sequence[str]) -> str:
    return ", ".join(names[:3]) + (f" and {len(names) - 3} more" if len(names) > 3 else "")
