"""The committed fixtures are right, explained, and reproduce without genconv. The plugin replays them."""

import subprocess
import sys

import pytest

from genconv.findings import fixtures
from genconv.kernels.spec import BUILT_IN
from tests.helpers import ROOT

STORED = ROOT / "generated/regressions"
FIXTURES = [fixtures.read(folder) for folder in fixtures.folders(STORED)]


def test_every_fixture_is_a_right_test_with_a_reason(genconv):
    assert genconv("check", STORED)["passed"] == len(FIXTURES)
    assert sorted(fixtures.known_reasons(STORED)) == sorted(fixture.folder.name for fixture in FIXTURES)


def test_the_page_of_bugs_has_every_reason():
    page = (ROOT / "docs/bugs.md").read_text()
    assert [each.reason for each in FIXTURES if f"| {each.reason.partition(':')[0]} |" not in page] == []


@pytest.mark.external
@pytest.mark.parametrize("kernel", [name for name in BUILT_IN if name != "tosa-reference"])
def test_a_reproducer_fails_where_its_fixture_does(genconv, kernel):
    steady = [each for each in FIXTURES if each.record["kernel"] == kernel and not each.record["flaky"]]
    by_kind = {each.record["kind"]: each for each in steady}
    assert by_kind
    for fixture in by_kind.values():
        without_genconv = (
            "import sys, runpy; sys.modules['genconv'] = None; runpy.run_path(sys.argv[1], {}, '__main__')"
        )
        command = [sys.executable, "-c", without_genconv, fixture.folder / "reproduce.py"]
        done = subprocess.run(command, capture_output=True, text=True)
        failed = genconv(*fixture.replay().split()[1:], status=None)["failed"]
        assert bool(done.returncode) == bool(failed), fixture.folder.name
        assert not any(word in done.stderr for word in ("NameError", "SyntaxError", "ModuleNotFoundError"))
