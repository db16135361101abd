"""Files as people save them read the same. Damaged ones get an error that gives the place."""

import io
import json
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from genconv import expected, load
from genconv.describe import describe
from genconv.errors import BadFile
from genconv.formats.reading import read_all
from genconv.formats.stored import Stored
from tests.helpers import contents, sample, store

TOSA = sample(1, 5, ops="CONV2D", dtypes="INT4", channels=3, kernel=2, batch=1)[0]
OLD = sample(1, 5, ops="TRANSPOSE_CONV2D", tosa_version="0.60", channels=3, kernel=2, batch=1)[0]
ONNX = sample(1, 5, ops="QLinearConv", ranks=[1], channels=3, kernel=2, batch=1)[0]
SAVED = {
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "minified": lambda text: re.sub(r"\s", "", text).encode(),
    "quoted keys": lambda text: re.sub(r"(?m)^( *)(\w+):", r'\1"\2":', text).encode(),
    "defaults left out": lambda text: re.sub(
        r",\s*(variable|is_unranked|local_bound): false", "", text
    ).encode(),
}


@pytest.mark.parametrize("case", [TOSA, OLD, ONNX], ids=["tosa", "old", "onnx"])
@pytest.mark.parametrize("form", SAVED)
def test_how_a_file_was_saved_changes_nothing(case, form, tmp_path):
    for path in store(case, tmp_path / "a b").glob("*.json"):
        path.write_bytes(SAVED[form](path.read_text()))
    assert load(tmp_path) == [case]


def test_an_input_may_be_in_the_conformance_suites_json(tmp_path):
    folder = store(OLD, tmp_path / "t")
    (folder / "input-0.npy").unlink()
    (folder / "input-0.json").write_text(json.dumps({"type": "int32", "data": OLD.x.astype(float).tolist()}))
    assert load(folder) == [OLD]


def test_a_lone_graph_gets_a_seeded_input_and_says_so(genconv, tmp_path):
    (store(TOSA, tmp_path / "t") / "test.json").rename(tmp_path / "lone.json")
    result = genconv("check", "lone.json", "--kernel", "onnxruntime")
    assert (result["passed"], result["seeded"]) == (1, 1)


def case_file(tmp_path, x, y=None, **document):
    """A Conv that copies four values."""
    shape = {"dtype": "float32", "shape": [1, 1, 4]}
    one = {"dtype": "float32", "shape": [1, 1, 1], "data": {"kind": "constant", "value": 1}}
    case = {"name": "c", "inputs": {"x": shape | {"data": x}, "w": one}, "outputs": {"y": shape | (y or {})}}
    path = tmp_path / "ai.onnx.Conv" / "test.json"
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps(document | {"cases": [case]}))
    return path


@pytest.mark.parametrize(
    ("data", "values"),
    [
        ({"kind": "cycle", "values": [1, 2, 3]}, [1, 2, 3, 1]),
        ({"kind": "linspace", "start": 0, "end": 3}, [0, 1, 2, 3]),
        ({"kind": "values", "values": {"$ref": "#/fixtureArrays/a"}}, [4, 3, 2, 1]),
        ({"kind": "values", "values": [0, "NaN", "Infinity", "-Infinity"]}, [0, np.nan, np.inf, -np.inf]),
    ],
)
def test_each_data_kind_is_expanded(data, values, tmp_path):
    (case,) = load(case_file(tmp_path, data, fixtureArrays={"a": [4, 3, 2, 1]}))
    np.testing.assert_array_equal(expected(case).ravel(), values)


def test_an_unknown_data_kind_is_a_counted_skip(genconv, tmp_path):
    result = genconv("check", case_file(tmp_path, {"kind": "fillFloat32"}))
    assert (result["cases"], result["skipped"]) == (1, 1)
    assert "fillFloat32" in str(result["skips"])


