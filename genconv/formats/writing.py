"""The formats that genconv writes. A new one is a module with `render`, and an entry here."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from genconv.errors import choose
from genconv.formats import c_vectors, mlir, onnx_model, onnx_write, tosa_write
from genconv.formats.rendering import Templates
from genconv.formats.stored import Piece, Stored
from genconv.profile import split_names

Join = Callable[[Sequence[bytes], Templates], bytes]


class Format(NamedTuple):
    specs: tuple[str, ...]  # whose operators it can hold
    render: Callable[[Stored, Templates, str], Piece]  # given the subfolder for shared files
    bundle: Callable[[str, Sequence[Any], Templates], dict[str, bytes]] | None = None
    shared: Mapping[str, Join] = {}  # the names of the files that `bundle` writes, and how shards' join


FORMATS = {
    "tosa": Format(("tosa",), tosa_write.render),
    "onnx": Format(
        ("onnx",),
        onnx_write.render,
        onnx_write.bundle,
        dict.fromkeys(("test.json", "errorif.json"), onnx_write.join),
    ),
    "c": Format(
        ("tosa", "onnx"),
        c_vectors.render,
        c_vectors.bundle,
        {"runner.c": c_vectors.join, c_vectors.HEADER.name: lambda parts, _: parts[0]},
    ),
    "mlir": Format(("tosa",), mlir.render),
    "onnx-model": Format(("onnx",), onnx_model.render),
}
PART_SIZE = 2_000  # cases whose shared files go in one folder, which bounds file sizes and memory


def parse_formats(names: Iterable[str]) -> tuple[str, ...]:
    chosen = {choose("format", name, FORMATS) for name in split_names(names)}
    return tuple(name for name in FORMATS if name in chosen)


def part_folder(number: int) -> str:
    return f"part-{number + 1:04}/" if number else ""


def joiner(path: str) -> Join | None:
    """How to merge the shards' copies of a file, if it is one that many tests share."""
    top, name = path.partition("/")[0], path.rpartition("/")[2]
    return FORMATS[top].shared.get(name) if top in FORMATS else None


def lone_files(test: Stored, with_output: bool = True) -> dict[str, bytes]:
    """A folder with this one test in its own format."""
    return (tosa_write if test.case.operator.tosa else onnx_write).files(test, Templates(), with_output)


class Bundles:
    """Collects the entries of shared files until they are written."""

    def __init__(self, templates: Templates) -> None:
        self._templates, self._entries = templates, defaultdict[str, list[Any]](list)

    def add(self, piece: Piece) -> None:
        if piece.bundle:
            self._entries[piece.bundle].append(piece.entry)

    def drain(self) -> Iterable[dict[str, bytes]]:
        for path in sorted(self._entries):
            bundle = FORMATS[path.partition("/")[0]].bundle
            assert bundle
            yield bundle(path, self._entries.pop(path), self._templates)
