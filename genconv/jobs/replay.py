"""Running stored fixtures again, each on the setting on which it was found."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from genconv.errors import BadFile
from genconv.findings import fixtures
from genconv.findings.fixtures import Fixture
from genconv.formats.reading import read_all
from genconv.formats.stored import Stored
from genconv.jobs.pool import Pool
from genconv.jobs.tally import Ruling, own_ruling
from genconv.kernels.adapter import Setting
from genconv.kernels.runner import runner_for
from genconv.kernels.spec import Kernel


class Replay(NamedTuple):
    fixture: Fixture
    ruling: Ruling
    version: str  # of the kernel now


def rule_on(test: Stored, kernel: Kernel, setting: Setting | None = None) -> Ruling:
    """The worst of the test's own verdict and the kernel's, on all its settings and the one given."""
    own = own_ruling(test)
    if own.kind != "pass":
        return own
    runner = runner_for(kernel)
    extra = [setting] if setting and setting.path in runner.adapter.paths else []
    setting, verdict = runner.run_all(test.truth, extra or runner.settings)
    return Ruling(verdict.kind, verdict.message, str(setting))


def replay(root: Path, kernel: Kernel, pool: Pool, errors: list[str]) -> Iterator[Replay]:
    """The fixtures below `root` that were found on this kernel. Unreadable ones are added to `errors`."""
    units = []
    for folder in fixtures.folders(root):
        try:
            fixture = fixtures.read(folder)
        except BadFile as error:
            errors.append(str(error))
            continue
        if fixture.record["kernel"] == kernel.name:
            items = list(read_all([folder]))
            errors += [item.message for item in items if not isinstance(item, Stored)]
            units.append((fixture, [item for item in items if isinstance(item, Stored)]))
    return pool.map(partial(_replay, kernel), units)


def _replay(kernel: Kernel, unit: tuple[Fixture, list[Stored]]) -> Replay:
    fixture, tests = unit
    rulings = [rule_on(test, kernel, fixture.setting) for test in tests] or [Ruling("bad-test", "unreadable")]
    return Replay(fixture, max(rulings, key=lambda ruling: ruling.failed), runner_for(kernel).version())
