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
    """Hypothesis takes fewer draws for simpler, so every case is made up to `draws` with empty ones."""

    def __init__(self, build: Callable[[Choices], Case], draws: int = 0) -> None:
        super().__init__()
        self._build, self._draws = build, draws

    def do_draw(self, data: Provider) -> Case:
        if not self._draws:
            return self._build(Choices(data.draw_integer))
        spare = iter(range(self._draws))

        def integer(low: int, high: int) -> int:
            next(spare, None)
            return data.draw_integer(low, high)

        case = self._build(Choices(integer))
        for _ in spare:
            data.draw_integer(0, 0)
        return case

    def __repr__(self) -> str:
        return "cases()"
