"""Export as C test vectors, with a runner that calls a kernel through `genconv.h`."""

import re
from collections.abc import Sequence
from hashlib import sha256
from math import prod
from typing import Any

import numpy as np

from genconv.case import Case
from genconv.dtypes import DTYPES, FP32, Array
from genconv.formats.rendering import FOLDER, Templates, compact
from genconv.formats.stored import Piece, Stored, safe_name
from genconv.lowering import axes_of
from genconv.rules import broken_rules
from genconv.verdict import allowance

HEADER = FOLDER / "genconv.h"
_ROW = 12  # numbers on a line
_WORDS = {"nan": "NAN", "inf": "INFINITY", "-inf": "-INFINITY"}


def attributes(case: Case) -> dict[str, Any]:
    """The attributes, each as a string or a tuple of integers, with a valid case's geometry resolved."""
    attrs = {k: v if isinstance(v, str | tuple) else (int(v),) for k, v in case.attrs.items()}
    if not broken_rules(case):
        _, _, strides, dilations, before, after, _, _ = zip(*axes_of(case), strict=True)
        attrs |= {
            "axis_stride": strides,
            "axis_dilation": dilations,
            "axis_before": before,
            "axis_after": after,
        }
    return attrs


def _array(values: Array) -> dict[str, str]:
    """A C element type and initialiser. Float types that C lacks are stored as their bits."""
    flat = values.ravel()
    if flat.dtype in (FP32.numpy, np.float64):
        ctype, flat = "float" if flat.itemsize == 4 else "double", flat.astype(np.float64)
    else:
        flat = flat if flat.dtype.kind in "iu" else flat.view(f"u{flat.itemsize}")
        ctype = f"{flat.dtype.name}_t"
    # JSON's numbers are C's, but it has only null for those that are not finite.
    whole = len(flat) // _ROW * _ROW
    rows = [compact(part).strip("[]") for part in (flat[:whole].reshape(-1, _ROW), flat[whole:]) if part.size]
    text = "],[".join(rows).replace("],[", ",\n    ").replace("null", "%s")
    special = tuple(_WORDS[str(value)] for value in flat[~np.isfinite(flat)].tolist())
    return {"ctype": ctype, "values": text % special or "0"}


def render(test: Stored, templates: Templates, part: str) -> Piece:
    case, truth, y_type = test.case, test.truth, DTYPES[test.case.dtypes[test.case.operator.y]]
    symbol = "t_" + sha256(case.name.encode(errors="replace")).hexdigest()[:16]
    checks, size = {}, prod(max(n, 0) for n in case.output_shape) * y_type.numpy.itemsize
    if truth.unpredictable or case.has_wrong_lists:
        expectation = "NOTHING"  # any result passes, or the fault is one that a kernel cannot see
    elif truth.broken:
        expectation = "REFUSAL"
    else:
        expectation, reference = "OUTPUT", truth.reference
        checks["expected"] = _array(reference.output)
        if reference.ideal is not None:
            checks["tolerance"] = _array(allowance(truth).astype(np.float32))
    text = templates.render(
        "vectors.h.j2",
        case=case,
        symbol=symbol,
        inputs={name: _array(values) for name, values in case.inputs.items()},
        attrs=attributes(case),
        output={"name": case.operator.y, "dtype": y_type.name, "bytes": size},
        checks=checks,
        expectation=expectation,
    )
    header = f"{safe_name(case.name)}.h"
    path = f"c/{part}vectors/{header}"
    return Piece(path, {path: text.encode()}, f"c/{part}runner.c", (header, symbol, size))


def bundle(path: str, entries: Sequence[tuple[str, str, int]], templates: Templates) -> dict[str, bytes]:
    runner = templates.render("runner.c.j2", tests=entries)
    return {path: runner.encode(), path.removesuffix("runner.c") + HEADER.name: HEADER.read_bytes()}


def join(parts: Sequence[bytes], templates: Templates) -> bytes:
    """One runner for the tests of several that `bundle` wrote."""
    text = b"".join(parts).decode()
    size = max(map(int, re.findall(r"output\[(\d+) /", text)), default=0)
    found = zip(re.findall(r'"vectors/(.+)"', text), re.findall(r"&(t_[0-9a-f]{16})", text), strict=True)
    return templates.render("runner.c.j2", tests=[(*each, size) for each in found]).encode()
