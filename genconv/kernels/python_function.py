"""A user's Python function as a kernel."""

from functools import cache, partial
from typing import Any

from genconv.kernels.adapter import Adapter, Step


@cache
def load_function(target: str) -> Any:
    """The function that `module:name` or `file.py:name` refers to."""
    import importlib.util
    import operator
    import os
    import sys

    where, _, name = target.rpartition(":")
    sys.path.insert(0, os.getcwd())
    if not where.endswith(".py"):
        return operator.attrgetter(name)(importlib.import_module(where))
    sys.path.insert(0, os.path.dirname(os.path.abspath(where)))
    spec = importlib.util.spec_from_file_location(os.path.basename(where)[:-3], where)
    assert spec and spec.loader
    module = importlib.util.module_from_spec(spec)
    sys.modules.setdefault(spec.name, module)
    spec.loader.exec_module(module)
    return operator.attrgetter(name)(module)


def call_function(target: str, case: Any) -> Any:
    return load_function(target)(case)


def _check(target: str) -> None:
    if not callable(load_function(target)):
        raise TypeError(f"{target} is not a function")


def adapter(target: str) -> Adapter:
    # The user's module may start threads or open a device, so it is imported after the fork.
    return Adapter(
        lambda case, _: [Step(call_function, {"target": target, "case": case})],
        load=partial(_check, target),
        forks=False,
    )
