"""The link to Hypothesis, and the only code that relies on more than its documented interface.

That reliance is `do_draw` and `draw_integer`. `st.composite` would need neither, but at about 60 draws a case
it costs more than all the rest of generating a test.
"""

from collections.abc import Callable
from typing import Protocol

from hypothesis.strategies import SearchStrategy

from genconv.case import Case
from genconv.choices import Choices


class Provider(Protocol):
    """The one primitive that cases are drawn from. Hypothesis's engine has it, and so does `sampling`."""

    def draw_integer(self, min_value: int, max_value: int, /) -> int: ...


class CaseStrategy(SearchStrategy[Case]):
    def __init__(self, build: Callable[[Choices], Case]) -> None:
        super().__init__()
        self._build = build

    def do_draw(self, data: Provider) -> Case:
        return self._build(Choices(data.draw_integer))

    def __repr__(self) -> str:
        return "cases()"
