"""The held-out kernel is right when clean, and each of its faults is real. The ids name no fault."""

from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import pytest

import genconv
from benchmarks.faults.baselines import uniform
from benchmarks.held_out import FAULTS, make_kernel, switches
from benchmarks.held_out.builders import onnx, tosa
from benchmarks.held_out.witnesses import WITNESSES
from genconv.api import as_case
from genconv.kernels.reply import call
from genconv.verdict import PASS, Truth, judge

EDGES = [
    onnx("Conv", (1, 2, 4), (3, 2, 2), auto_pad="SAME_LOWER", pads=(0, 0)),
    onnx("Conv", (0, 2, 4), (3, 2, 2)),
    onnx("Conv", (1, 2, 4), (0, 2, 2)),
    onnx("Conv", (1, 0, 4), (3, 0, 2), B=...),
    onnx("QLinearConv", (1, 2, 0), (3, 2, 2), pads=(2, 1), B=...),
    onnx("ConvTranspose", (1, 1, 70_000), (1, 1, 3), strides=(2,)),
    onnx("ConvInteger", (1, 1, 70_001), (1, 1, 70_000)),
    tosa("CONV2D", (1, 1, 2, 70_000), (2, 1, 1, 70_000), "int16", bias=[5]),
]
INVALID = [
    tosa("CONV2D", (1, 3, 3, 1), (1, 2, 2, 1), "fp32", input_zp=1),
    tosa("CONV2D", (1, 3, 3, 1), (1, 2, 2, 1), pad=(0, -1, 0, 0)),
    tosa("CONV2D", (1, 3, 3, 1), (1, 2, 2, 1), stride=(0, 1)),
    tosa("CONV2D", (1, 3, 3, 1), (1, 2, 2, 1), acc_type="INT48"),
    tosa("DEPTHWISE_CONV2D", (1, 3, 3, 2), (2, 2, 2, 2), bias=[1, 2]),
    tosa("TRANSPOSE_CONV2D", (1, 3, 3, 1), (1, 2, 2, 1), out_pad=(0, 0, -2, 0)),
    onnx("Conv", (1, 2, 4), (2, 2, 2), group=0),
    onnx("Conv", (1, 3, 4), (2, 2, 2)),
    onnx("Conv", (1, 2, 4), (2, 2, 2), kernel_shape=(3,)),
    onnx("Conv", (1, 2, 4), (2, 2, 2), auto_pad="SAME"),
    onnx("Conv", (1, 2, 4), (2, 2, 2), auto_pad="VALID", pads=(1, 0)),
    onnx("Conv", (1, 2, 1), (2, 2, 2)),
    onnx("ConvTranspose", (1, 2, 4), (2, 2, 2), strides=(2,), output_padding=(2,)),
    onnx("ConvInteger", (1, 2, 4), (2, 2, 2), x_zero_point=[1, 2]),
    onnx("QLinearConv", (1, 2, 4), (2, 2, 2), w_scale=[1, 2, 3]),
]


def verdict(case, fault=None):
    return judge(Truth(as_case(case)), call(lambda: make_kernel(fault)(case))).kind


def test_every_fault_has_a_witness():
    assert len(FAULTS) == 85
    assert not len(FAULTS.keys() ^ WITNESSES.keys())


@pytest.mark.parametrize("number", range(len(FAULTS)))
def test_only_the_faulty_kernel_fails_on_the_witness(number):
    fault = list(FAULTS)[number]
    case = WITNESSES[fault]
    clean, faulty, consulted = verdict(case), verdict(case, fault), fault in switches(case)
    assert clean == PASS
    assert faulty in ("mismatch", "accepted-invalid")
    assert consulted


def test_clean_kernel_conforms_on_uniform_cases():
    for case in uniform(0, 100):
        genconv.assert_conforms(make_kernel(), case)


@pytest.mark.parametrize("number", range(len(EDGES)))
def test_clean_kernel_runs_edge_cases(number):
    assert make_kernel()(EDGES[number]).shape == EDGES[number].output_shape
    genconv.assert_conforms(make_kernel(), EDGES[number])


@pytest.mark.parametrize("number", range(len(INVALID)))
def test_clean_kernel_refuses_invalid_cases(number):
    assert Truth(as_case(INVALID[number])).broken
    with pytest.raises(ValueError, match="returned 2"):
        make_kernel()(INVALID[number])


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_kernel_runs_in_a_forked_worker():
    kernel, case = make_kernel(), onnx("Conv", (1, 2, 4), (3, 2, 2))
    with ProcessPoolExecutor(1, get_context("fork")) as pool:
        assert (pool.submit(kernel, case).result() == kernel(case)).all()
