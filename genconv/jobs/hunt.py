"""A whole fuzz run: replay what is stored, search each kernel, and keep the totals for the report."""

import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from genconv.coverage import Coverage
from genconv.findings import fixtures
from genconv.jobs.fuzz import Campaign, Entry, Search
from genconv.jobs.pool import Pool
from genconv.jobs.replay import Replay, replay
from genconv.jobs.tally import Tally
from genconv.kernels.spec import Kernel

LAST_RUN = ".genconv-run.json"


class Hunt(NamedTuple):
    summary: dict[str, Any]
    replays: list[Replay]


def hunt(
    search: Search,
    kernels: Sequence[Kernel],
    pool: Pool,
    stored: Path,
    advance: Callable[[int], object] = lambda cases: None,
    announce: Callable[[Entry], object] = lambda entry: None,
) -> Hunt:
    """A fixture in `stored` that still fails stands for its cause. Ctrl-C ends the search early."""
    tally = Tally(Coverage(search.space.profile, search.space.negatives))
    fixtures.known_reasons(stored)  # a mistake in it should not wait for the end of the run
    unreadable, replays, interrupted = list[str](), list[Replay](), False
    search = replace(search, seconds=search.seconds / len(kernels))
    for kernel in kernels:
        left = search.max_failures - len(tally.failures)
        if interrupted or left <= 0:
            break
        mine = list(replay(stored, kernel, pool, unreadable))
        failing = [
            each.fixture for each in mine if each.ruling.failed or each.fixture.record["label"] == "flaky"
        ]
        campaign = Campaign(replace(search, max_failures=left), kernel, tally, failing)
        try:
            if search.count:
                campaign.run(pool, advance, announce)
        except KeyboardInterrupt:
            interrupted = True
        replays += mine
        tally.failures += [entry.json() for entry in campaign.found]
    tally.failures.sort(key=lambda failure: (bool(failure["label"]), failure["label"] == "invalid input"))
    if not tally.ran and not interrupted:
        tally.errors.append(f"{', '.join(kernel.name for kernel in kernels)} ran no case at all")
    if tally.ran:
        names = [failure["case"] for failure in tally.failures]
        search.out.mkdir(parents=True, exist_ok=True)
        (search.out / LAST_RUN).write_text(
            json.dumps(tally.figures() | {"seed": search.seed, "findings": names})
        )
    extra = {"seed": search.seed, "out": str(search.out), "interrupted": interrupted}
    return Hunt(tally.json() | extra | {"warnings": list(dict.fromkeys(unreadable))}, replays)
