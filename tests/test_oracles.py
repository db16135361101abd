"""The two oracles agree with each other, and with results worked out from the specs."""

import ast

import numpy as np
import pytest
from hypothesis import given, settings

import genconv
from genconv.errors import Unpredictable
from genconv.lowering import macs
from genconv.oracles import literal, sums
from genconv.strategies import cases
from genconv.versions import VERSIONS
from tests.helpers import ROOT, onnx_case, sample


def assert_oracles_agree(case, terms=600):
    fast = genconv.expected(case)
    if fast.size:
        for place in np.linspace(0, fast.size - 1, min(terms * fast.size // macs(case) + 2, fast.size)):
            index = tuple(map(int, np.unravel_index(round(place), fast.shape)))
            np.testing.assert_equal(fast[index].item(), literal.element(case, index), case.name)


@given(cases())
@settings(max_examples=200)
def test_oracles_agree_on_any_case(case):
    assert_oracles_agree(case)


@pytest.mark.parametrize("version", VERSIONS)
def test_oracles_agree_on_a_corpus(version):
    for case in sample(80, tosa_version=version, seed=len(version) + int(version[2])):
        assert_oracles_agree(case)


def test_the_block_size_changes_no_byte(monkeypatch):
    drawn = sample(120, seed=3)
    whole = [genconv.expected(case).tobytes() for case in drawn]
    monkeypatch.setattr(sums, "BLOCK", 97)
    assert [genconv.expected(case).tobytes() for case in drawn] == whole


def both(case):
    fast, slow = genconv.expected(case), literal.output(case)
    np.testing.assert_array_equal(fast, slow, strict=True)
    return fast.ravel().tolist()


def test_padding_acts_as_the_zero_point():
    x, w = np.uint8([[[5, 7]]]), np.int8([[[1, 10]]])
    case = onnx_case(
        "ConvInteger", {"pads": (1, 1)}, ("INT32", (1, 1, 3)), x=x, w=w, x_zero_point=np.uint8(4)
    )
    assert both(case) == [10, 31, 3]


@pytest.mark.parametrize(("mode", "output"), [("SAME_UPPER", [21, 32, 3]), ("SAME_LOWER", [10, 21, 32])])
def test_same_puts_the_odd_pad_on_its_side(mode, output):
    x, w = np.float32([[[1, 2, 3]]]), np.float32([[[1, 10]]])
    assert both(onnx_case("Conv", {"auto_pad": mode}, ("FP32", (1, 1, 3)), X=x, W=w)) == output


def test_a_transposed_kernel_is_not_flipped():
    x, w = np.float32([[[1, 2]]]), np.float32([[[1, 10, 100]]])
    attrs = {"strides": (2,), "pads": (1, 0), "output_padding": (1,)}
    assert both(onnx_case("ConvTranspose", attrs, ("FP32", (1, 1, 5)), X=x, W=w)) == [10, 102, 20, 200, 0]


def test_a_float_sum_is_exact_and_rounded_once():
    # Float64 loses the last term, and the rest is a tie that would round down.
    x, w = np.float32([[[1, 2**-24, 2**-90]]]), np.float32([[[1, 1, 1]]])
    assert both(onnx_case("Conv", {}, ("FP32", (1, 1, 1)), X=x, W=w)) == [1 + 2**-23]


def test_long_sums_that_cancel_are_still_exact():
    random = np.random.default_rng(0)
    x = np.ldexp(random.standard_normal((4, 150, 2)), random.integers(-40, 40, (4, 150, 2))).astype(
        np.float32
    )
    x[:, 75:-1] = -x[:, :74]
    case = onnx_case("Conv", {"pads": (1, 0)}, ("FP32", (4, 1, 2)), X=x, W=np.ones((1, 150, 2), np.float32))
    assert all(both(case))


def test_requantising_rounds_half_to_even_and_saturates():
    zero, one = np.int8(0), np.float32(1)
    operands = {"x": np.int8([[[1, 3, -1, 127]]]), "x_scale": one, "x_zero_point": zero}
    operands |= {"w": np.int8([[[5]]]), "w_scale": one, "w_zero_point": zero}
    case = onnx_case("QLinearConv", {}, ("INT8", (1, 1, 4)), **operands, y_scale=2 * one, y_zero_point=zero)
    assert both(case) == [2, 8, -2, 127]


def test_a_partial_sum_that_overflows_is_unpredictable():
    x = np.full((1, 140_000, 1), 255, np.uint8)
    w = np.repeat(np.int8([127, -127]), 70_000).reshape(x.shape)
    with pytest.raises(Unpredictable):
        genconv.expected(onnx_case("ConvInteger", {}, ("INT32", (1, 1, 1)), x=x, w=w))


def test_a_negative_has_no_expected_output():
    with pytest.raises(ValueError, match="breaks"):
        genconv.expected(sample(1, negatives=1)[0])


def test_oracles_import_no_kernel_and_the_literal_one_no_formula():
    for path in (ROOT / "oracles").glob("*.py"):
        nodes = ast.walk(ast.parse(path.read_text()))
        imported = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
        assert not [name for name in imported if "kernels" in name]
        if path.stem == "literal":
            assert {name for name in imported if "genconv" in name} == {"genconv.case", "genconv.dtypes"}
