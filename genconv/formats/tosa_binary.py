"""TOSA 1.0's flatbuffer, to and from the dictionaries that `test.json` holds.

The `flatbuffers` package would take longer to build one graph than genconv takes to make the whole test,
and it reads without checking bounds.
"""

from collections.abc import Sequence
from functools import cache, lru_cache
from struct import Struct, error, pack, unpack_from
from typing import Any

from genconv.errors import BadFile
from genconv.formats.tosa_schema import ENUMS, Graph, tables
from genconv.versions import LATEST, VERSIONS

IDENTIFIER = b"TOSA"
_TABLES = tables(VERSIONS[LATEST])
_SLOTS = {table: [(slot, *field) for slot, field in enumerate(fields)] for table, fields in _TABLES.items()}
_CODES = {kind: {name: code for code, name in values.items()} for kind, values in ENUMS.items()}
_U32 = Struct("<I")


def encode(graph: Graph) -> bytes:
    out = bytearray(4) + IDENTIFIER
    _U32.pack_into(out, 0, _put_table(out, "Graph", graph))
    return bytes(out)


@cache
def _vtable(slots: tuple[int, ...]) -> bytes:
    """Every field gets four bytes. The 64-bit ones are always at their default, so they are never stored."""
    offsets = [
        4 + 4 * slots.index(slot) if slot in slots else 0 for slot in range(max(slots, default=-1) + 1)
    ]
    table = pack(f"<{len(offsets) + 2}H", 4 + 2 * len(offsets), 4 + 4 * len(slots), *offsets)
    return table + bytes(len(table) % 4)


@lru_cache(maxsize=4096)
def _leaf(kind: str, item: Any) -> bytes:
    """Offsets are relative, so these bytes are the same wherever they are put."""
    if kind == "ints":
        return pack(f"<{len(item) + 1}i", len(item), *item)
    if kind == "string":
        raw = item.encode(errors="replace")
        return _U32.pack(len(raw)) + raw + bytes(4 - len(raw) % 4)
    out = bytearray()
    _put_vector(out, "string", item)
    return bytes(out)


def _put_table(out: bytearray, table: str, value: Graph) -> int:
    """Append a table and, after it, all that it points to. Returns its position."""
    slots, cells, children = [], [], []
    for slot, name, kind, default in _SLOTS[table]:
        if (item := value.get(name, default)) != default:
            slots.append(slot)
            if default is None:
                children.append((4 * len(slots), value["attribute_type"] if kind == "union" else kind, item))
            cells.append(0 if default is None else _CODES[kind][item] if kind in _CODES else item)
    vtable = _vtable(tuple(slots))
    start = len(out) + len(vtable)
    out += vtable + pack(f"<{len(cells) + 1}i", len(vtable), *cells)
    for offset, kind, item in children:
        _U32.pack_into(out, start + offset, _put(out, kind, item) - start - offset)
    return start


def _put(out: bytearray, kind: str, item: Any) -> int:
    if kind == "bytes" and not len(out) % 8:
        out += bytes(4)  # the schema wants the data, which follows its length, aligned to 8
    start = len(out)
    if kind in ("string", "strings", "ints"):
        out += _leaf(kind, item)
    elif kind == "bytes":
        out += _U32.pack(len(item)) + item + bytes(-len(item) % 4)
    elif kind in _TABLES:
        return _put_table(out, kind, item)
    else:
        _put_vector(out, kind[1:-1], item)
    return start


def _put_vector(out: bytearray, element: str, items: Sequence[Any]) -> None:
    start = len(out)
    out += _U32.pack(len(items)) + bytes(4 * len(items))
    for cell, item in zip(range(start + 4, len(out), 4), items, strict=True):
        _U32.pack_into(out, cell, _put(out, element, item) - cell)


def decode(raw: bytes) -> Graph:
    """The fields that the file stores. Other operators come back as a number, without their attributes."""
    if raw[4:8] != IDENTIFIER:
        raise BadFile(
            "the file is empty" if not raw else "byte 4: not a TOSA flatbuffer (no TOSA identifier)"
        )
    return _Reader(raw).table("Graph", _U32.unpack_from(raw)[0])


class _Reader:
    def __init__(self, raw: bytes) -> None:
        self.raw = raw
        # Many offsets to one place could make a small file decode to a huge one.
        self.allowance = 16 * len(raw)

    def table(self, table: str, at: int) -> Graph:
        raw, result = self.raw, dict[str, Any]()
        try:
            self._spend(4, at)
            vtable = at - unpack_from("<i", raw, at)[0]
            if vtable < 0:
                raise error
            offsets = unpack_from(
                f"<{max(unpack_from('<H', raw, vtable)[0] // 2 - 2, 0) & 63}H", raw, vtable + 4
            )
            for (name, kind, _), offset in zip(_TABLES[table], offsets, strict=False):
                if not offset:
                    continue
                if kind == "union" and (kind := result.get("attribute_type", "")) not in _TABLES:
                    continue
                result[name] = self._value(kind, at + offset)
                if table == "Graph" and name == "version" and result[name].get("_major") != 1:
                    break  # the other tables of 0.x differ
        except (error, IndexError):
            raise BadFile(
                f"byte {min(at, len(raw))}: the file is cut or damaged in a {table} table"
            ) from None
        return result

    def _spend(self, size: int, at: int) -> None:
        self.allowance -= size
        if self.allowance < 0 or at + size > len(self.raw):
            raise error

    def _value(self, kind: str, at: int) -> Any:
        raw = self.raw
        if kind in ("bool", "Attribute"):
            return bool(raw[at]) if kind == "bool" else ENUMS[kind].get(raw[at], f"#{raw[at]}")
        number = unpack_from("<i", raw, at)[0]
        if kind == "int" or kind in ENUMS:
            return number if kind == "int" else ENUMS[kind].get(number, f"#{number}")
        if number <= 0:
            raise error
        at += number
        if kind in _TABLES:
            return self.table(kind, at)
        count, at = _U32.unpack_from(raw, at)[0], at + 4
        self._spend(count if kind in ("string", "bytes") else 4 * count, at)
        if kind == "bytes":
            return raw[at : at + count]
        if kind == "string":
            return raw[at : at + count].decode(errors="replace")
        if kind == "ints":
            return list(unpack_from(f"<{count}i", raw, at))
        element = "string" if kind == "strings" else kind[1:-1]
        return [self._value(element, cell) for cell in range(at, at + 4 * count, 4)]
