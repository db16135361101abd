"""Other people's tests read, check and convert as they are."""

import shutil

import numpy as np
import pytest

from genconv.formats.reading import read_all

pytestmark = pytest.mark.external


def test_old_conformance_tests_come_back_byte_for_byte(genconv, tmp_path, shared):
    originals = sorted((shared / "examples/tosa").glob("*/test.json"))
    for number, path in enumerate(originals):  # on one line, so that copying the text would not do
        (tmp_path / "in" / path.parent.name).mkdir(parents=True)
        (tmp_path / "in" / path.parent.name / "test.json").write_text(" ".join(path.read_text().split()))
        shutil.copy(path, tmp_path / f"{number}.json")
    assert genconv("convert", "in", "--out", "out")["passed"] == 4
    for path in originals:
        (written,) = tmp_path.glob(f"out/**/{path.parent.name}/test.json")
        assert written.read_bytes() == path.read_bytes()
    broken = [genconv("show", f"{number}.json")["broken"] for number in range(4)]
    assert [rules[:1] for rules in broken] == [[], ["PadSmallerZero"], ["StrideSmallerOne"], []]


def test_the_published_case_file_matches_the_oracle(shared):
    tests = list(read_all([shared / "examples/onnx"]))
    assert [test.fault() for test in tests] == [None] * 59
    assert sum(test.expected is not None for test in tests) == 18


def test_arms_tests_check_clean_and_a_spoilt_output_is_caught(genconv, tmp_path, shared):
    shutil.copytree(shared / "data/tosa", tmp_path / "arm")
    assert genconv("check", "arm")["passed"] == 40
    outputs = [path for path in sorted(tmp_path.rglob("expected-0.npy")) if np.load(path).dtype.kind == "i"]
    for path in outputs:
        values = np.load(path)
        values.flat[-1] += 1
        path.unlink()
        np.save(path, values)
    failures = genconv("check", "arm", status=1)["failures"]
    assert [failure["kind"] for failure in failures] == ["bad-test"] * len(outputs)
