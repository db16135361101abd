"""The cases that a run may draw, and how its budget is shared between them."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from genconv.case import Case
from genconv.choices import Choices, Menu
from genconv.conv import Layer
from genconv.errors import UsageError, choose
from genconv.lifting import lift
from genconv.naming import descriptive_name
from genconv.operators import Signature
from genconv.profile import Profile
from genconv.rules import RULES, Rule
from genconv.strategies import families, model_layers, valid
from genconv.strategies.families import Family

# Shares follow where the hand-optimised code is: 2-D and depthwise operators, and 8-bit integers.
_OP_WEIGHTS = {"CONV2D": 20, "DEPTHWISE_CONV2D": 16, "TRANSPOSE_CONV2D": 11, "CONV3D": 8, "ConvTranspose": 13}
_TYPE_WEIGHTS = {
    "i8 i8 i32 i32": 34,
    "i8 i4 i32 i32": 14,
    "i16 i8 i48 i48": 16,
    "f32 f32 f32 f32": 10,
    "f16 f16 f32 f16": 10,
    "f16 f16 f32 f32": 10,
    "f16 f16 f16 f16": 7,
    "u8 u8 i32 i32": 25,
    "u8 i8 i32 i32": 34,
    "i8 u8 i32 i32": 20,
    "u8 u8 i32 u8": 14,
    "u8 i8 i32 u8": 16,
    "i8 i8 i32 i8": 16,
}
# Hypothesis can seldom shrink from one family to another, but it can lower this limit on a case's MACs.
_CAPS = Menu({4: 1, 16: 1, 64: 1, 512: 1, 4096: 1, 0: 45})


def _type_weight(signature: Signature) -> int:
    return _TYPE_WEIGHTS.get(" ".join(dtype.short for dtype in signature.types), 4)


@dataclass(frozen=True)
class Space:
    profile: Profile
    signatures: tuple[Signature, ...]
    negatives: float = 0.0
    layers: tuple[Layer, ...] = ()  # if any, shapes are drawn at and around these
    errorif: str | None = None

    @classmethod
    def of(
        cls, profile: Profile, negatives: float, like: str | Path | None = None, errorif: str | None = None
    ) -> "Space":
        if not 0 <= negatives <= 1:
            raise UsageError(f"the share of negatives must be from 0 to 1, not {negatives}")
        space = cls(profile, profile.signatures, negatives)
        if like is not None:
            from genconv.formats.onnx_layers import read_layers

            space = space.around(read_layers(Path(like)))
            if not space.signatures:
                raise UsageError(f"{like}: none of the chosen operators can express a layer of this model")
        if errorif is not None:
            names = dict.fromkeys(rule.name for rule, _ in space.breakable)
            space = replace(space, errorif=choose("ERRORIF rule", errorif, names))
        return space

    def around(self, layers: tuple[Layer, ...]) -> "Space":
        fitting = (s for s in self.signatures if any(self.fits(layer, s) for layer in layers))
        return replace(self, layers=layers, signatures=tuple(fitting))

    def fits(self, layer: Layer, signature: Signature) -> bool:
        return len(layer.axes) in self.profile.ranks and model_layers.can_express(signature.op, layer)

    @cached_property
    def menu(self) -> Menu[Signature]:
        totals = {
            s.op: sum(_type_weight(t) for t in self.signatures if t.op is s.op) for s in self.signatures
        }
        shares = {s: _OP_WEIGHTS.get(s.op.name, 12) * _type_weight(s) / totals[s.op] for s in self.signatures}
        return Menu({signature: round(10 * share) or 1 for signature, share in shares.items()})

    @cached_property
    def breakable(self) -> tuple[tuple[Rule, tuple[Signature, ...]], ...]:
        """Each rule with each operator that can break it, as the signatures to choose from."""
        pairs = (
            (rule, tuple(s for s in self.menu if s.op is op and rule.applies(s)))
            for op in dict.fromkeys(s.op for s in self.signatures)
            for rule in RULES[op.format]
            if rule.provoke and self.errorif in (None, rule.name)
        )
        return tuple(pair for pair in pairs if pair[1])

    def draw(self, c: Choices) -> Case:
        if self.negatives and c.chance(round(100 * self.negatives)):
            return self.negative(*c.pick(self.breakable), c)
        return self.valid(c, cap=c.pick(_CAPS))

    def valid(
        self, c: Choices, signature: Signature | None = None, family: Family | None = None, cap: int = 0
    ) -> Case:
        signature = signature or c.pick(self.menu)
        if family is None and self.layers:
            family = model_layers.around([layer for layer in self.layers if self.fits(layer, signature)])
        conv, pattern = valid.draw(c, signature, self.profile, family, cap)
        return _named(lift(conv, pattern=pattern))

    def negative(self, rule: Rule, signatures: tuple[Signature, ...], c: Choices) -> Case:
        assert rule.provoke
        signature, variant = c.pick(signatures), c.ahead()
        conv, pattern = valid.draw(c, signature, self.profile, families.unremarkable)
        return _named(rule.provoke(lift(conv, pattern=pattern), variant), rule.name)


def _named(case: Case, errorif: str | None = None) -> Case:
    return replace(case, name=descriptive_name(case, errorif))
