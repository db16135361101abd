"""Putting rendered cases, in order, into a corpus folder."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import orjson

from genconv.formats import manifest
from genconv.formats.output import Output, write_files
from genconv.formats.rendering import Templates
from genconv.formats.stored import Piece
from genconv.formats.writing import PART_SIZE, Bundles

JOB = "corpus"


class Corpus:
    def __init__(self, output: Output, lines: BinaryIO, templates: Templates) -> None:
        self.output, self._lines, self._bundles, self._part = output, lines, Bundles(templates), 0
        self.shared: list[str] = []  # the inventory's lines for shared files, which come last, as in a merge

    def add(self, record: Mapping[str, Any], pieces: Sequence[Piece], written: str = "") -> None:
        """`written` is the inventory of the files that a worker has already put in place."""
        if record["index"] // PART_SIZE != self._part:
            self.flush()
            self._part = record["index"] // PART_SIZE
        self.output.note(written)
        for piece in pieces:
            self.output.write(piece.files)
            self._bundles.add(piece)
        self._lines.write(orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE))

    def flush(self) -> None:
        for files in self._bundles.drain():
            self.shared += write_files(self.output.root, files).splitlines(keepends=True)


@contextmanager
def writing_corpus(out: Path, header: Mapping[str, Any], templates: Templates) -> Iterator[Corpus]:
    """The corpus replaces the earlier one only if the block ends without an exception."""
    with Output(out, JOB, header) as output:
        with Path(output.root, manifest.NAME).open("wb") as lines:
            corpus = Corpus(output, lines, templates)
            yield corpus
            corpus.flush()
        output.note("".join(sorted(corpus.shared, key=lambda line: line.split()[1])))
        output.adopt(manifest.NAME)
        output.commit()
