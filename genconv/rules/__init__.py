"""What makes a case invalid, and where the specifications leave its result open."""

from genconv.case import Case
from genconv.lowering import axes_of
from genconv.rules import onnx, tosa
from genconv.rules.rule import Rule

__all__ = ["RULES", "Rule", "broken_rules", "open_corner"]

RULES = {"tosa": tosa.RULES, "onnx": onnx.RULES}


def broken_rules(case: Case) -> tuple[str, ...]:
    """The names of the rules that the content of `case` breaks; none for a valid case."""
    axes = axes_of(case)
    return tuple([rule.name for rule in RULES[case.operator.format] if rule.violated(case, axes)])


def open_corner(case: Case, valid: bool) -> str | None:
    """Why the spec allows any outcome for this geometry, if it does. The oracle detects overflow."""
    return (tosa if case.operator.tosa else onnx).open_corner(case, axes_of(case), valid)