@pytest.mark.parametrize(("tolerance", "status"), [(0.2, 0), (0.05, 1)])
def test_a_files_own_tolerance_counts(genconv, tmp_path, tolerance, status):
    y = {"data": {"kind": "constant", "value": 1.1}, "tolerance": tolerance}
    result = genconv("check", case_file(tmp_path, {"kind": "constant", "value": 1}, y), status=status)
    assert [failure["kind"] for failure in result["failures"]] == ["bad-test"] * status


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))


def test_a_label_that_contradicts_the_content_is_a_bad_test(tmp_path):
    folder = store(TOSA, tmp_path / "t")
    edit(folder / "desc.json", '"expected_failure": false', '"expected_failure": true')
    assert [test.fault() for test in read_all([folder])] == [
        "desc.json says that it is invalid, but it is valid"
    ]


def test_other_operators_are_counted_and_a_bad_file_stops_nothing(genconv, tmp_path):
    store(TOSA, tmp_path / "good")
    edit(store(OLD, tmp_path / "other") / "test.json", '"TRANSPOSE_CONV2D"', '"ADD"')
    cut = store(ONNX, tmp_path / "cut") / "test.json"
    cut.write_bytes(cut.read_bytes()[:300])
    result = genconv("check", ".", status=2)
    assert (result["passed"], result["not_convolutions"]) == (1, 1)
    assert re.match(r"cut/test.json: line \d+: ", result["errors"][0])


def pickled():
    stream = io.BytesIO()
    np.save(stream, np.array([{}]))
    return stream.getvalue()


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("test.json", b"", "empty"),
        ("test.json", b"[" * 100_000, "nesting is past the limit"),
        ("test.json", b'{"name": "a package"}', "neither a TOSA graph"),
        ("test.json", b"\x89PNG\xff\xfe", "not utf-8 text"),
        ("test.tosa", b"\0" * 40, "test.tosa"),
        ("input-0.npy", pickled(), "not numbers"),
        ("desc.json", b'{"tosa_file": "../test.tosa"}', "not a file inside the test's folder"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_named_with_its_cause(name, data, cause, tmp_path):
    (store(TOSA, tmp_path / "t") / name).write_bytes(data)
    with pytest.raises(BadFile, match=cause) as error:
        load(tmp_path)
    assert name in str(error.value)


def test_a_huge_tensor_is_refused_before_it_is_allocated(tmp_path):
    path = case_file(tmp_path, {"kind": "constant", "value": 1})
    edit(path, "[1, 1, 4]", "[1, 1000000, 1000000]")
    with pytest.raises(BadFile, match=r"inputs\.x.*past the limit"):
        load(path)


TOKEN = re.compile(rb'"[^"]*"|-?[\d.]+|\w+|[][{}]')
VALUES = [
    b"0",
    b"-1",
    b"3",
    b"1.5",
    b"1e999",
    b"99999999999",
    b"null",
    b"true",
    b"[]",
    b"{}",
    b'""',
    b'"x"',
    b"",
]


@pytest.mark.parametrize("case", [TOSA, OLD, ONNX], ids=["tosa", "old", "onnx"])
def test_no_damage_gets_past_the_readers_as_an_exception(case, tmp_path):
    folder = store(case, tmp_path / "t")
    originals = contents(folder)

    @given(st.sampled_from(sorted(originals)), st.randoms(use_true_random=True))
    @settings(max_examples=400)
    def check(name, random):
        data = originals[name]
        if name.endswith(".json"):
            tokens = list(TOKEN.finditer(data))
            start, end = random.choice(tokens).span()
            patch = random.choice([*VALUES, random.choice(tokens)[0]])
        else:
            start = random.randrange(len(data))
            end, patch = random.choice([start + 1, start + 1, len(data)]), random.randbytes(1)
        for each, content in (originals | {name: data[:start] + patch + data[end:]}).items():
            (folder / each).write_bytes(content)
        if name in ("test.json", "test.tosa") and case is TOSA:  # or the two would only be found to differ
            (folder / ("test.tosa" if name == "test.json" else "test.json")).unlink()
        for item in read_all([folder]):
            if isinstance(item, Stored):
                item.fault()
                assert describe(item)
            else:
                assert not item.bad or str(folder) in item.message

    check()
