"""Right results pass, whatever their rounding, and results just past a bound do not."""

import numpy as np
import pytest
from hypothesis import given, settings

import genconv
from benchmarks.false_alarms import sweep
from benchmarks.faults.kernel import make_kernel
from genconv.errors import OracleError
from genconv.kernels.reply import Reply
from genconv.oracles import literal
from genconv.profile import Profile
from genconv.sampling import Sampler
from genconv.strategies import cases
from genconv.strategies.space import Space
from genconv.verdict import Truth, arbitrate, compare, judge
from tests.helpers import onnx_case, sample


def test_correct_kernels_raise_no_alarm():
    ran, alarms = sweep(Sampler(Space.of(Profile(), 0.15), 11), range(500))
    assert alarms == []
    assert ran["optimised"] > 490


def test_one_float_just_past_its_bound_fails_and_one_just_inside_passes():
    for case in sample(60, dtypes="FP32,FP16,BF16,FP8E4M3", finite=True):
        truth = Truth(case)
        ideal, bound = truth.reference.ideal, truth.reference.bound
        if ideal.size:
            reach = np.broadcast_to(bound.unit, ideal.shape).flat[-1] * bound.limit
            for factor, kind in ((0.99, "pass"), (1.01, "mismatch")):
                output = ideal.copy()
                output.flat[-1] += factor * reach
                assert compare(truth, output).kind == kind, case.name


def test_a_requantiser_may_go_either_way_only_at_a_tie():
    zero, one = np.int8(0), np.float32(1)
    operands = {"x": np.int8([[[10, 9]]]), "x_scale": one, "x_zero_point": zero}
    operands |= {"w": np.int8([[[1]]]), "w_scale": one, "w_zero_point": zero}
    truth = Truth(
        onnx_case("QLinearConv", {}, ("INT8", (1, 1, 2)), **operands, y_scale=4 * one, y_zero_point=zero)
    )
    kinds = [compare(truth, np.int8([[y]])).kind for y in ([2, 2], [3, 2], [2, 3])]
    assert kinds == ["pass", "pass", "mismatch"]
    assert compare(truth, np.int8([[[2, 3]]]), slack=1).kind == "pass"


@pytest.mark.parametrize(
    ("negatives", "status", "kind"),
    [
        (0, "invalid", "rejected-valid"),
        (0, "unsupported", "skip"),
        (0, "output", "mismatch"),
        (1, "invalid", "pass"),
        (1, "output", "accepted-invalid"),
        (1, "crash", "crash"),
    ],
)
def test_each_reply_has_its_verdict(negatives, status, kind):
    truth = Truth(sample(1, negatives=negatives, ops="CONV2D")[0])
    assert judge(truth, Reply(status, output=np.zeros(3))).kind == kind


def test_oracles_that_disagree_stop_the_run(monkeypatch):
    truth = Truth(sample(1, ops="CONV2D", dtypes="INT8")[0])
    verdict = compare(truth, truth.reference.output + 1)
    assert arbitrate(truth, verdict) is verdict
    monkeypatch.setattr(literal, "element", lambda case, index: verdict.output[index])
    with pytest.raises(OracleError):
        arbitrate(truth, verdict)


@given(cases(negatives=0.2))
@settings(max_examples=40)
def test_assert_conforms_passes_a_correct_kernel_and_discards_what_it_skips(case):
    assert genconv.assert_conforms(make_kernel(), case) is None


def test_assert_conforms_only_warns_of_a_skip_so_that_a_loop_goes_on():
    def nothing(case):
        raise NotImplementedError("not yet")

    with pytest.warns(match="not yet"):
        genconv.assert_conforms(nothing, sample(1)[0])


def test_assert_conforms_fails_on_a_shrunk_case():
    seen = []

    def without_bias(case):
        return genconv.expected(case) - case.inputs["bias"]

    @given(cases(ops=["CONV2D"], dtypes=["INT8"]))
    def check(case):
        seen.append(case)
        genconv.assert_conforms(without_bias, case)

    with pytest.raises(AssertionError, match=r"mismatch on conv2d.*output\[0, 0, 0, 0\] is"):
        check()
    assert seen[-1].x.size + seen[-1].w.size < 30
