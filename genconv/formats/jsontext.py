"""Parsing JSON, strict or with flatc's bare keys, with errors that give the place."""

import json
import re
from itertools import accumulate
from pathlib import Path
from typing import Any, TypeVar

from genconv import limits
from genconv.errors import BadFile

T = TypeVar("T")

_STRING = r'"(?:[^"\\]|\\.)*+"?'
# Strings and arrays of numbers are matched only to be stepped over, the arrays for speed.
_BARE_KEY = re.compile(rf"({_STRING}|\[[-+.0-9, \r\n\t]*+)|(\w++)(\s*+:)?")
_BARE_START = re.compile(r"[{,]\s*+[A-Za-z_]\w*+\s*+:")
_FILLER = dict.fromkeys(map(ord, "0123456789,.- \r\n\t"))
_NOT_BRACKET = re.compile(rf'{_STRING}|[^][{{}}"]++')
_KINDS = {dict: "an object", list: "a list", str: "a string", int: "a whole number", bool: "true or false"}


def read_bytes(path: Path) -> bytes:
    try:
        if not path.is_file():
            raise BadFile(f"{path}: {'not a regular file' if path.exists() else 'no such file'}")
        if path.stat().st_size > limits.FILE_BYTES:
            raise BadFile(f"{path}: the file is past the limit of {limits.FILE_BYTES:,} bytes")
        return path.read_bytes()
    except OSError as error:
        raise BadFile(f"{path}: {error.strerror}") from None


def read_json(path: Path) -> Any:
    """Bare NaN and Infinity come back as strings, which is how case files spell them."""
    raw = read_bytes(path)
    try:
        text = raw.decode(json.detect_encoding(raw))
        if not text.strip():
            raise BadFile("the file is empty")
        skeleton = text.translate(_FILLER)
        if (
            max(accumulate(1 if c in "[{" else -1 for c in _NOT_BRACKET.sub("", skeleton)), default=0)
            > limits.NESTING
        ):
            raise BadFile(f"nesting is past the limit of {limits.NESTING} levels")
        if _BARE_START.search(skeleton):
            text = _BARE_KEY.sub(lambda m: f'"{m[2]}"{m[3]}' if m[3] else m[0], text)
        return json.loads(text, parse_constant=str, object_pairs_hook=_unique)
    except json.JSONDecodeError as error:
        cause = "the file ends early" if not text[error.pos :].strip() else f"not valid JSON: {error.msg}"
        raise BadFile(f"{path}: line {error.lineno}: {cause}") from None
    except UnicodeDecodeError as error:
        raise BadFile(f"{path}: byte {error.start}: not {error.encoding} text") from None
    except ValueError as error:
        raise BadFile(f"{path}: {error}") from None


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    table = dict(pairs)
    if len(table) < len(pairs):
        for key, value in pairs:
            if table[key] != value:
                raise BadFile(f"the key {key!r} appears twice in one object, with different values")
    return table


def expect(value: Any, kind: type[T], place: str) -> T:
    if type(value) is kind:
        return value
    if kind is int and type(value) is float and value.is_integer():
        return kind(value)  # type: ignore[call-arg]
    found = "it is missing" if value is None else f"found {str(value)[:40]!r}"
    raise BadFile(f"{place}: expected {_KINDS[kind]}, but {found}")


def int32(value: Any, place: str) -> int:
    number = expect(value, int, place)
    if not -(2**31) <= number < 2**31:
        raise BadFile(f"{place}: {number} does not fit in 32 bits")
    return number


def int32s(value: Any, place: str) -> tuple[int, ...]:
    return tuple([int32(item, place) for item in expect(value, list, place)])
