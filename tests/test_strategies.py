"""Cases are valid or break their one rule, stay inside a profile, and cover what they claim."""

from hashlib import sha256

import numpy as np
import onnx
import pytest
from hypothesis import find, given, settings
from hypothesis import strategies as st

from genconv.coverage import Coverage, features
from genconv.errors import UsageError
from genconv.lifting import lift
from genconv.lowering import lower, macs
from genconv.profile import Profile
from genconv.rules import RULES, broken_rules
from genconv.sampling import Sampler
from genconv.strategies import cases
from genconv.strategies.space import Space
from genconv.verdict import Truth
from genconv.versions import VERSIONS
from tests.helpers import sample

GENERATED_RULES = [(spec, rule.name) for spec, rules in RULES.items() for rule in rules if rule.provoke]


@given(cases())
@settings(max_examples=200)
def test_a_valid_case_has_a_defined_output_of_the_declared_shape(case):
    assert Truth(case).reference.output.shape == case.output_shape


@given(cases())
def test_lowering_and_lifting_are_inverse(case):
    assert lift(lower(case)) == case


@pytest.mark.parametrize(("spec", "rule"), GENERATED_RULES)
def test_a_negative_breaks_its_rule_alone(spec, rule):
    @given(cases(errorif=rule, formats=[spec]))
    @settings(max_examples=15)
    def check(case):
        assert broken_rules(case) == (rule,)
        assert rule in case.name
        assert not Truth(case).unpredictable

    check()


@pytest.mark.parametrize("version", VERSIONS)
def test_every_version_has_only_its_own_types_and_rules(version):
    drawn = sample(200, negatives=0.3, formats="tosa", tosa_version=version)
    for case in drawn:
        assert case.version == version
        assert [rule for rule in broken_rules(case) if rule in case.name] == list(broken_rules(case))
        assert ("ERRORIF" in case.name) == bool(broken_rules(case))
    assert {case.signature.types for case in drawn if not broken_rules(case)} == set(VERSIONS[version].types)


@pytest.mark.parametrize("seed", [0, 1, 2])
def test_the_default_corpus_is_distinct_and_covers_every_value_and_most_pairs(seed):
    drawn, coverage = sample(1000, seed, 0.15), Coverage(Profile(), 0.15)
    assert len(set(drawn)) == len({case.name for case in drawn}) == 1000
    for case in drawn:
        coverage.add(features(Truth(case)), True)
    summary = coverage.summary()
    assert summary["values"]["not_reached"] == []
    assert summary["pairs"]["reached"] >= 0.95 * summary["pairs"]["feasible"]
    assert np.median([macs(case) for case in drawn]) < 50_000


def test_a_case_depends_on_its_seed_and_index_alone():
    drawn = sample(60, 7, 0.15)
    sampler = Sampler(Space.of(Profile(), 0.15), 7)
    assert [sampler.case(index) for index in reversed(range(60))] == drawn[::-1]
    assert not set(drawn) & set(sample(60, 8, 0.15))


def test_cases_and_outputs_are_the_same_bytes_on_every_machine():
    """A change to the strategies changes this digest. So must nothing else."""
    digest = sha256()
    for truth in map(Truth, sample(400, negatives=0.15)):
        digest.update(truth.case.digest() + (b"" if truth.broken else truth.reference.output.tobytes()))
    assert digest.hexdigest()[:16] == "725def68880bd8d4"


def _range(low, high):
    return st.lists(st.integers(low, high), min_size=2, max_size=2).map(sorted)


LIMITS = st.fixed_dictionaries(
    {},
    optional={
        **dict.fromkeys(("kernel", "stride", "dilation", "groups", "batch"), _range(1, 4)),
        **dict.fromkeys(("symmetric_weights", "narrow_weights", "narrow_inputs"), st.just(True)),
        "pad": _range(0, 3),
        "channels": _range(1, 40),
        "ranks": st.lists(st.integers(2, 3), min_size=1),
    },
)


@given(LIMITS, st.integers(0, 1000))
@settings(max_examples=60)
def test_cases_are_built_inside_a_profile(limits, seed):
    try:
        profile = Profile.of(**limits)
    except UsageError:  # limits that leave no operator
        assert "groups" in limits
        return
    for case in sample(12, seed, **limits):
        assert profile.admits(lower(case)), case


def test_hypothesis_shrinks_towards_small_cases():
    padded = find(cases(ops=["conv2d"], dtypes=["int8"]), lambda case: any(case.attrs["pad"]))
    assert macs(padded) < 100
    assert max(padded.attrs["pad"]) == 1


def test_like_draws_a_models_layers_and_their_neighbours(tmp_path):
    model = onnx.parser.parse_model("""
        <ir_version: 9, opset_import: ["": 17]>
        net (float[N, 3, 40, 40] x, float[24, 3, 7, 7] w, float[24, 1, 3, 3] v) => (float[N, 24, 20, 20] z) {
            y = Conv<strides = [2, 2], pads = [3, 3, 3, 3]>(x, w)
            z = Conv<group = 24, pads = [1, 1, 1, 1]>(y, v)
        }""")
    onnx.save(model, tmp_path / "model.onnx")
    sampler = Sampler(Space.of(Profile(), 0, tmp_path / "model.onnx"), 0)
    convs = [lower(sampler.case(index)) for index in range(100)]
    shapes = [(conv.x.shape, conv.w.shape) for conv in convs]
    assert shapes[:2] == [((1, 3, 40, 40), (24, 3, 7, 7)), ((1, 24, 20, 20), (24, 1, 3, 3))]
    assert len(set(shapes)) > 50
    assert sum(conv.w.shape[2:] in ((7, 7), (3, 3)) for conv in convs) > 70
