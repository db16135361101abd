"""Learning from a kernel's skips what it supports, so that fuzzing stops drawing the rest."""

from collections import Counter, deque
from dataclasses import replace

from genconv.operators import Operator, Signature
from genconv.profile import Measures, Profile, Range
from genconv.strategies.space import Space

_SKIPS_FOR_SIGNATURE = 4  # with no run, at a kernel's usual rate of taking cases
_SKIPS_FOR_OPERATOR = 12
_SKIPS_FOR_LIMIT = 3
_ENOUGH = 40  # skips, after which a signature is not tried again


class Support:
    """Its guesses can be too narrow, so `doubtful` gives the cases that would correct them."""

    def __init__(self, space: Space) -> None:
        self._space = space
        self._ran, self._skipped = Counter[Signature](), Counter[Signature]()
        self._seen: dict[str, Range] = {}  # the values in cases that ran
        self._skips = deque[tuple[Signature, Measures]](maxlen=300)
        self._limited: set[tuple[str, int]] = set()  # a setting, and which end of its range

    def add(self, signature: Signature, measures: Measures, ran: bool) -> None:
        if not ran:
            self._skipped[signature] += 1
            self._skips.append((signature, measures))
            return
        self._ran[signature] += 1
        for name, (low, high) in measures.items():
            seen = self._seen.get(name)
            if seen is None or low < seen.low or high > seen.high:
                self._seen[name] = (
                    Range(min(low, seen.low), max(high, seen.high)) if seen else Range(low, high)
                )

    def likely(self) -> Space:
        """The cases that the kernel seems to take."""
        if not (self._ran and self._skipped):
            return self._space
        ran = self._ran.total()
        patience = (ran + sum(self._skipped[s] for s in self._ran)) / ran
        by_operator = Counter[Operator]()
        for signature, skips in self._skipped.items():
            by_operator[signature.op] += skips
        live = {s.op for s in self._ran}
        profile = self._profile()
        signatures = tuple(
            s
            for s in self._space.signatures
            if s in profile.signatures
            and (
                s in self._ran
                or (
                    self._skipped[s] < _SKIPS_FOR_SIGNATURE * patience
                    and (s.op in live or by_operator[s.op] < _SKIPS_FOR_OPERATOR * patience)
                )
            )
        )
        space = replace(self._space, profile=profile, signatures=signatures)
        space = space.around(space.layers) if space.layers else space
        return space if space.signatures else self._space

    def doubtful(self) -> Space | None:
        """Cases outside `likely` that may yet run, if there are any."""
        likely = self.likely()
        open_ = [
            s for s in self._space.signatures if s not in likely.signatures and self._skipped[s] < _ENOUGH
        ]
        limited = likely.signatures if likely.profile != self._space.profile else ()
        signatures = tuple(s for s in self._space.signatures if s in open_ or s in limited)
        return replace(self._space, signatures=signatures, negatives=0.0) if signatures else None

    def _profile(self) -> Profile:
        """A limit is believed once it alone sets several skipped cases apart from all that ran."""
        evidence = Counter[tuple[str, int]]()
        for signature, measures in self._skips if self._ran.total() >= 4 else ():
            if signature in self._ran:
                beyond = [
                    (name, end)
                    for name, (low, high) in measures.items()
                    for end, outside in enumerate((low < self._seen[name].low, high > self._seen[name].high))
                    if outside
                ]
                evidence.update(beyond if len(beyond) == 1 else ())
        self._limited |= {limit for limit, count in evidence.items() if count >= _SKIPS_FOR_LIMIT}
        return self._space.profile.narrowed(
            {(name, end): self._seen[name][end] for name, end in self._limited}
        )
