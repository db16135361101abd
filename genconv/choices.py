"""The decisions that strategies make, all reduced to drawing one integer in a range."""

from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

T = TypeVar("T")


class Menu(tuple[T, ...]):
    """Options with whole-number weights. Put the simplest first: Hypothesis shrinks towards it."""

    def __new__(cls, weights: Mapping[T, int]) -> "Menu[T]":
        return super().__new__(cls, [option for option, weight in weights.items() for _ in range(weight)])


class Choices:
    """Draws through `integer(low, high)`, which is Hypothesis under `@given` and seeded in a corpus."""

    def __init__(self, integer: Callable[[int, int], int]) -> None:
        self.integer = integer

    def pick(self, options: Sequence[T]) -> T:
        return options[self.integer(0, len(options) - 1)]

    def chance(self, percent: int) -> bool:
        return self.integer(0, 99) >= 100 - percent

    def ahead(self) -> "Choices":
        """Choices for later, whose first is drawn now, while a corpus still spreads its draws evenly."""
        shares = [self.integer(0, 59)]
        return Choices(
            lambda low, high: (
                low + shares.pop() * (high - low + 1) // 60 if shares else self.integer(low, high)
            )
        )
