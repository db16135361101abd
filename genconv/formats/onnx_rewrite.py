"""Writing an ONNX case file again with all that it held, also the keys that genconv has no use for."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from genconv.formats import onnx_write
from genconv.formats.rendering import Templates
from genconv.formats.stored import Stored, Unread


def home(item: Stored | Unread) -> tuple[str, str]:
    """The operator and the file name under which a case's file is written."""
    return item.source.op, "errorif.json" if Path(item.origin).name == "errorif.json" else "test.json"


def file(items: Sequence[Stored | Unread], templates: Templates, *, fill: bool) -> bytes:
    """`items` come from one file. With `fill`, those without an expected output get the oracle's."""
    op, document, _ = items[0].source
    shared = document.get("fixtureArrays")
    lists = shared.items() if isinstance(shared, dict) else ()
    arrays = {name: json.dumps(values, separators=(",", ":")) for name, values in lists}
    cases = [_filled(i, arrays) if fill and isinstance(i, Stored) else i.source.case for i in items]
    entries = [onnx_write.Entry(op, onnx_write.case_text(case, templates), {}) for case in cases]
    other = {key: value for key, value in document.items() if key not in ("op", "fixtureArrays", "cases")}
    return onnx_write.file([entries[0]._replace(arrays=arrays), *entries[1:]], templates, other)


def _filled(test: Stored, arrays: dict[str, str]) -> dict[str, Any]:
    case = test.source.case
    if test.expected is not None or test.misdeclared or (output := test.output) is None:
        return case
    ((key, declared),) = case["outputs"].items()
    data = onnx_write.tensor(output, test.case.dtypes[test.case.operator.y], arrays)["data"]
    stated = {"tolerance", "relTolerance"} & (case | declared).keys()
    added = {k: v for k, v in onnx_write.tolerances(test).items() if not stated or k == "allowNaN"}
    return case | {"outputs": {key: added | declared | {"data": data}}}
