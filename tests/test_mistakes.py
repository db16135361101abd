"""Naming the mistake behind two wrong outputs."""

import numpy as np
import pytest

from genconv.findings.mistakes import HALVED, SATURATION, named_mistake
from genconv.verdict import Truth, compare
from tests.helpers import onnx_case


def failure(case, wrong):
    truth, output = Truth(case), np.full(case.output_shape, wrong)
    assert compare(truth, output).failed
    return truth, output


def quantised(x, w, wrong, x_zp=0, w_zp=0):
    one = np.float32(1)
    inputs = {"x": x[None, None], "x_scale": one, "x_zero_point": x.dtype.type(x_zp)}
    inputs |= {"w": np.int8([[w]]), "w_scale": one, "w_zero_point": np.int8(w_zp)}
    case = onnx_case("QLinearConv", {}, ("UINT8", (1, 1, 1)), **inputs, y_scale=one, y_zero_point=np.uint8(0))
    return failure(case, wrong)


def integer(x, w, wrong):
    x, w = (np.uint8([[values]]) for values in (x, w))
    return failure(onnx_case("ConvInteger", {}, ("INT32", (1, 1, 1)), x=x, w=w), wrong)


# An ignored input zero point would give this too, since the clamp hides the size of the error.
SATURATED = quantised(np.uint8([16, 253]), [-127, -125], 255, x_zp=255, w_zp=-128)
CLAMPED = quantised(np.uint8([250, 0, 0, 250]), [-127, -128, -128, -127], 255, x_zp=255, w_zp=-128)
ODD_WEIGHT = quantised(np.int8([0, 1]), [0, 1], 0)


@pytest.mark.parametrize(
    ("shrunk", "first", "name"),
    [
        (SATURATED, SATURATED, SATURATION),
        (SATURATED, CLAMPED, SATURATION),
        (ODD_WEIGHT, quantised(np.int8([2, 5]), [3, 5], 28), HALVED),
        (ODD_WEIGHT, quantised(np.int8([2, 5]), [3, 5], 26), None),
        (
            integer([255] * 259, [255] * 259, 16841476),
            integer([255] * 999, [255] * 999, 64959234),
            "an integer sum rounded to float32",
        ),
        (integer([255] * 259, [255] * 259, 16841476), integer([255] * 999, [255] * 999, 64894950), None),
    ],
)
def test_a_mistake_is_named_only_on_evidence(shrunk, first, name):
    assert named_mistake(shrunk, first) == name


def test_a_real_mistake_is_not_put_down_to_saturation():
    first = quantised(np.uint8([16, 20]), [-127, -125], 76, x_zp=10, w_zp=-128)
    assert named_mistake(SATURATED, first) == "an ignored input zero point"
