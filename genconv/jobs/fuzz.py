"""Searching for failures, and saving each distinct one as a fixture."""

import shutil
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from math import inf
from pathlib import Path
from typing import Any

from genconv.conv import Layer
from genconv.findings import fixtures
from genconv.findings.finding import Finding
from genconv.findings.fixtures import Fixture
from genconv.jobs.pool import Pool
from genconv.jobs.support import Support
from genconv.jobs.sweep import Known, Result, Sweep, match, sweep
from genconv.jobs.tally import Tally
from genconv.kernels.spec import Kernel
from genconv.lowering import macs
from genconv.sampling import Sampler
from genconv.strategies.space import Space
from genconv.verdict import SKIP

_GIVE_UP = 2_000  # skips in a row
_NEAR = 16  # how many findings the search stays near


@dataclass(frozen=True)
class Search:
    space: Space
    seed: int
    out: Path
    count: float = inf  # cases that a kernel runs
    seconds: float = inf
    max_failures: float = inf
    shard: tuple[int, int] = (1, 1)


@dataclass
class Entry:
    """A cause, its fixture, and what this run has seen of it."""

    fixture: Fixture
    known: Known
    new: bool = False  # its fixture was written by this run
    stored: bool = False  # its fixture was replayed before the search
    index: int = 0  # of its first sighting
    case: str = ""
    written: dict[str, bytes] = field(default_factory=dict)

    def json(self) -> dict[str, Any]:
        record = self.fixture.record
        return {
            "case": self.fixture.folder.name,
            **{key: record[key] for key in ("kernel", "kind")},
            "index": self.index,
            "path": str(self.fixture.folder),
            **{key: record[key] for key in ("macs", "label", "flaky", "diagnosis")},
            "message": record["symptom"],
            "shrunk": record["case"],
            "setting": str(self.fixture.setting),
            "first_case": self.case,
            "sightings": self.known.sightings,
            "new": self.new,
            "stored": self.stored,
            "known": self.fixture.reason,
            "replay": self.fixture.replay(),
        }


class Campaign:
    """Fuzzing one kernel. The same seed and count give the same result with any number of workers."""

    def __init__(self, search: Search, kernel: Kernel, tally: Tally, failing: Sequence[Fixture]) -> None:
        self.search, self.kernel, self.tally = search, kernel, tally
        self.entries = [Entry(fixture, Known(tuple(fixture.causes), 0), stored=True) for fixture in failing]
        self.ran = 0
        self._support, self._idle, self._layers = Support(search.space), 0, list[Layer]()

    @property
    def found(self) -> list[Entry]:
        return sorted(
            (entry for entry in self.entries if entry.known.sightings), key=lambda entry: entry.index
        )

    def run(self, pool: Pool, advance: Callable[[int], object], announce: Callable[[Entry], object]) -> None:
        # A unit is planned from all results but the last few. How few must not depend on the workers.
        for results in pool.map(sweep, self._units(), window=lambda done: min(3 + done // 4, 256)):
            before = self.ran
            for result in results:
                self._add(result, announce)
                if self._done():
                    break
            advance(self.ran - before)
            if self._done():
                break

    def _done(self) -> bool:
        search = self.search
        enough = search.max_failures < inf and len(self.found) >= search.max_failures
        return enough or self.ran >= search.count or self._idle >= _GIVE_UP

    def _units(self) -> Iterator[Sweep]:
        search, start = self.search, (self.search.shard[0] - 1) << 32
        deadline = time.time() + search.seconds if search.seconds < inf else None
        for number in count():
            if deadline and time.time() > deadline:
                return
            space, size, wanted = self._support.likely(), min(16 + 4 * number, 200), frozenset[Any]()
            if number % 4 == 3 and (doubtful := self._support.doubtful()):
                space, size = doubtful, 16
            elif number % 16 == 9 and self._layers and (near := space.around(tuple(self._layers))).signatures:
                space, size = replace(near, negatives=0.0), size // 2
            elif number % 8 == 6 and number > 16 and self.tally.coverage:
                wanted, size = self.tally.coverage.open_pairs(), size // 2
            known = tuple(entry.known for entry in self.entries)
            sampler, indices = Sampler(space, search.seed), range(start, start + size)
            yield Sweep(
                self.kernel,
                search.space.profile,
                sampler,
                indices,
                known,
                wanted,
                search.count - self.ran,
                deadline,
            )
            start += size

    def _add(self, result: Result, announce: Callable[[Entry], object]) -> None:
        ran = result.outcome.rulings[self.kernel.name].kind != SKIP
        self.tally.add(result.outcome)
        if result.measures:
            self._support.add(result.signature, result.measures, ran)
        self.ran, self._idle = self.ran + ran, 0 if ran else self._idle + 1
        number, finding = result.cause, result.finding
        if finding and number is None:  # another unit may have found it in the meantime
            number = match([entry.known for entry in self.entries], finding.cause)
            if number is None:
                number = self._enter(finding)
        if number is None:
            return
        entry = self.entries[number]
        if finding and macs(finding.case) < entry.known.macs and not finding.cause.flaky:
            self._improve(entry, finding)
        entry.known = entry.known._replace(sightings=entry.known.sightings + 1)
        if entry.known.sightings == 1:
            entry.index, entry.case = self.ran, result.outcome.name
            if result.layer:
                self._layers = [*self._layers, result.layer][-_NEAR:]
            announce(entry)

    def _save(self, finding: Finding, index: int, earlier: Known | None = None) -> Entry:
        origin = {"seed": self.search.seed, "index": index, "profile": self.search.space.profile.settings()}
        fixture, new = fixtures.save(
            finding, self.kernel, self.search.out, origin, earlier.forms if earlier else ()
        )
        known = Known(tuple(fixture.causes), macs(finding.case) * new, earlier.sightings if earlier else 0)
        return Entry(fixture, known, new, index=index, written=_contents(fixture.folder) if new else {})

    def _enter(self, finding: Finding) -> int:
        entry = self._save(finding, self.ran)
        for number, other in enumerate(self.entries):
            if other.fixture.folder == entry.fixture.folder:  # the same case: one cause in another form
                other.known = other.known._replace(forms=(*other.known.forms, finding.cause))
                return number
        self.entries.append(entry)
        return len(self.entries) - 1

    def _improve(self, entry: Entry, finding: Finding) -> None:
        """Replace a fixture of this run by a smaller one, unless someone has touched it."""
        if _contents(entry.fixture.folder) == entry.written:
            better = self._save(finding, entry.index, entry.known)
            if better.new:
                shutil.rmtree(entry.fixture.folder)
                entry.fixture, entry.known, entry.written = better.fixture, better.known, better.written


def _contents(folder: Path) -> dict[str, bytes]:
    return {path.name: path.read_bytes() if path.is_file() else b"" for path in folder.glob("*")}
