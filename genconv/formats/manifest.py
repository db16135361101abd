"""A corpus's `manifest.jsonl`: a line for each case."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from genconv.errors import BadFile
from genconv.formats.jsontext import expect

NAME = "manifest.jsonl"
FORMAT_VERSION = 1
_FIELDS = {"index": int, "name": str, "op": str, "path": str, "macs": int, "verdicts": dict, "features": dict}


def check_version(record: dict[str, Any], known: int, place: str) -> None:
    version = expect(record.get("format_version"), int, f"{place}: format_version")
    if version != known:
        raise BadFile(
            f"{place}: format version {version} needs a newer genconv, since this one reads {known}"
        )


def read(folder: Path) -> Iterator[dict[str, Any]]:
    path = folder / NAME
    with path.open("rb") as lines:
        for number, line in enumerate(lines, 1):
            if not line.strip():
                continue
            place = f"{path}: line {number}"
            try:
                record = expect(json.loads(line), dict, place)
            except (json.JSONDecodeError, UnicodeDecodeError, RecursionError):
                raise BadFile(f"{place}: not a line of JSON") from None
            check_version(record, FORMAT_VERSION, place)
            for key, kind in _FIELDS.items():
                record[key] = expect(record.get(key), kind, f"{place}: {key}")
            for key in ("verdicts", "features"):
                for value in record[key].values():
                    expect(value, str, f"{place}: {key}")
            yield record
