"""Writing tests again, in another format or TOSA version or in their own."""

import json
from collections import Counter
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

from genconv.errors import Inexpressible
from genconv.formats import onnx_read, onnx_rewrite, onnx_write
from genconv.formats.output import Output
from genconv.formats.rendering import Templates
from genconv.formats.stored import Stored, Unread, safe_name
from genconv.formats.writing import FORMATS, PART_SIZE, Bundles, part_folder
from genconv.jobs.pool import Pool
from genconv.jobs.sources import Item, Selection, Unit
from genconv.jobs.tally import Tally
from genconv.translate import translate
from genconv.versions import LATEST


@dataclass(frozen=True)
class Target:
    formats: tuple[str, ...] = ()  # none: each test's own
    version: str | None = None  # likewise
    fill: bool = False  # give ONNX cases that lack an expected output the oracle's
    templates: Templates = Templates()  # noqa: RUF009

    def formats_for(self, spec: str) -> tuple[str, ...]:
        """A test is translated only if none of the formats can hold it as it is."""
        return tuple(name for name in self.formats if spec in FORMATS[name].specs) or self.formats or (spec,)


def convert(
    selection: Selection,
    target: Target,
    out: Path,
    workers: AbstractContextManager[Pool],
    advance: Callable[[int], object] = lambda cases: None,
) -> dict[str, Any]:
    selection = replace(selection, outside=out)
    with Output(out, "converted", {}) as output, workers as pool:
        writer = _Writer(target, output)
        for items in pool.map(partial(_read, selection), selection.units(pool, split=False)):
            for item in items:
                writer.add(item)
            advance(len(items))
        writer.finish()
        if writer.tally.counts["passed"] or writer.rewritten:
            output.commit(keep_others=True)
    return writer.tally.json() | {"out": str(out), "bytes": output.size, "moved": output.moved}


def _read(selection: Selection, unit: Unit) -> list[Item]:
    return list(selection.items(unit))


def _names(case_file: bytes) -> set[str | None]:
    try:
        return {case["name"] for case in json.loads(case_file)["cases"]}
    except (ValueError, LookupError, TypeError):
        return {None}  # no file of ours can stand for it


class _Writer:
    def __init__(self, target: Target, output: Output) -> None:
        self.target, self.output, self.tally = target, output, Tally()
        self.rewritten = Counter[tuple[str, str]]()  # how many files there were of each operator and name
        self._bundles, self._rendered = Bundles(target.templates), 0
        self._names: set[tuple[str, str]] = set()
        self._file: list[Item] = []  # the cases of one ONNX file that keeps its format

    def add(self, item: Item) -> None:
        if self._file and item.origin != self._file[0].origin:
            self._finish_file()
        from_onnx = isinstance(item.source, onnx_read.Source)
        formats = self.target.formats_for("onnx" if from_onnx else "tosa")
        if from_onnx and "onnx" in formats:
            self._file.append(item)
            formats = tuple(name for name in formats if name != "onnx")
            if isinstance(item, Unread) and not formats:  # it needs no expanding to be carried over
                self.tally.counts["passed"] += 1
                return
        if isinstance(item, Unread):
            self.tally.unread(item)
            return
        try:
            for name in formats:
                self._write(item, name)
        except Inexpressible as obstacle:
            self.tally.counts["skipped"] += 1
            self.tally.errors.append(f"{item.origin}: cannot convert {item.case.name}: {obstacle}")
        else:
            self.tally.counts.update(passed=1, negatives=item.errorif is not None, seeded=bool(item.seeded))
            self.tally.operators[item.case.op] += 1

    def _write(self, test: Stored, name: str) -> None:
        case, chosen = test.case, FORMATS[name]
        spec = case.operator.format if case.operator.format in chosen.specs else chosen.specs[0]
        moved = translate(case, spec, self.target.version or case.version or LATEST)
        if moved is not case or name != spec:
            # The new test gets the oracle's output, which must not paper over a wrong one.
            if fault := test.fault():
                raise Inexpressible(f"the test itself is wrong: {fault}")
            kept = test.expected if spec == case.operator.format else None
            test = replace(test, case=moved, expected=kept, source=None)
        titles = (case.name[:190] + f"_{n}" if n > 1 else case.name for n in count(1))
        title = next(
            t for t in titles if (f"{name} {moved.version}", safe_name(t).lower()) not in self._names
        )
        if title != case.name:
            test = replace(test, case=replace(moved, name=title))
        piece = chosen.render(test, self.target.templates, part_folder(self._rendered // PART_SIZE))
        self._names.add((f"{name} {moved.version}", safe_name(title).lower()))
        self.output.write(piece.files)
        self._bundles.add(piece)
        self._rendered += 1
        if not self._rendered % PART_SIZE:
            self._drain()

    def _finish_file(self) -> None:
        op, basename = key = onnx_rewrite.home(self._file[0])
        self.rewritten[key] += 1
        self._place(op, basename, onnx_rewrite.file(self._file, self.target.templates, fill=self.target.fill))
        self._file = []

    def _place(self, op: str, basename: str, data: bytes) -> None:
        """A file of an earlier run is replaced only by one that has all its cases."""
        for path in (onnx_write.path_of(op, part_folder(part), basename) for part in count()):
            earlier = self.output.out / path
            if not Path(self.output.root, path).exists() and (
                not earlier.exists() or _names(earlier.read_bytes()) <= _names(data)
            ):
                self.output.write({path: data})
                return

    def _drain(self) -> None:
        for path, data in (pair for files in self._bundles.drain() for pair in files.items()):
            if path.startswith("onnx/"):  # a file that was rewritten whole may have taken its place
                *_, folder, basename = path.split("/")
                self._place(folder.rpartition(".")[2], basename, data)
            else:
                self.output.write({path: data})

    def finish(self) -> None:
        if self._file:
            self._finish_file()
        self._drain()
