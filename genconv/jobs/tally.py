"""What came of one case, and the totals of a run."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from genconv.coverage import Coverage, features
from genconv.formats.stored import Stored, Unread
from genconv.kernels.runner import runner_for
from genconv.kernels.spec import Kernel
from genconv.lowering import macs
from genconv.verdict import PASS, SKIP

_REASONS = 100  # different reasons for a skip that are counted apart


class Ruling(NamedTuple):
    """A verdict without its arrays."""

    kind: str
    message: str = ""
    setting: str = ""

    @property
    def failed(self) -> bool:
        return self.kind not in (PASS, SKIP)


class Outcome(NamedTuple):
    name: str
    op: str
    dtypes: Mapping[str, str]
    errorif: str | None
    macs: int
    features: Mapping[str, str]
    rulings: Mapping[str, Ruling]  # by kernel
    path: str = ""
    own: Ruling = Ruling(PASS)  # on the test itself: bad-test, or a skip where any result would pass
    seeded: bool = False  # the file lacks its input

    @classmethod
    def of(cls, test: Stored, rulings: Mapping[str, Ruling], path: str = "") -> "Outcome":
        case = test.case
        return cls(
            case.name, case.op, case.dtypes, test.errorif, macs(case), features(test.truth), rulings, path
        )


def own_ruling(test: Stored) -> Ruling:
    """Whether the test itself is right."""
    if fault := test.fault():
        return Ruling("bad-test", fault)
    return Ruling(SKIP, f"unpredictable: {why}") if (why := test.truth.unpredictable) else Ruling(PASS)


def cross_check(
    tests: Sequence[Stored], kernels: Sequence[Kernel], *, every_path: bool
) -> list[dict[str, Ruling]]:
    """For each test, the ruling on each kernel."""
    rulings: list[dict[str, Ruling]] = [{} for _ in tests]
    for runner in map(runner_for, kernels):
        settings = runner.settings if every_path else runner.settings[:1]
        runner.prepare([test.case for test in tests], settings)
        for test, ruling in zip(tests, rulings, strict=True):
            setting, verdict = runner.run_all(test.truth, settings)
            where = str(setting) if verdict.failed and len(runner.settings) > 1 else ""
            ruling[runner.kernel.name] = Ruling(verdict.kind, verdict.message, where)
    return rulings


@dataclass
class Tally:
    coverage: Coverage | None = None
    counts: Counter[str] = field(default_factory=Counter)
    ran: int = 0  # cases that some kernel ran
    failures: list[dict[str, Any]] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    operators: Counter[str] = field(default_factory=Counter)
    dtypes: Counter[str] = field(default_factory=Counter)
    sizes: Counter[int] = field(default_factory=Counter)  # by the bit length of the MAC count
    verdicts: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    skips: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))

    def add(self, outcome: Outcome, index: int | None = None) -> None:
        """Count a case. With an `index`, list its failures too."""
        ran = any(ruling.kind != SKIP for ruling in outcome.rulings.values())
        rulings = [("none", outcome.own), *outcome.rulings.items()]
        failed = [(kernel, r) for kernel, r in rulings if r.failed]
        idle = outcome.own.kind == SKIP or (bool(outcome.rulings) and not ran)
        self.counts["failed" if failed else "skipped" if idle else "passed"] += 1
        self.counts["negatives"] += outcome.errorif is not None
        self.counts["macs"] += outcome.macs
        self.ran += ran
        if outcome.seeded:
            self.counts["seeded"] += 1
        self.operators[outcome.op] += 1
        if "dtypes" in outcome.features:
            self.dtypes[outcome.features["dtypes"]] += 1
        self.sizes[outcome.macs.bit_length()] += 1
        for name, ruling in outcome.rulings.items():
            self.verdicts[name][ruling.kind] += 1
            if ruling.kind == SKIP:
                self._note_skip(name, ruling.message)
        if outcome.own.kind == SKIP:
            self.counts["unpredictable"] += 1
            self._note_skip("genconv", outcome.own.message)
        if self.coverage:
            self.coverage.add(outcome.features, ran)
        for kernel, (kind, message, setting) in failed if index is not None else ():
            place = {"index": index, "path": outcome.path, "macs": outcome.macs}
            failure = {"case": outcome.name, "kernel": kernel, "kind": kind, **place}
            self.failures.append(failure | {"message": message, "setting": setting})

    def unread(self, item: Unread) -> None:
        if item.bad:
            self.errors.append(item.message)
        elif item.why == "other":
            self.counts["not_convolutions"] += 1
        else:
            self.counts["skipped"] += 1
            self._note_skip("genconv", item.message)

    def _note_skip(self, who: str, reason: str) -> None:
        reasons = self.skips[who]
        if reason not in reasons and len(reasons) >= _REASONS // 2:
            reason = re.sub(r"\b\d+\b", "N", reason)
        reasons[reason if reason in reasons or len(reasons) < _REASONS else "other reasons"] += 1

    def figures(self) -> dict[str, Any]:
        """What the HTML report draws."""
        assert self.coverage
        shown = {key: value for key, value in self.json().items() if key not in ("failures", "errors")}
        return shown | {"sizes": sorted(self.sizes.items()), "table": self.coverage.table()}

    def json(self) -> dict[str, Any]:
        totals = {key: self.counts[key] for key in ("negatives", "passed", "failed", "skipped")}
        return {
            "cases": totals["passed"] + totals["failed"] + totals["skipped"],
            **totals,
            "failures": self.failures,
            **self.counts,
            "errors": self.errors,
            "operators": dict(self.operators.most_common()),
            "dtypes": dict(self.dtypes.most_common()),
            "verdicts": {kernel: dict(kinds) for kernel, kinds in self.verdicts.items()},
            "skips": {who: dict(reasons.most_common()) for who, reasons in self.skips.items()},
            **({"coverage": self.coverage.summary()} if self.coverage else {}),
        }
