"""Finding test files and handing each to the reader for its format."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from genconv.errors import BadFile
from genconv.formats import onnx_read, tosa_read
from genconv.formats.jsontext import read_json
from genconv.formats.stored import Stored, Unread


def discover(paths: Iterable[Path], outside: Path | None = None) -> Iterator[Path | Unread]:
    """The files that hold tests, each once and in a fixed order. Hidden folders are left out."""
    seen: set[str] = set()
    for root in paths:
        found = False
        for item in _walk(root, outside) if root.is_dir() else [root]:
            found = True
            key = item.origin if isinstance(item, Unread) else os.path.abspath(item)
            if key not in seen:
                seen.add(key)
                yield item
        if not found:
            yield Unread(
                "error", str(root), f"{root}: no test.json, errorif.json or .tosa file in this folder"
            )


def _walk(root: Path, outside: Path | None) -> Iterator[Path | Unread]:
    errors: list[OSError] = []
    visited = set()
    if outside and outside.exists() and not outside.samefile(root):
        visited.add((outside.stat().st_dev, outside.stat().st_ino))
    for folder, subfolders, names in os.walk(root, onerror=errors.append, followlinks=True):
        status = os.stat(folder)
        if (status.st_dev, status.st_ino) in visited:  # or a link that leads back
            subfolders.clear()
            continue
        visited.add((status.st_dev, status.st_ino))
        subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
        chosen: list[str] = [name for name in ("test.json", "errorif.json") if name in names]
        chosen += sorted(
            n
            for n in names
            if n.endswith(".tosa") and not n.startswith(".") and n[:-5] + ".json" not in chosen
        )
        yield from (Path(folder, name) for name in chosen or {"desc.json"} & set(names))
    yield from (Unread("error", error.filename, f"{error.filename}: {error.strerror}") for error in errors)


def read(path: Path | Unread, part: tuple[int, int] = (0, 1)) -> Iterator[Stored | Unread]:
    """The tests in one file, or in slice `part` of a large one. Errors are yielded, not raised."""
    if isinstance(path, Unread):
        yield path
        return
    try:
        document = None if path.suffix == ".tosa" else read_json(path)
        if isinstance(document, dict) and "tosa_file" in document:
            path = tosa_read.beside(path.parent, document["tosa_file"], f"{path}: tosa_file")
            document = None if path.suffix == ".tosa" else read_json(path)
        if isinstance(document, dict) and "cases" in document:
            yield from onnx_read.read(path, document, part)
        elif path.suffix != ".tosa" and not (
            isinstance(document, dict) and document.keys() & {"regions", "blocks"}
        ):
            cause = 'neither a TOSA graph ("regions") nor an ONNX case file ("cases")'
            yield from [Unread("foreign", str(path), f"{path}: top level: {cause}")] * (not part[0])
        elif not part[0]:
            yield tosa_read.read(path, document)
    except BadFile as error:
        if not part[0]:
            yield Unread("error", str(path), str(error))


def read_all(paths: Iterable[Path]) -> Iterator[Stored | Unread]:
    return (item for path in discover(paths) for item in read(path))
