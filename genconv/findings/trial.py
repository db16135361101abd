"""Asking whether another case fails as the first one did."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from math import inf

import numpy as np

from genconv.case import Case
from genconv.conv import Conv
from genconv.lifting import lift
from genconv.profile import Profile
from genconv.strategies.float_data import suits
from genconv.verdict import PASS, SKIP, Truth, Verdict


@dataclass
class Trial:
    """Candidates must break the same rules as the first case, and fail with the same kind."""

    first: Truth
    kind: str
    run: Callable[[Truth], Verdict]
    profile: Profile = Profile()  # noqa: RUF009
    budget: int = 1000  # kernel calls
    deadline: float = inf  # on the monotonic clock
    calls: int = 0
    _seen: dict[bytes, Verdict] = field(default_factory=dict)

    def __post_init__(self) -> None:
        # A case from a file may lie outside the profile, or in a corner that the strategies avoid.
        valid = not self.first.broken
        self._limits = [
            limit for limit in (self.profile.admits, _is_settled) if valid and limit(self.first.conv)
        ]

    def verdict(self, candidate: Case | Conv) -> Verdict:
        """A skip if the candidate is out of bounds, or the budget is spent."""
        if isinstance(candidate, Conv):
            if not all(limit(candidate) for limit in self._limits):
                return Verdict(SKIP)
            candidate = lift(candidate, self.first.case.name)
        key = candidate.digest()
        if key not in self._seen:
            truth = Truth(candidate, self.first.tolerance)
            if self.spent or truth.broken != self.first.broken or truth.unpredictable:
                return Verdict(SKIP)
            self.calls += 1
            self._seen[key] = self.run(truth)._replace(output=None)
        return self._seen[key]

    @property
    def spent(self) -> bool:
        return self.calls >= self.budget or time.monotonic() > self.deadline

    def fails(self, candidate: Case | Conv) -> bool:
        return self.verdict(candidate).kind == self.kind

    def passes(self, candidate: Case | Conv) -> bool:
        return self.verdict(candidate).kind == PASS


def _is_settled(conv: Conv) -> bool:
    """Whether the spec says where a NaN or infinity in the input, if there is one, may spread."""
    if not conv.types.x.is_float or np.isfinite(conv.x).all():
        return True
    return suits("non-finite", conv, Profile()) and (conv.local_bound or not conv.op.tosa)
