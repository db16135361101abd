"""Judging stored tests, and running them on kernels."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from genconv.coverage import Coverage
from genconv.formats.junit import Test
from genconv.formats.stored import Stored, Unread
from genconv.jobs.pool import Pool
from genconv.jobs.sources import Selection, Unit, batches
from genconv.jobs.tally import Outcome, Tally, cross_check, own_ruling
from genconv.kernels.spec import Kernel
from genconv.profile import Profile
from genconv.verdict import SKIP


def outcomes(selection: Selection, kernels: tuple[Kernel, ...], pool: Pool) -> Iterator[Outcome | Unread]:
    for results in pool.map(partial(_check, selection, kernels), selection.units(pool, split=bool(kernels))):
        yield from results


def check(
    selection: Selection,
    kernels: tuple[Kernel, ...],
    pool: Pool,
    watch: Callable[[Outcome | Unread], object] = lambda result: None,
) -> dict[str, Any]:
    tally, index = Tally(Coverage(Profile(), 0.5, generated=False)), 0
    for result in outcomes(selection, kernels, pool):
        watch(result)
        if isinstance(result, Unread):
            tally.unread(result)
        else:
            tally.add(result, index)
            index += 1
    if kernels and not tally.ran:
        tally.errors.append(f"{', '.join(kernel.name for kernel in kernels)} ran no case at all")
    elif selection.names and not index:
        tally.errors.append(f"there is no case named {selection.names[0]!r}")
    return tally.json()


def _check(selection: Selection, kernels: tuple[Kernel, ...], unit: Unit) -> list[Outcome | Unread]:
    results: list[Outcome | Unread] = []
    for batch in batches(selection.items(unit)):
        runnable = [
            t for t in batch if isinstance(t, Stored) and not (t.misdeclared or t.truth.unpredictable)
        ]
        rulings = dict(zip(map(id, runnable), cross_check(runnable, kernels, every_path=True), strict=True))
        for item in batch:
            if isinstance(item, Unread):
                results.append(item._replace(source=None))
            else:
                outcome = Outcome.of(item, rulings.get(id(item), {}), item.origin)
                results.append(outcome._replace(own=own_ruling(item), seeded=bool(item.seeded)))
    return results


def junit_tests(result: Outcome | Unread) -> Iterator[Test]:
    if isinstance(result, Unread):
        yield Test("genconv", result.origin, "error" if result.bad else "skipped", result.message)
        return
    for who, ruling in {"genconv": result.own, **result.rulings}.items():
        outcome = "failure" if ruling.failed else "skipped" if ruling.kind == SKIP else ""
        yield Test(who, result.name, outcome, f"{ruling.kind}: {ruling.message}", result.path)
