"""A script that shows a finding to someone who does not have genconv."""

import inspect
import zlib
from base64 import b85encode
from collections.abc import Callable, Iterable
from pprint import pformat
from types import CodeType
from typing import Any

import numpy as np

from genconv.case import Case
from genconv.describe import headline
from genconv.findings.finding import Finding
from genconv.formats.rendering import Templates
from genconv.kernels.spec import Kernel
from genconv.verdict import Truth, allowance

_SPELT_OUT = 64  # elements; longer arrays are compressed


class _Code(str):
    def __repr__(self) -> str:
        return str(self)


def script(finding: Finding, kernel: Kernel) -> str:
    adapter, truth = kernel.adapter, Truth(finding.case)
    steps = adapter.plan(finding.case, finding.setting)
    load = [adapter.load] if inspect.isfunction(adapter.load) else []
    checks = {}
    if not truth.broken:
        slack = max(adapter.slack.get(finding.setting.path, 0), kernel.slack)
        checks = {"expected": truth.reference.output.astype(float), "allowed": allowance(truth, slack)}
    calls = [(step.function.__name__, _literal(dict(step.arguments))) for step in steps]
    arrays = {name: _literal(values) for name, values in checks.items()}
    return Templates().render(
        "reproduce.py.j2",
        notes=[
            f"{kernel.name} {finding.version}: {finding.symptom}",
            headline(finding.case),
            *finding.diagnosis,
        ],
        environment=pformat(kernel.environment(finding.setting), sort_dicts=False),
        needs_ml_dtypes=any(dtype[:3] in ("BF1", "FP8") for dtype in finding.case.dtypes.values()),
        file=str(kernel.file) if kernel.file and not kernel.file.is_absolute() else None,
        sources=_sources([*load, *(step.function for step in steps)]),
        load=[function.__name__ for function in load],
        calls=calls,
        checks=arrays,
        seconds=max(round(kernel.timeout or adapter.timeout), 1) if finding.cause.kind == "timeout" else None,
    )


def _sources(functions: Iterable[Callable[..., Any]]) -> list[str]:
    """The source of these functions, and of the module-level ones that they call."""
    found: dict[Any, str] = {}
    pending = [inspect.unwrap(function) for function in functions]
    while pending:
        if (function := pending.pop(0)) not in found:
            found[function] = inspect.getsource(function).rstrip()
            called = (inspect.unwrap(function.__globals__.get(name)) for name in _names(function.__code__))
            pending += [each for each in called if inspect.isfunction(each)]
    return list(found.values())


def _names(code: CodeType) -> list[str]:
    return [*code.co_names, *(name for c in code.co_consts if isinstance(c, CodeType) for name in _names(c))]


def _literal(value: Any) -> str:
    return pformat(_spelt(value), width=100, compact=True, sort_dicts=False)


def _spelt(value: Any) -> Any:
    """Plain data whose `repr` is Python source. Text stays text, since it only ever passes through `repr`."""
    if isinstance(value, Case):
        fields = {
            name: getattr(value, name) for name in ("name", "op", "inputs", "attrs", "dtypes", "output_shape")
        }
        return _Code(f"SimpleNamespace(**{_literal(fields | {'version': value.version})})")
    if isinstance(value, np.ndarray):
        kind = f"{value.dtype.name!r}, {value.shape}"
        if value.size > _SPELT_OUT:
            return _Code(f"unpack({_packed(value.tobytes())}, {kind})")
        values = value.ravel() if value.dtype.kind in "iub" else value.ravel().astype(float)
        return _Code(f"array({_spelt(values.tolist())}, {kind})")
    if isinstance(value, dict):
        return {key: _spelt(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return (list if isinstance(value, list) else tuple)(map(_spelt, value))
    if isinstance(value, np.dtype):
        return _Code(f"np.dtype({value.name!r})")
    if isinstance(value, bytes):
        return _Code(f"inflate({_packed(value)})")
    if isinstance(value, np.generic):
        return _spelt(value.item())
    return _Code(f"float('{value}')") if isinstance(value, float) and not np.isfinite(value) else value


def _packed(data: bytes) -> str:
    return repr(b85encode(zlib.compress(data, 9)).decode())
