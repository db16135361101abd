"""A corpus and a fixture in each released format version still open whole. Never regenerate these samples."""

import shutil

import pytest

from tests.helpers import EXAMPLES, ROOT


@pytest.fixture(autouse=True)
def samples(tmp_path):
    shutil.copytree(ROOT / "tests/stored", tmp_path, dirs_exist_ok=True)
    shutil.copy(EXAMPLES / "my_kernel.py", tmp_path)


def test_a_version_1_corpus(genconv, tmp_path):
    checked = genconv("check", "corpus-1")
    assert (checked["passed"], checked["negatives"]) == (4, 2)
    assert 'id="cases">4<' in (tmp_path / genconv("report", "corpus-1")["path"]).read_text()
    assert genconv("--count", 1, "--out", "corpus-1", "--kernel", "none")["moved"] == []
    assert genconv("check", "corpus-1")["cases"] == 1


def test_a_version_1_fixture_still_stands_for_its_cause(genconv):
    search = ("--kernel", "my_kernel.py:conv", "--op", "CONV2D", "--negatives", 0, "--count", 20, "--seed", 9)
    result = genconv("nightly", *search, "--fixtures", "fixtures-1")
    assert (len(result["known"]), result["new"], result["failed"] > 0) == (1, [], True)


def test_a_later_version_is_refused_by_name(genconv, tmp_path):
    path = tmp_path / "corpus-1/manifest.jsonl"
    path.write_text(path.read_text().replace('"format_version":1', '"format_version":2'))
    assert "needs a newer genconv" in genconv("report", "corpus-1", status=2, text=True)
