"""Writing a case and reading it back, in its own format or another, keeps its meaning."""

import json
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings

import genconv
from genconv.errors import Inexpressible
from genconv.formats.reading import read_all
from genconv.kernels.adapter import Step, run_steps
from genconv.kernels.runtimes.lowering import as_tosa
from genconv.rules import broken_rules
from genconv.strategies import cases
from genconv.translate import translate
from genconv.versions import VERSIONS
from tests.helpers import contents, onnx_case, sample, store

SPECS = [("onnx", None), *(("tosa", version) for version in VERSIONS)]


@pytest.mark.parametrize(("spec", "version"), SPECS)
def test_write_then_read_gives_the_same_case(spec, version, tmp_path_factory):
    @given(cases(formats=[spec], tosa_version=version, negatives=0.3))
    @settings(max_examples=80)
    def check(case):
        (test,) = read_all([store(case, tmp_path_factory.mktemp("case") / "renamed, with spaces")])
        assert test.case == case
        assert test.fault() is None
        assert (test.expected is None) == bool(broken_rules(case))

    check()


def test_the_binary_alone_gives_the_same_case(tmp_path):
    for case in sample(60, negatives=0.3, formats="tosa"):
        folder = store(case, tmp_path / case.name)
        (folder / "test.json").unlink()
        assert genconv.load(folder) == [case]


@pytest.mark.parametrize("version", ["0.50", "0.60", "0.70", "0.80"])
def test_upgrading_keeps_the_output_or_names_the_obstacle(version):
    for case in sample(60, formats="tosa", tosa_version=version):
        if case.dtypes["output"] == "FP32" != case.dtypes["input"]:
            with pytest.raises(Inexpressible, match=r"TOSA 1\.0 has no"):
                translate(case, "tosa")
        else:
            upgraded = translate(case, "tosa")
            assert genconv.expected(upgraded).tobytes() == genconv.expected(case).tobytes()
            assert translate(upgraded, "tosa", version) == case


def test_translating_between_the_specs_keeps_every_output():
    moved = {"tosa": 0, "onnx": 0}
    for case in sample(500):
        want = genconv.expected(case)
        with suppress(Inexpressible):
            if case.operator.tosa:
                got = np.moveaxis(genconv.expected(translate(case, "onnx")), 1, -1)
            else:
                other, steps = as_tosa(case)
                got = run_steps([Step(genconv.expected, {"case": other}), *steps])
            assert (got.shape, got.tobytes()) == (want.shape, want.tobytes())
            moved[case.operator.format] += 1
    assert min(moved.values()) > 30


def test_convert_rewrites_a_corpus_unchanged(genconv, tmp_path):
    genconv("--count", 80, "--kernel", "none", "--out", "a")
    assert genconv("convert", "a", "--out", "b")["passed"] == 80
    before, after = ({k: v for k, v in contents(tmp_path / n).items() if "/" in k} for n in "ab")
    assert before.keys() == after.keys()
    for name, data in before.items():
        assert json.loads(data) == json.loads(after[name]) if name.startswith("onnx") else data == after[name]


def test_convert_loses_no_earlier_case_and_does_not_read_its_own_output(genconv):
    for seed in (1, 2):
        genconv("--count", 10, "--op", "Conv", "--seed", seed, "--kernel", "none", "--out", f"in/{seed}")
    genconv("convert", "in/1", "--out", "in/out")
    genconv("convert", "in/2", "--out", "in/out")
    genconv("convert", "in/1", "--out", "in/out")
    assert genconv("check", "in/out")["passed"] == 20
    assert genconv("convert", "in", "--out", "in/out")["passed"] == 20


def test_convert_refuses_what_it_cannot_keep_and_writes_the_rest(genconv, tmp_path):
    store(sample(1, ops="QLinearConv")[0], tmp_path / "in" / "requantised")
    store(sample(1, ops="Conv", ranks=[2], groups=1, finite=True)[0], tmp_path / "in" / "plain")
    result = genconv("convert", "in", "--format", "tosa", "--out", "out", status=2)
    assert "does not requantise" in result["errors"][0]
    assert genconv("check", "out")["passed"] == 1


def test_convert_fills_outputs_and_keeps_unknown_keys(genconv, tmp_path):
    case = onnx_case("Conv", {}, ("FP32", (1, 1, 2)), X=np.float32([[[1, 2]]]), W=np.float32([[[3]]]))
    path = store(case, tmp_path / "in") / "test.json"
    document = json.loads(path.read_text()) | {"owner": "me"}
    document["cases"][0]["requires"] = ["f16"]
    del document["cases"][0]["outputs"]["y"]["data"]
    path.write_text(json.dumps(document))
    genconv("convert", "in", "--out", "out", "--fill-expected")
    written = json.loads((tmp_path / "out/onnx/ai.onnx.Conv/test.json").read_text())
    assert (written["owner"], written["cases"][0]["requires"]) == ("me", ["f16"])
    assert written["cases"][0]["outputs"]["y"]["data"]["values"] == [3, 6]


def test_a_users_template_replaces_ours(genconv, tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/tosa.mlir.j2").write_text("// {{ op }}")
    genconv("--count", 1, "--op", "CONV3D", "--format", "mlir", "--kernel", "none", "--templates", "mine")
    assert [path.read_text() for path in tmp_path.rglob("*.mlir")] == ["// conv3d"]
