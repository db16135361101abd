"""One unit of fuzzing: run some cases, and put each failure down to a cause."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple
from zlib import crc32

from genconv.conv import Layer
from genconv.coverage import Value, features, has_any
from genconv.findings.causes import Cause
from genconv.findings.finding import Finding, Investigation, hang_limit, runs_away
from genconv.findings.trial import Trial
from genconv.jobs.tally import Outcome, Ruling
from genconv.kernels.adapter import Setting
from genconv.kernels.reply import Reply
from genconv.kernels.runner import runner_for
from genconv.kernels.spec import Kernel
from genconv.lifting import lift
from genconv.lowering import macs
from genconv.operators import Signature
from genconv.profile import Measures, Profile, measures
from genconv.sampling import Sampler
from genconv.verdict import SKIP, Truth, Verdict

_BATCH = 25  # cases that a compiler is given at once
_TRIES = 4  # draws for each case that is meant to cover something new
_SHRUNK_IN_FULL = 6  # failures of one cause; from then on, ever fewer are


class Known(NamedTuple):
    """A cause that needs no new fixture."""

    forms: tuple[Cause, ...]
    macs: int  # of its fixture, or 0 if that is not to be replaced by a smaller one
    sightings: int = 0  # in this run


@dataclass(frozen=True)
class Sweep:
    kernel: Kernel
    profile: Profile
    sampler: Sampler
    indices: range
    known: tuple[Known, ...] = ()
    wanted: frozenset[tuple[Value, Value]] = frozenset()
    most: float = float("inf")  # cases to run
    deadline: float | None = None


class Result(NamedTuple):
    outcome: Outcome
    signature: Signature
    measures: Measures | None  # of a valid case
    cause: int | None = None  # which of the known ones
    finding: Finding | None = None  # of a new cause, or smaller than that of a known one
    layer: Layer | None = None


def sweep(unit: Sweep) -> list[Result]:
    """Stops at the first sighting of a cause, so that it is saved at once and later units know of it."""
    return list(_Sweeper(unit).results())


@dataclass
class _Sweeper:
    unit: Sweep
    known: list[Known] = field(init=False)

    def __post_init__(self) -> None:
        self.known, self.runner = list(self.unit.known), runner_for(self.unit.kernel)
        self._start, self._doubting = time.time(), 0.0

    def results(self) -> Iterator[Result]:
        ran = 0
        for truth, result, ahead in self._cases():
            hang = self._runaway(truth)
            limit = None if hang is None else hang_limit(self.runner)  # it is not waited for again
            setting, verdict = self.runner.run_all(truth, timeout=limit, ahead=ahead)
            ruling = {self.unit.kernel.name: Ruling(verdict.kind, verdict.message)}
            result = result._replace(outcome=result.outcome._replace(rulings=ruling))
            if verdict.failed:
                expected = hang is not None and runs_away(verdict)
                cause, finding = (hang, None) if expected else self._triage(truth, setting, verdict)
                layer = None if truth.broken else truth.conv.layer
                yield result._replace(cause=cause, finding=finding, layer=layer)
                if cause is None or not self.known[cause].sightings:
                    return
                known = self.known[cause]
                smaller = macs(finding.case) if finding else known.macs
                self.known[cause] = known._replace(sightings=known.sightings + 1, macs=smaller)
            else:
                yield result
            ran += verdict.kind != SKIP
            if ran >= self.unit.most or self._late():
                return

    def _late(self) -> bool:
        return self.unit.deadline is not None and time.time() > self.unit.deadline

    def _cases(self) -> Iterator[tuple[Truth, Result, dict[Setting, Reply]]]:
        indices = self.unit.indices
        for start in range(0, len(indices), _BATCH):
            if self._late():
                return
            batch = [self._draw(index) for index in indices[start : start + _BATCH]]
            cases = [truth.case for truth in batch]
            self.runner.prepare(cases)
            hangs = any(known.forms[0].runaway for known in self.known)  # those get a shorter timeout
            with self.runner.running_ahead(cases, unless=hangs) as ahead:
                # One kind of work at a time keeps the CPU's caches warm.
                results = [_unjudged(truth) for truth in batch]
                for truth in batch:
                    truth.require_defined()
            yield from zip(batch, results, ahead, strict=True)

    def _draw(self, index: int) -> Truth:
        for attempt in range(_TRIES if self.unit.wanted else 1):
            truth = Truth(self.unit.sampler.case(index + (attempt << 44)))
            if not self.unit.wanted or has_any(features(truth), self.unit.wanted):
                break
        return truth

    def _runaway(self, truth: Truth) -> int | None:
        """A known cause that makes the kernel hang, if this case has all that it needs."""
        for i, known in enumerate(self.known):
            first = known.forms[0]
            if first.runaway and Cause.of(Verdict(first.kind), truth, first.path).may_be(known.forms):
                return i
        return None

    def _triage(self, truth: Truth, setting: Setting, verdict: Verdict) -> tuple[int | None, Finding | None]:
        failure = Cause.of(verdict, truth, setting.path)
        suspects = [i for i, known in enumerate(self.known) if failure.may_be(known.forms)]
        if not suspects:
            return self._investigate(truth, setting, verdict)
        suspects.sort(
            key=lambda i: (self.known[i].forms[0].kind != verdict.kind, -len(self.known[i].forms[0].traits))
        )
        if truth.broken:
            return suspects[0], None
        # Take away what each suspect needs. A case that still fails then has another cause.
        turn = crc32(truth.case.name.encode())
        trial = Trial(truth, verdict.kind, lambda t: self.runner.run(t, setting), self.unit.profile)
        conv, culprit = truth.conv, None
        for i in suspects:
            defused = self.known[i].forms[0].defused(conv, turn)
            if defused is None or not trial.fails(defused):
                culprit = i
                break
            conv = defused
        if culprit is None:
            other = Truth(lift(conv, truth.case.name))
            if (again := self.runner.run(other, setting)).kind == verdict.kind:
                return self._investigate(other, setting, again)
            culprit = suspects[0]
        # A rarer cause may need all that this one does, so some of these are shrunk all the same. A run
        # against the clock spends no more than a quarter of its time on that.
        sightings, start = self.known[culprit].sightings, time.time()
        spare = self.unit.deadline is None or self._doubting < (start - self._start) / 4 - self.runner.slowest
        if sightings and not (spare and turn % sightings < _SHRUNK_IN_FULL):
            return culprit, None
        found = self._investigate(truth, setting, verdict)
        self._doubting += time.time() - start
        return found

    def _investigate(
        self, truth: Truth, setting: Setting, verdict: Verdict
    ) -> tuple[int | None, Finding | None]:
        work = Investigation(self.runner, setting, truth, verdict, self.unit.profile)
        cause = match(self.known, work.cause)
        if cause is None:
            cause = match(self.known, work.named_cause)
        if cause is not None and not (work.macs < self.known[cause].macs and not work.named_cause.flaky):
            return cause, None
        return cause, work.finding()


def _unjudged(truth: Truth) -> Result:
    case, errorif = truth.case, next(iter(truth.broken), None)
    outcome = Outcome(case.name, case.op, case.dtypes, errorif, macs(case), features(truth), {})
    return Result(outcome, case.signature, None if errorif else measures(truth.conv))


def match(known: list[Known], cause: Cause) -> int | None:
    return next((i for i, each in enumerate(known) if any(form.same(cause) for form in each.forms)), None)
