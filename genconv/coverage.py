"""Which feature values, pairs of values and ERRORIF rules a run reached, out of those that it could have."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import combinations
from typing import Any

import numpy as np

from genconv.dtypes import Array
from genconv.features import CONFLICTS, FEATURES
from genconv.profile import Profile
from genconv.rules import RULES
from genconv.strategies.valid import patterns
from genconv.verdict import Truth

Value = tuple[str, str]  # a feature and one of its values
DATA, RULE = "data", "ERRORIF"
_BATCH = 1024


def features(truth: Truth) -> dict[str, str]:
    """A negative has one feature: the rule that it breaks."""
    case = truth.case
    if truth.broken:
        return {RULE: f"{case.operator.format} {truth.broken[0]}"}
    found = {feature.name: feature.of(truth.conv) for feature in FEATURES}
    return found | {DATA: case.pattern} if case.pattern else found


@cache
def _feasible(profile: Profile, negatives: float, generated: bool) -> tuple[dict[Value, int], Array]:
    """A number for each value, and which pairs of numbers can occur. The diagonal is for single values."""
    groups: list[list[Value]] = []
    for s in profile.signatures if negatives < 1 else ():
        group = [(f.name, value) for f in FEATURES for value, can in f.possible(s, profile).items() if can]
        groups.append(group + [(DATA, pattern) for pattern in patterns(s, profile) if generated])
    for s in profile.signatures if negatives > 0 else ():
        rules = (rule for rule in RULES[s.op.format] if rule.provoke and rule.applies(s))
        groups += [[(RULE, f"{s.op.format} {rule.name}")] for rule in rules]
    order = [*(feature.name for feature in FEATURES), DATA, RULE]
    values = sorted(dict.fromkeys(v for group in groups for v in group), key=lambda v: order.index(v[0]))
    numbers = {value: i for i, value in enumerate(values)}
    together = np.zeros((len(values), len(values)), bool)
    for group in groups:
        rows = np.array([numbers[value] for value in group])
        together[rows[:, None], rows] = True
    names = np.array([name for name, _ in values])
    together &= (names[:, None] != names) | np.eye(len(values), dtype=bool)
    for a, b in CONFLICTS:
        if a in numbers and b in numbers:
            together[numbers[a], numbers[b]] = together[numbers[b], numbers[a]] = False
    return numbers, np.triu(together)


class Coverage:
    def __init__(self, profile: Profile, negatives: float, *, generated: bool = True) -> None:
        self._numbers, self.feasible = _feasible(profile, negatives, generated)
        self.values = list(self._numbers)
        self._counts = np.zeros((2, *self.feasible.shape), np.int64)
        self._waiting: list[tuple[Mapping[str, str], bool]] = []

    def add(self, found: Mapping[str, str], ran: bool) -> None:
        self._waiting.append((found, ran))
        if len(self._waiting) >= _BATCH:
            self.counts()

    def counts(self) -> Array:
        """For each pair of values, the cases that had both, and those of them that a kernel ran."""
        rows = np.zeros((len(self._waiting), len(self.values) + 1), np.float32)
        for row, (found, _) in zip(rows, self._waiting, strict=True):
            row[[self._numbers.get(value, -1) for value in found.items()]] = 1
        ran = np.array([ran for _, ran in self._waiting], bool)
        for total, chosen in zip(self._counts, (rows[:, :-1], rows[ran, :-1]), strict=True):
            total += (chosen.T @ chosen).astype(np.int64)
        self._waiting.clear()
        return self._counts

    def _pairs(self, mask: Array) -> Iterator[tuple[Value, Value]]:
        return ((self.values[i], self.values[j]) for i, j in np.argwhere(mask & self.feasible).tolist())

    def open_pairs(self) -> frozenset[tuple[Value, Value]]:
        """The pairs that no case has had, although a kernel has run each of their values."""
        reached, ran = self.counts()
        alone = ran.diagonal() > 0
        return frozenset(self._pairs((reached == 0) & alone[:, None] & alone))

    def summary(self) -> dict[str, Any]:
        reached, ran = self.counts() > 0
        single = np.eye(len(self.values), dtype=bool)
        result: dict[str, Any] = {}
        for name, kind in (("values", single), ("pairs", ~single)):
            feasible = self.feasible & kind
            result[name] = {
                "feasible": int(feasible.sum()),
                "reached": int((feasible & reached).sum()),
                "ran": int((feasible & ran).sum()),
                "not_reached": [_label(pair) for pair in self._pairs(kind & ~reached)],
                "never_ran": [_label(pair) for pair in self._pairs(kind & reached & ~ran)],
            }
        return result

    def table(self) -> dict[str, Any]:
        """Everything that a heat map needs, as plain data. A count of -1 marks a pair that cannot occur."""
        reached, ran = np.where(self.feasible | self.feasible.T, self.counts(), -1).tolist()
        return {"values": self.values, "reached": reached, "ran": ran}


def has_any(found: Mapping[str, str], pairs: frozenset[tuple[Value, Value]]) -> bool:
    return not pairs.isdisjoint(combinations(found.items(), 2))


def _label(pair: Sequence[Value]) -> str:
    return " with ".join(f"{name} {value}" for name, value in dict.fromkeys(pair))
