"""Telling whether two failures have one cause, so that one bug gives one fixture.

A cause is what the plainest failing case still has: its traits. Nothing but a fix can prove two causes equal,
so this errs towards a second fixture for one bug, and away from hiding one bug behind another.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from math import prod
from typing import NamedTuple

import numpy as np

from genconv.conv import Conv
from genconv.findings import edits
from genconv.findings.knobs import Knob, knobs
from genconv.findings.mistakes import ANY_SHAPE
from genconv.operators import Signature
from genconv.oracles.integers import accumulate, largest_term, multipliers
from genconv.verdict import REFUSED, Truth, Verdict

# Sizes that stand in for each other, so that only their product counts.
_PRODUCTS = {"input channels": "taps", "kernel": "taps", "batch": "windows"}
_SIZES = ("taps", "windows", "output channels", "groups")
# What a failure that needs particular values may hold on to just to reach them.
_OFFSETS = {"input zero point", "weight zero point", "output zero point", "scales", "bias"}
_DERIVED = {"SAME", "VALID", "output_shape"}
_GEOMETRY = {"pad", "stride", "dilation", "leftover", *_DERIVED}
_RARE = {"per channel", "broadcast", "empty", *_DERIVED}
HUGE, NON_FINITE = "a huge scaled value", "non-finite input"
_SMALL = 4
_NO_COMPLAINT = re.compile(r"killed by|exited with|stopped,|.*(the kernel returned|exit status) \d+ *($|\()")


def traits_of(conv: Conv) -> dict[str, int]:
    values = defaultdict[str, list[int]](list)
    for knob in knobs(conv):
        values[_PRODUCTS.get(knob.trait, knob.trait)].append(knob.value)
    found = {name: (prod if name in _SIZES else max)(each) for name, each in values.items() if name}
    corners = {
        "empty": not conv.x.size,
        NON_FINITE: not np.isfinite(conv.x).all(),
        HUGE: _overshoots(conv),
    }
    return found | {name: 1 for name, present in corners.items() if present}


def _overshoots(conv: Conv) -> bool:
    """Whether a sum or a term, once scaled, is so far out of range that this alone may be the trouble."""
    if not conv.requant:
        return False
    gain, term = multipliers(conv, conv.requant), largest_term(conv)
    return bool(np.abs(np.maximum(np.abs(accumulate(conv)), term) * gain).max(initial=0) > 2**22)


def scope_of(signature: Signature) -> str:
    """The operator and operand types, which decide what code a kernel runs."""
    return f"{signature.op} {signature.types.x} x {signature.types.w}"


def _family(signature: Signature) -> str:
    return " x ".join(d.name if d.is_float else f"{max(d.bits, 8)}-bit" for d in signature.types[:2])


def _words(verdict: Verdict) -> str:
    """The start of an error message without its numbers, and the line that raised it."""
    text = verdict.message.removeprefix(REFUSED)
    if verdict.kind not in ("crash", "rejected-valid") or _NO_COMPLAINT.match(text):
        return ""
    words = re.findall(r"[A-Za-z_.]{2,}", text)[:5]
    return " ".join(words + re.findall(r"\S+\.py:\d+", text)[-1:]) if len(words) > 2 else ""


class Cause(NamedTuple):
    kind: str
    words: str  # of the kernel's own complaint, if it made one
    scope: str
    path: str
    transposed: bool
    rules: tuple[str, ...] = ()  # for a negative, all that counts: each with its format
    traits: Mapping[str, int] = {}
    values: str = ""  # if small values do not show it, the family of its types
    mistake: str | None = None
    flaky: bool = False
    runaway: bool = False  # the kernel hangs, or has to be stopped
    spared: tuple[str, ...] = ()  # the scopes and paths on which its case was tried, and passed
    narrow: bool = False  # it passes once a strided axis has more than its one input or output

    @classmethod
    def of(
        cls, verdict: Verdict, truth: Truth, path: str, plain: Conv | None = None, *, values: bool = True
    ) -> "Cause":
        """`plain` is the plainest failing case, and `values` whether small values do not show the failure."""
        signature = truth.case.signature
        rules = tuple(f"{signature.op.format} {rule}" for rule in truth.broken)
        traits = {} if rules else traits_of(plain or truth.conv)
        if plain and HUGE in traits:  # the rest of the case only serves to make that value
            traits, values = {HUGE: 1}, True
        family = "" if not values else NON_FINITE if plain and NON_FINITE in traits else _family(signature)
        where = scope_of(signature), path, signature.op.transposed
        return cls(verdict.kind, _words(verdict), *where, rules, traits, family)

    def _reaches(self, other: "Cause") -> bool:
        """Whether this cause could be at work where `other` showed. One bug may crash, or only miscompute."""
        shaped = not _GEOMETRY.isdisjoint(self.traits)
        return (
            self.rules == other.rules
            and (self.kind == other.kind or (shaped and "timeout" not in (self.kind, other.kind)))
            and not {other.scope, other.path} & set(self.spared)
            and not (shaped and self.transposed != other.transposed)
        )

    def _needs(self, loose: bool = False) -> dict[str, int]:
        return {k: v for k, v in self.traits.items() if not ((loose or self.values) and k in _OFFSETS)}

    def same(self, other: "Cause") -> bool:
        """Whether `other`, which is shrunk too, is this cause again."""
        if self.flaky or other.flaky:
            return (self.flaky, self.kind, self.rules) == (other.flaky, other.kind, other.rules)
        loose = bool(self.values or other.values)
        mine, theirs = self._needs(loose), other._needs(loose)
        if (self.mistake == other.mistake in ANY_SHAPE) or HUGE in mine.keys() & theirs.keys():
            return self.kind == other.kind
        if self.words and self.words == other.words and (mine.keys() & theirs.keys()) - {"windows"}:
            return True
        if self.narrow and other.narrow:  # so rare that neither sizes nor types set two of these apart
            geometry = [(_GEOMETRY - {"leftover"}).intersection(traits) for traits in (mine, theirs)]
            return geometry[0] == geometry[1] and self.transposed == other.transposed
        if not self._reaches(other):
            return False
        nested = mine.keys() <= theirs.keys() or theirs.keys() <= mine.keys()
        if self.mistake and other.mistake:
            return nested and self.mistake == other.mistake
        if nested and self.values == other.values == NON_FINITE:  # pads come and go with where the value lies
            return mine.keys() ^ theirs.keys() <= {"pad", "windows"}
        # Whether small values show a failure can be chance, if a distinctive shape is what it is about.
        shaped = not _GEOMETRY.isdisjoint(mine) or min(max([0, *t.values()]) for t in (mine, theirs)) > _SMALL
        if self.values != other.values and not (shaped and not (self.values and other.values)):
            return False
        # A pad or stride brings a second window with it, and beside a rare trait no small size matters.
        slight = (*_SIZES, "leftover") if mine.keys() & theirs.keys() & _RARE else ("windows",)
        for name in mine.keys() | theirs.keys():
            low, high = sorted((mine.get(name, 0), theirs.get(name, 0)))
            # How soon a sum reaches a limit depends on its data.
            slack = 4 if self.values and other.values and name == "taps" else 1.6
            if not (low or name in slight) or high > max(slack * low + 1, _SMALL):
                return False
        return True

    def may_be(self, causes: Iterable["Cause"]) -> bool:
        """Whether this failure, unshrunk and taken to need values, has all that one of these causes needs."""
        return any(
            not cause.flaky
            and cause._reaches(self)
            and cause.values in ("", NON_FINITE, self.values)
            and all(self.traits.get(name, 0) > (size - 1) // 2 for name, size in cause._needs().items())
            for cause in causes
        )

    def defused(self, conv: Conv, turn: int) -> Conv | None:
        """`conv` without one of the things that this cause needs. `turn` rotates through them."""
        needs = self._needs()
        names = [name for name in sorted(needs) if name not in _SIZES or needs[name] > _SMALL] or sorted(
            needs
        )
        names = ["values"] if self.values else [name for name in names if name != "empty"]
        if not names:
            return None
        if (name := names[turn % len(names)]) == "values":
            return [*edits.with_small_values(conv)][HUGE in needs]
        tried = set[str]()
        while knob := next(_knobs_for(conv, name, tried), None):
            tried.add(knob.name)
            conv = next(iter(knob.turn(knob.floor)), conv)
        return conv


def _knobs_for(conv: Conv, trait: str, tried: set[str]) -> Iterator[Knob]:
    return (k for k in knobs(conv) if _PRODUCTS.get(k.trait, k.trait) == trait and k.name not in tried)
