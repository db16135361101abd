"""Reading ONNX case files."""

from collections.abc import Iterator
from math import prod
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from genconv import limits
from genconv.case import Case, frozen
from genconv.dtypes import Array, DType
from genconv.errors import BadFile, Inexpressible
from genconv.formats.jsontext import expect, int32, int32s
from genconv.formats.onnx_names import DTYPES, PREFIX, file_name
from genconv.formats.stored import Claim, Stored, Unread, check_work
from genconv.formats.tensors import numbers
from genconv.operators import OPERATORS, Operator
from genconv.verdict import Tolerance

_KINDS = {"values": {"values"}, "constant": {"value"}, "cycle": {"values"}, "linspace": {"start", "end"}}
_OTHER_TYPES = ("float64", "int4", "uint4", "int16", "uint16", "uint32", "int64", "uint64", "bool")
_LISTS = ("dilations", "kernel_shape", "pads", "strides")
_TRANSPOSED_LISTS = ("output_padding", "output_shape")


class Source(NamedTuple):
    op: str
    document: dict[str, Any]
    case: dict[str, Any]


def read(path: Path, document: dict[str, Any], part: tuple[int, int] = (0, 1)) -> Iterator[Stored | Unread]:
    """The cases of a parsed file, or slice `part` of them, one at a time. A bad case spoils only itself."""
    cases = expect(document["cases"], list, f"{path}: cases")
    # Newer files lack `op`, and are found in a folder that is named for it.
    folders = [folder.name for folder in path.absolute().parents if folder.name.startswith(PREFIX)]
    name = expect(document.get("op", next(iter(folders), "")), str, f"{path}: op").removeprefix(PREFIX)
    if not name:
        raise BadFile(f'{path}: op: the file has no "op", and no folder above it is named {PREFIX}<Op>')
    if not cases:
        raise BadFile(f"{path}: cases: the list is empty")
    op = OPERATORS.get(name)
    for i in range(len(cases) * part[0] // part[1], len(cases) * (part[0] + 1) // part[1]):
        if op is None or op.tosa:
            yield Unread("other", str(path), name)
            continue
        place, source = f"{path}: cases[{i}]", Source(name, document, cases[i])
        try:
            title = expect(expect(cases[i], dict, place).get("name"), str, f"{place}.name")
            yield _test(path, op, source, f"{place} ({title[:80]!r})")
        except BadFile as error:
            yield Unread("error", str(path), str(error))
        except Inexpressible as reason:
            yield Unread("skipped", str(path), str(reason), source)


def _test(path: Path, op: Operator, source: Source, place: str) -> Stored:
    entry = source.case
    operands = {spelling: name for name in op.inputs for spelling in (name, file_name(op, name))}
    found = {}
    for key, tensor in expect(entry.get("inputs"), dict, f"{place}: inputs").items():
        if key not in operands or operands[key] in found:
            takes = ", ".join(file_name(op, name) for name in op.inputs)
            raise BadFile(f"{place}: inputs.{key}: {op} takes {takes}, each once")
        dtype, shape = _declaration(tensor, f"{place}: inputs.{key}")
        found[operands[key]] = dtype, shape, tensor.get("data"), f"{place}: inputs.{key}.data"
    required = op.inputs[:-1] if op.requantised else op.inputs[:2]
    if missing := [file_name(op, name) for name in required if name not in found]:
        raise BadFile(f"{place}: inputs: {op} needs {', '.join(missing)}")
    outputs = expect(entry.get("outputs"), dict, f"{place}: outputs")
    if [key.lower() for key in outputs] != ["y"]:
        raise BadFile(f"{place}: outputs: expected exactly one, named y")
    (y,) = outputs.values()
    y_type, y_shape = _declaration(y, f"{place}: outputs.y")

    names = [name for name in op.inputs if name in found]
    dtypes = {name: found[name][0].name for name in names} | {op.y: y_type.name}
    outline = {name: np.broadcast_to(np.int8(0), found[name][1]) for name in names}
    attrs = _attrs(op, entry.get("attrs") or {}, f"{place}: attrs")
    check_work(Case("", op.name, outline, attrs, dtypes, y_shape), place)
    inputs = {name: frozen(_expand(source.document, *found[name]), found[name][0]) for name in names}
    expected = None
    if y.get("data") is not None:
        expected = _expand(source.document, y_type, y_shape, y["data"], f"{place}: outputs.y.data")

    rule = entry.get("errorif")
    claim = Claim("the file", bool(rule) or path.name == "errorif.json", str(rule) if rule else None)
    provenance = entry["provenance"] if isinstance(entry.get("provenance"), dict) else {}
    # Ours are only a looser summary of the per-element bound, for runners that have no oracle.
    tolerance = Tolerance() if provenance.get("source") == "genconv" else _tolerance(entry | y, place)
    case = Case(entry["name"], op.name, inputs, attrs, dtypes, y_shape)
    return Stored(case, str(path), expected, (claim,), tolerance, provenance, source=source)


def _tolerance(keys: dict[str, Any], place: str) -> Tolerance:
    values = [keys.get(key) or 0 for key in ("tolerance", "relTolerance")]
    if not all(type(value) in (int, float) and 0 <= value < 1e300 for value in values):
        raise BadFile(f"{place}: tolerance and relTolerance must be numbers from 0 up")
    return Tolerance(*values)


def _attrs(op: Operator, given: Any, place: str) -> dict[str, Any]:
    attrs: dict[str, Any] = {}
    for key, value in expect(given, dict, place).items():
        if key in _LISTS or (op.transposed and key in _TRANSPOSED_LISTS):
            attrs[key] = int32s(value, f"{place}.{key}")
        elif key == "group":
            attrs[key] = int32(value, f"{place}.{key}")
        elif key == "auto_pad":
            attrs[key] = expect(value, str, f"{place}.{key}")
        else:
            raise Inexpressible(f"{key!r} is not an attribute of {op}, and may change its result")
    return attrs


def _declaration(tensor: Any, place: str) -> tuple[DType, tuple[int, ...]]:
    name = expect(expect(tensor, dict, place).get("dtype"), str, f"{place}.dtype")
    if name in _OTHER_TYPES:
        raise Inexpressible(f"the type {name} is not supported")
    if name not in DTYPES:
        raise BadFile(f"{place}.dtype: {name!r} is not one of {', '.join(DTYPES)}")
    shape = tuple(
        [expect(size, int, f"{place}.shape") for size in expect(tensor.get("shape"), list, f"{place}.shape")]
    )
    if min(shape, default=0) < 0:
        raise BadFile(f"{place}.shape: a dimension is negative")
    limits.check_shape(shape, place)
    return DTYPES[name], shape


def _expand(document: dict[str, Any], dtype: DType, shape: tuple[int, ...], data: Any, place: str) -> Array:
    kind, count = expect(expect(data, dict, place).get("kind"), str, f"{place}.kind"), prod(shape)
    if kind not in _KINDS:
        raise Inexpressible(f"the data kind {kind!r} has no published formula")
    if unknown := data.keys() - _KINDS[kind] - {"kind"}:
        raise Inexpressible(f"the data option {min(unknown)!r} has no published meaning")
    if missing := _KINDS[kind] - data.keys():
        raise BadFile(f"{place}: {kind} needs {min(missing)!r}")
    if kind == "linspace":
        start, end = _flat([data["start"], data["end"]], None, place)
        with np.errstate(all="ignore"):
            values = np.linspace(start, end, count)
        return numbers(values if dtype.is_float else np.trunc(values), dtype, place).reshape(shape)
    values = _flat(
        [data["value"]] if kind == "constant" else _followed(document, data["values"], place), dtype, place
    )
    if len(values) != count and (kind == "values" or not len(values)):
        raise BadFile(
            f"{place}: the shape {list(shape)} has {count} elements, but there are {len(values)} values"
        )
    return (values if len(values) == count else np.tile(values, -(-count // len(values)))[:count]).reshape(
        shape
    )


def _flat(values: list[Any], dtype: DType | None, place: str) -> Array:
    array = numbers(values, dtype, place)
    if array.ndim != 1:
        raise BadFile(f"{place}: expected a flat list of numbers")
    return array


def _followed(document: dict[str, Any], values: Any, place: str) -> list[Any]:
    arrays, seen = document.get("fixtureArrays"), set()
    while isinstance(values, dict):
        pointer = expect(values.get("$ref"), str, f"{place}.values.$ref")
        name = pointer.removeprefix("#/fixtureArrays/")
        if name == pointer or "/" in name:
            raise BadFile(f"{place}: the reference {pointer!r} is not of the form #/fixtureArrays/NAME")
        name = name.replace("~1", "/").replace("~0", "~")
        if not isinstance(arrays, dict) or name not in arrays or name in seen:
            raise BadFile(
                f"{place}: the reference {pointer!r} {'loops' if name in seen else 'leads nowhere'}"
            )
        seen.add(name)
        values = arrays[name]
    return expect(values, list, f"{place}.values")
