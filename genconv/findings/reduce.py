"""Shrinking a failing valid case: first its shape and attributes, then its data.

It works on the concrete arrays, so that it takes cases from any file, and so that a failure that hangs on
particular values survives a change of shape.
"""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import product
from math import prod

import numpy as np

from genconv.case import Accuracy
from genconv.conv import Conv
from genconv.dtypes import Array
from genconv.findings import edits
from genconv.findings.knobs import Knob, knobs
from genconv.findings.trial import Trial
from genconv.lowering import channels_first

_ROUNDS = 6
_FEW = 16
_CALLS_PER_ARRAY = 64
_LOWERED_ONE_BY_ONE = 4  # elements


def cost(conv: Conv) -> tuple[int, int]:
    return conv.macs, conv.x.size + conv.w.size


class Reducer:
    """`conv` is always a case that fails."""

    def __init__(self, trial: Trial) -> None:
        self.trial, self.conv = trial, trial.first.conv
        self.smallest = self.conv
        self.needs_values = True  # whether small values do not show the failure
        self._wrong: tuple[int, ...] = ()
        self._may_grow = True

    def plainest(self) -> Conv:
        """Turn every knob down as far as it goes, even where that takes a few more MACs."""
        # TOSA's statistical tests hold only for a data set as it was generated.
        if self._take([self.conv._replace(accuracy=Accuracy())]):
            self._shape()
            if not self._take(edits.with_small_values(self.conv)):
                self._take(_amplified(self.conv))
            self._shape()
            self.needs_values = not self._take(edits.with_small_values(self.conv))
            self._shape()
            self._try_one_row()
            self._try_extremes()
        return self.conv

    def _try_one_row(self) -> None:
        """Where a tensor's size counts, and not its shape, this makes every case end as the same one."""
        conv = self.conv
        for size in {prod(conv.y_shape), conv.x.size} - set(range(_FEW)):
            # At half the size it must pass, or the row would only be showing another bug.
            if self.trial.passes(edits.as_row(conv, size // 2)) and self._take([edits.as_row(conv, size)]):
                self.needs_values = False
                self._shape()
                return

    def _try_extremes(self) -> None:
        """A long sum may be only a way to reach a large value."""
        before = self.conv
        if before.taps > _FEW and self._take(_amplified(before)):
            self._shape()
            if 4 * self.conv.taps <= before.taps:
                self.needs_values = not self._take(edits.with_small_values(self.conv))
            else:
                self._take([before])

    def finish(self) -> Conv:
        """The smallest shape that was seen, with data that is mostly zeros and ones."""
        self._may_grow = False
        if self.smallest.macs < self.conv.macs and self._take([self.smallest]):
            self._shape()
        for name in ("x", "w", "bias", "x_zp", "w_zp", "x", "w"):
            if getattr(self.conv, name) is not None and self.conv.accuracy.data_set is None:
                self._simplify(name)
        self._take(_one_scale(self.conv))
        self._round()
        return self.conv

    def _take(self, candidates: Iterable[Conv]) -> bool:
        """Move to the first candidate that still fails."""
        for candidate in (each for one in candidates for each in edits.also_rescaled(one, self.conv)):
            if candidate.macs > (4 if self._may_grow else 1) * max(self.conv.macs, 1):
                continue
            verdict = self.trial.verdict(candidate)
            if verdict.kind == self.trial.kind:
                self.conv, self._wrong = candidate, ()
                self.smallest = min(candidate, self.smallest, key=cost)
                if verdict.wrong is not None and verdict.wrong.size:
                    wrong = channels_first(candidate.op, verdict.wrong)
                    self._wrong = tuple(map(int, np.unravel_index(wrong.argmax(), wrong.shape)))
                return True
        return False

    def _shape(self) -> None:
        # Floors first: most knobs go there at once, which makes the search for the others cheap.
        self._round(search=False)
        for _ in range(_ROUNDS):
            if not (self._round() or self._take(self._joint_moves())):
                break

    def _joint_moves(self) -> Iterator[Conv]:
        """What no knob reaches alone."""
        yield from edits.ungrouped(self.conv)
        for conv in edits.narrower(self.conv):
            yield from (conv, edits.refilled(conv))

    def _round(self, *, search: bool = True) -> bool:
        start, done = self.conv, set[str]()
        while knob := next((k for k in knobs(self.conv, self._wrong) if k.name not in done), None):
            done.add(knob.name)
            if not self._take(knob.turn(knob.floor)) and search:
                self._lower(knob)
        return self.conv is not start

    def _lower(self, knob: Knob) -> None:
        low = knob.floor
        for value in _probes(knob):
            if self._take(knob.turn(value)):
                break
            low = value
        # Bisect what is left between the last value that passed and the one that fails.
        while (now := self._knob(knob.name)) and now.value - low > 1:
            middle = (low + now.value) // 2
            if not self._take(now.turn(middle)) or (self._knob(knob.name) or now).value >= now.value:
                low = middle

    def _knob(self, name: str) -> Knob | None:
        return next((knob for knob in knobs(self.conv, self._wrong) if knob.name == name), None)

    def _set(self, name: str, places: Array, value: float | Array) -> bool:
        values = np.array(getattr(self.conv, name), order="C")
        values.reshape(-1)[places] = value
        return self._take([edits.changed(self.conv, name, values)])

    def _simplify(self, name: str) -> None:
        def flat() -> Array:
            with np.errstate(invalid="ignore"):
                return np.asarray(getattr(self.conv, name), np.float64).ravel()

        for value in (0, 1):
            stop = self.trial.calls + _CALLS_PER_ARRAY
            pending = deque([np.flatnonzero((flat() != 0) & (flat() != value))])
            while pending and self.trial.calls < stop and not self.trial.spent:
                places = pending.popleft()
                if places.size and not self._set(name, places, value) and places.size > 1:
                    pending += np.array_split(places, 2)
        rest = np.flatnonzero((flat() != 0) & (flat() != 1))
        if rest.size:
            for places in np.split(rest, rest.size) if rest.size <= _LOWERED_ONE_BY_ONE else [rest]:
                any(self._set(name, places, lower) for lower in _lower_values(flat()[places]))


def _probes(knob: Knob) -> Iterator[int]:
    """Lower values in rising order: small ones, then at and just past block sizes, and with the same tail."""
    powers = [1 << n for n in range(2, knob.value.bit_length())]
    values = {1, 2, 3, knob.value - 1, knob.value - 2}
    values.update(v for power in powers for v in (power, power + 1, power + knob.value % power))
    return iter(sorted(v for v in values if knob.floor < v < knob.value))


def _lower_values(values: Array) -> Iterator[Array]:
    """The same signs with smaller magnitudes, each a power of two."""
    least = np.abs(values[np.isfinite(values)]).min(initial=np.inf)
    if np.isfinite(values).all():
        yield from (np.sign(values) * 2.0**n for n in range(64) if 2.0**n <= least and (n < 9 or n % 4 == 0))


def _amplified(conv: Conv) -> Iterator[Conv]:
    """Extreme values throughout, with which a sum reaches a limit in fewer terms."""
    x, w = conv.types[:2]
    if conv.taps > 2 and not x.is_float:
        for x_value, w_value in product((x.high, x.low), (w.high, w.low)):
            yield conv._replace(
                x=np.full(conv.x.shape, x_value, x.numpy), w=np.full(conv.w.shape, w_value, w.numpy)
            )


def _one_scale(conv: Conv) -> Iterator[Conv]:
    """The three scales as one power of two."""
    if (requant := conv.requant) and requant.w_scale.size == 1:
        x_scale, w_scale, y_scale = (np.ones_like(scale) for scale in requant[:3])
        ratio = abs(requant.y_scale.item() / (requant.x_scale.item() * requant.w_scale.item() or 1))
        y_scale = np.asarray(y_scale * 2.0 ** np.clip(np.ceil(np.log2(ratio)), -100, 100), np.float32)
        yield conv._replace(requant=requant._replace(x_scale=x_scale, w_scale=w_scale, y_scale=y_scale))
