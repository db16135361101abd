"""Writing ONNX case files."""

import json
from collections.abc import Sequence
from decimal import ROUND_UP, Context
from hashlib import sha256
from typing import Any, NamedTuple

import numpy as np

from genconv.dtypes import DTYPES, Array
from genconv.formats.onnx_names import PREFIX, file_name
from genconv.formats.rendering import Templates, compact
from genconv.formats.stored import Piece, Stored
from genconv.noise import PERIOD
from genconv.oracles.integers import near_tie

_INLINE = 24  # longer lists go to fixtureArrays, which keeps cases readable and stores equal lists once


class Entry(NamedTuple):
    """One case's part of a file."""

    op: str
    text: str
    arrays: dict[str, str]


def _listed(values: Array) -> Any:
    """Floats are written with all the digits of their exact value, so that no reader has to round them."""
    if values.dtype.kind in "iu":
        return np.ascontiguousarray(values)
    wide = values.astype(np.float64)
    if np.isfinite(wide).all():
        return wide
    words = {"nan": "NaN", "inf": "Infinity", "-inf": "-Infinity"}
    return [words.get(str(value), value) for value in wide.tolist()]


def _period(flat: Array) -> int | None:
    raw, step = flat.tobytes(), flat.itemsize
    at = raw.find(raw[: 24 * step], step, (PERIOD + 24) * step)
    if at > 0 and not at % step and 2 * at <= len(raw) and raw[at:] == raw[:-at]:
        return at // step
    return 1 if len(flat) > 1 and raw[step:] == raw[:-step] else None


def tensor(values: Array, dtype: str, arrays: dict[str, str]) -> dict[str, Any]:
    flat = values.reshape(-1)
    period = _period(flat)
    listed = _listed(flat[:period])
    if len(listed) > _INLINE:
        text = compact(listed)
        name = f"array_{sha256(text.encode()).hexdigest()[:16]}"
        arrays[name], listed = text, {"$ref": f"#/fixtureArrays/{name}"}
    elif not isinstance(listed, list):
        listed = listed.tolist()
    data = (
        {"kind": "constant", "value": listed[0]}
        if period == 1
        else {"kind": "cycle" if period else "values", "values": listed}
    )
    return {"dtype": DTYPES[dtype].numpy.name, "shape": values.shape, "data": data}


def tolerances(test: Stored) -> dict[str, Any]:
    """The least that lets every correct kernel pass the format's comparison with the stored output."""
    truth = test.truth
    reference = truth.reference
    if reference.ideal is None or not reference.output.size:
        return {"tolerance": 0}
    if truth.conv.requant:
        return {"tolerance": int(near_tie(reference.ideal).any())}
    # The bound is around the exact sum, and the stored value is one rounding from that: the relative part.
    dtype, unit = truth.conv.types.y, reference.bound.unit
    most = np.minimum(unit, dtype.largest).max() + dtype.min_normal * 2.0**-dtype.fraction
    rounding = 2.0 ** (-1 - dtype.fraction)
    # Three digits, rounded up, so that the last bits of a BLAS sum never reach the file.
    absolute = float(Context(prec=3, rounding=ROUND_UP).create_decimal(most * 1.0001))
    nan = {"allowNaN": True} if np.isnan(reference.ideal).any() else {}
    return {"tolerance": absolute, "relTolerance": rounding} | nan


def entry(test: Stored, templates: Templates, with_output: bool = True) -> Entry:
    case, op, arrays = test.case, test.case.operator, dict[str, str]()
    document: dict[str, Any] = {"name": case.name}
    if test.provenance:
        document["provenance"] = test.provenance
    if errorif := test.errorif:
        document["errorif"] = errorif
    document["attrs"] = dict(sorted(case.attrs.items()))
    document["inputs"] = {file_name(op, k): tensor(v, case.dtypes[k], arrays) for k, v in case.inputs.items()}
    y = {"dtype": DTYPES[case.dtypes[op.y]].numpy.name, "shape": case.output_shape}
    if with_output and (output := test.output) is not None:
        y = tensor(output, case.dtypes[op.y], arrays) | tolerances(test)
    return Entry(op.name, case_text(document | {"outputs": {"y": y}}, templates), arrays)


def case_text(document: dict[str, Any], templates: Templates) -> str:
    return templates.render("onnx-case.json.j2", case=document).rstrip("\n")


def file(entries: Sequence[Entry], templates: Templates, other: dict[str, Any] | None = None) -> bytes:
    arrays = {name: text for each in entries for name, text in each.arrays.items()}
    cases = [each.text for each in entries]
    return templates.render(
        "onnx.json.j2", op=PREFIX + entries[0].op, arrays=arrays, cases=cases, other=other or {}
    ).encode()


def files(test: Stored, templates: Templates, with_output: bool = True) -> dict[str, bytes]:
    """A file of this one case."""
    return {_basename(test): file([entry(test, templates, with_output)], templates)}


def _basename(test: Stored) -> str:
    return "errorif.json" if test.truth.broken else "test.json"


def path_of(op: str, part: str, basename: str) -> str:
    return f"onnx/{part}{PREFIX}{op}/{basename}"


def render(test: Stored, templates: Templates, part: str) -> Piece:
    path = path_of(test.case.op, part, _basename(test))
    return Piece(path, {}, path, entry(test, templates))


def bundle(path: str, entries: Sequence[Entry], templates: Templates) -> dict[str, bytes]:
    return {path: file(entries, templates)}


def join(parts: Sequence[bytes], templates: Templates) -> bytes:
    """One file with the cases of several that `bundle` wrote."""
    entries = []
    for document in map(json.loads, parts):
        op, arrays = document["op"].removeprefix(PREFIX), document["fixtureArrays"]
        texts = {name: compact(values) for name, values in arrays.items()}
        entries += [Entry(op, case_text(case, templates), {}) for case in document["cases"]]
        entries[-1].arrays.update(texts)
    return file(entries, templates)
