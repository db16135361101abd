"""What genconv needs to know to call a kernel."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from genconv.case import Case

# The reason to give when a path adds nothing for a case. Any other reason for a skip is reported before it.
OTHER_PATH = "this path is for other cases"
HIDDEN_FAULT = "a kernel cannot be shown a wrong operand or result list"


class Setting(NamedTuple):
    """One way to run a kernel. A finding records it, and replays on it."""

    path: str = "default"
    threads: int = 1
    isa: str = ""  # a cap on the instruction set

    def __str__(self) -> str:
        parts = [self.path] + [f"{self.threads} threads"] * (self.threads > 1) + [self.isa] * bool(self.isa)
        return ", ".join(parts)


class Step(NamedTuple):
    """One call. Each step after the first is also given the result of the one before, as its first argument.

    Reproducers embed the function's source, with that of the module-level functions that it calls. So it may
    use `np`, `Any`, `cache` and what it imports itself, but no other global, and takes only plain data.
    """

    function: Callable[..., Any]
    arguments: Mapping[str, Any]


@dataclass(frozen=True)
class Adapter:
    # Raises NotImplementedError where the kernel cannot state the case on that path. It imports no runtime.
    plan: Callable[[Case, Setting], Sequence[Step]]
    supports: str = ""
    distribution: str = ""  # the package whose version is the kernel's
    paths: tuple[str, ...] = ("default",)  # the first is the one that `generate` cross-checks
    load: Callable[[], object] | None = None  # imports the runtime without telemetry; embedded like a step
    forks: bool = True  # whether a process may fork after `load`, which makes a restart cheap
    env: Mapping[str, str] = field(default_factory=dict)
    slack: Mapping[str, int] = field(default_factory=dict)  # the paths that requantise in fixed point
    threaded: bool = False  # whether `Setting.threads` and `Setting.isa` have any effect
    capped: bool = False
    sees_graph: bool = False  # whether it can be shown a wrong operand or result list
    prepare: Callable[[Sequence[Sequence[Step]]], object] | None = None  # is given many plans before they run
    timeout: float = 10.0


def run_steps(steps: Sequence[Step]) -> Any:
    result = steps[0].function(**steps[0].arguments)
    for step in steps[1:]:
        result = step.function(result, **step.arguments)
    return result
