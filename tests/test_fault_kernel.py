"""The benchmark's faults are real, and its clean kernel and peers agree with each other."""

import re
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest

from benchmarks.faults import FAULTS, kernel, make_kernel, switches
from benchmarks.faults.baselines import plain_hypothesis, uniform
from benchmarks.faults.case import ONNX_OPS, STORAGE, TOSA_OPS, Array
from benchmarks.faults.correct import CORRECT
from benchmarks.faults.witnesses import WITNESSES

clean = make_kernel()


def agree(got: Array, want: Array) -> bool:
    """Floats agree within 1e-4, which on the witnesses' short sums is far more than rounding explains."""
    if (got.shape, got.dtype) != (want.shape, want.dtype):
        return False
    tolerance = 0 if want.dtype.kind in "iu" else 1e-4
    return np.allclose(got.astype(float), want.astype(float), rtol=tolerance, atol=0, equal_nan=True)


def test_catalogue_switches_and_witnesses_name_the_same_faults() -> None:
    source = "".join(path.read_text() for path in Path(kernel.__file__).parent.glob("*.py"))
    planted = set(re.findall(r'\bon\(\s*"(\w+)"', source))
    assert sorted(FAULTS) == sorted(planted) == sorted(WITNESSES)
    assert len(FAULTS) == 170


@pytest.mark.parametrize("fault", FAULTS)
def test_fault_shows_on_its_witness(fault: str) -> None:
    case = WITNESSES[fault]
    assert fault in switches(case)
    got = make_kernel(fault)(case)
    if fault.startswith("unchecked_"):
        with pytest.raises(ValueError):
            clean(case)
    else:
        assert clean(case).shape == case.output_shape
        assert not agree(got, clean(case))


def test_fault_that_a_case_does_not_reach_changes_nothing() -> None:
    for case in [WITNESSES[fault] for fault in list(FAULTS)[::12] if not fault.startswith("unchecked_")]:
        want = clean(case)
        for fault in set(FAULTS) - switches(case):
            assert agree(make_kernel(fault)(case), want)


def test_unknown_fault_is_refused() -> None:
    with pytest.raises(KeyError):
        make_kernel("no_such_fault")


def test_baselines_are_valid_and_repeatable() -> None:
    cases = uniform(0, 50)
    assert {case.op for case in cases} == {*TOSA_OPS, *ONNX_OPS}
    assert [case.attrs for case in uniform(0, 5)] == [case.attrs for case in cases[:5]]
    for case in cases + plain_hypothesis(0, 10):
        assert clean(case).shape == case.output_shape
        assert all(array.dtype == STORAGE[case.dtypes[name]] for name, array in case.inputs.items())


@pytest.mark.parametrize("name", CORRECT)
def test_correct_kernel_matches_the_clean_one_where_every_order_is_exact(name: str) -> None:
    ran = 0
    for fault, case in WITNESSES.items():
        if fault.startswith("unchecked_"):
            continue
        with suppress(NotImplementedError):
            assert agree(CORRECT[name](case), clean(case)), fault
            ran += 1
    assert ran
