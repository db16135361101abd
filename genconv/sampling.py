"""Case number i of a seed: the strategies, driven by our own provider in place of Hypothesis's engine.

The engine repeats geometries, and its output changes with unrelated imports. This provider depends on the
seed and the index alone, and spends a corpus by design: negatives, rules and first choices are spread evenly.
"""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial
from math import floor, sqrt
from random import Random
from typing import Any, TypeVar

from genconv.case import Case
from genconv.choices import Choices
from genconv.conv import Layer
from genconv.operators import Signature
from genconv.rules import Rule
from genconv.strategies import data_sets, model_layers
from genconv.strategies.space import Space
from genconv.strategies.strategy import CaseStrategy
from genconv.versions import tosa_version

T = TypeVar("T")

# Irrational steps, so that the first choices (signature, data, family and two of the family's own) each
# sweep their range evenly, and without falling in step with each other.
_STEPS = tuple(step % 1 for step in ((sqrt(5) - 1) / 2, sqrt(2), sqrt(3), sqrt(11), sqrt(29)))
_DATA_SET_EVERY = 40


class _Provider:
    """Uses only `Random.random`, whose stream Python keeps the same between releases."""

    def __init__(self, seed: str, planned: list[float]) -> None:
        self._random, self._planned = Random(seed).random, planned

    def draw_integer(self, low: int, high: int) -> int:
        return low + int((self._planned.pop() if self._planned else self._random()) * (high - low + 1))


@dataclass(frozen=True)
class Sampler:
    space: Space
    seed: int

    def case(self, index: int) -> Case:
        negatives = self.negatives_before(index)
        build: Callable[[Choices], Case]
        if self.negatives_before(index + 1) > negatives:
            lap, place = divmod(negatives, len(self._rules))
            rule, signatures, number, variant = self._rules[place]
            build = partial(self.space.negative, rule, signatures)
            # The signature, and then the way to break the rule, which for one operator alternates.
            planned = [(self._starts[1] + variant + lap * _STEPS[1]) % 1]
            planned += self._plan(number + 101 * lap)[-1:]
        else:
            number = index - negatives
            build, planned = self._once(number) or self.space.valid, self._plan(number)
        case = CaseStrategy(build).do_draw(_Provider(f"{self.seed}/{index}", planned))
        return replace(case, name=f"{case.name}_n{index}")  # Arm's pattern alone does not tell cases apart

    def _plan(self, number: int) -> list[float]:
        """The first draws of the case with this number among its like, last first."""
        return [(start + number * step) % 1 for start, step in zip(self._starts, _STEPS, strict=True)][::-1]

    def negatives_before(self, index: int) -> int:
        return floor(index * self.space.negatives + 1e-9)

    def _once(self, number: int) -> Callable[[Choices], Case] | None:
        """What a corpus holds once each: a model's layers at full size, or TOSA's fixed data sets."""
        if number < len(self._layers):
            layer, signature = self._layers[number]
            return partial(self.space.valid, signature=signature, family=model_layers.exactly(layer))
        turn, rest = divmod(number + 1, _DATA_SET_EVERY)
        if not rest and turn <= len(self._data_sets):
            signature, data_set = self._data_sets[turn - 1]
            return partial(self.space.valid, signature=signature, family=data_sets.family_for(data_set))
        return None

    def _shuffled(self, items: list[T], kind: Callable[[T], object]) -> list[T]:
        """In a seeded order in which every kind comes up once before any comes up twice."""
        random, seen = Random(f"{self.seed}/order").random, Counter[object]()

        def turn(item: T) -> int:
            seen[kind(item)] += 1
            return seen[kind(item)]

        return sorted(sorted(items, key=lambda _: random()), key=turn)

    @cached_property
    def _starts(self) -> list[float]:
        random = Random(f"{self.seed}/starts").random
        return [random() for _ in _STEPS]

    @cached_property
    def _rules(self) -> list[tuple[Rule, tuple[Signature, ...], int, float]]:
        """A lap of negatives: each rule once, and then each with each operator as often as its share says."""
        pairs = self._shuffled(list(self.space.breakable), lambda pair: pair[0])
        operators, turns, timed = Counter(rule for rule, _ in pairs), Counter[Rule](), []
        for rule, signatures in pairs:
            for repeat in range(rule.share):
                number = repeat * operators[rule] + turns[rule]
                variant = repeat / 2 + repeat // 2 / 4 + turns[rule] * _STEPS[0]
                timed.append((number / (operators[rule] * rule.share), (rule, signatures, number, variant)))
            turns[rule] += 1
        return [entry for _, entry in sorted(timed, key=lambda pair: pair[0])]

    @cached_property
    def _data_sets(self) -> list[tuple[Signature, int]]:
        space = self.space
        floats = [
            s for s in space.signatures if s.op.tosa and s.types.x.is_float and tosa_version(s.version).modern
        ]
        pairs = [] if space.layers else [(s, number) for s in floats for number in range(data_sets.COUNT)]
        return self._shuffled(pairs, lambda pair: (pair[0].types, pair[1]))

    @cached_property
    def _layers(self) -> list[tuple[Layer, Signature]]:
        # ONNX first: it can state any layer exactly, in a quarter of the bytes.
        signatures = sorted(self.space.signatures, key=lambda s: s.op.tosa)
        found = (
            (layer, next((s for s in signatures if self.space.fits(layer, s)), None))
            for layer in self.space.layers
        )
        return [(layer, signature) for layer, signature in found if signature]

    def __reduce__(self) -> tuple[object, ...]:
        space = self.space  # without the cached tables, whose rules hold functions
        return _rebuilt, (space.profile, space.signatures, space.negatives, space.layers, self.seed)


@lru_cache(maxsize=8)
def _rebuilt(*fields: Any) -> Sampler:
    """Cached, so that a worker builds the tables once and not for every work unit."""
    return Sampler(Space(*fields[:-1]), fields[-1])
