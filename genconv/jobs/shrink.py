"""Reducing failing cases from files."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from genconv.findings import fixtures
from genconv.findings.finding import Investigation
from genconv.jobs.fuzz import Entry
from genconv.jobs.pool import Pool
from genconv.jobs.replay import replay
from genconv.jobs.sources import Selection
from genconv.jobs.sweep import Known, match
from genconv.jobs.tally import Outcome, Ruling, Tally
from genconv.kernels.runner import runner_for
from genconv.kernels.spec import Kernel
from genconv.profile import Profile


def shrink(selection: Selection, kernels: Sequence[Kernel], profile: Profile, out: Path) -> dict[str, Any]:
    """Save a fixture for each distinct cause among the selected cases that fail."""
    tally, entries = Tally(), dict[Kernel, list[Entry]]()
    for kernel in kernels:
        stored = [each.fixture for each in replay(out, kernel, Pool(), []) if each.ruling.failed]
        entries[kernel] = [Entry(fixture, Known(tuple(fixture.causes), 0), stored=True) for fixture in stored]
    for index, test in enumerate(selection.tests()):
        rulings = {}
        for kernel in kernels if not test.misdeclared else ():
            runner, found = runner_for(kernel), entries[kernel]
            setting, verdict = runner.run_all(test.truth)
            rulings[kernel.name] = Ruling(verdict.kind, verdict.message)
            if not verdict.failed:
                continue
            work = Investigation(runner, setting, test.truth, verdict, profile)
            if (number := match([entry.known for entry in found], work.cause)) is None:
                number = match([entry.known for entry in found], work.named_cause)
            if number is None:
                origin = {"seed": test.provenance.get("seed"), "index": index, "profile": profile.settings()}
                fixture, new = fixtures.save(work.finding(), kernel, out, origin)
                found.append(Entry(fixture, Known(tuple(fixture.causes), 0), new))
            entry = found[-1 if number is None else number]
            if not entry.known.sightings:
                entry.index, entry.case = index, test.case.name
            entry.known = entry.known._replace(sightings=entry.known.sightings + 1)
        tally.add(Outcome.of(test, rulings))
    tally.failures = [entry.json() for found in entries.values() for entry in found if entry.known.sightings]
    if not tally.failures:
        tally.errors.append(
            f"nothing to shrink: no case fails on {', '.join(kernel.name for kernel in kernels)}"
        )
    return tally.json() | {"out": str(out)}
