"""The tests in users' files, as units of work."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from math import prod
from pathlib import Path
from typing import TypeVar

from genconv.errors import BadFile, UsageError, choose
from genconv.formats.reading import discover, read
from genconv.formats.stored import Stored, Unread
from genconv.jobs.pool import Pool

T = TypeVar("T")
Item = Stored | Unread
Unit = Sequence[tuple[Path | Unread, tuple[int, int]] | Stored]  # a slice of a file, or a test read already

_UNIT = 25  # files or tests
_BATCH_BYTES = 16 << 20


@dataclass(frozen=True)
class Selection:
    """Which of the tests in some files and folders a command is about. An empty filter takes all."""

    paths: tuple[Path, ...]
    names: tuple[str, ...] = ()
    ops: tuple[str, ...] = ()
    dtypes: tuple[str, ...] = ()
    shard: tuple[int, int] = (1, 1)
    outside: Path | None = None  # a folder that the search does not enter

    def takes(self, item: Item) -> bool:
        if isinstance(item, Unread):
            return item.bad or not (self.names or self.ops or self.dtypes)
        case, op = item.case, item.case.operator
        return (
            case.name in (self.names or [case.name])
            and case.op in (self.ops or [case.op])
            and not (self.dtypes and {case.dtypes[op.x], case.dtypes[op.w]}.isdisjoint(self.dtypes))
        )

    def units(self, pool: Pool, *, split: bool) -> Iterator[Unit]:
        """With `split`, the workers share each file of many cases, although each must parse all of it."""
        number, shards = self.shard
        small: list[tuple[Path | Unread, tuple[int, int]]] = []
        for path in islice(discover(self.paths, self.outside), number - 1, None, shards):
            if not pool.shares_disk:
                items = (
                    replace(i, source=None) if isinstance(i, Stored) else (i, (0, 1)) for i in read(path)
                )
                yield from batches(items)
            elif (
                isinstance(path, Path) and path.suffix == ".json" and not (path.parent / "desc.json").exists()
            ):
                yield from [small] * bool(small)
                small, parts = [], pool.width if split else 1
                yield from ([(path, (part, parts))] for part in range(parts))
            else:
                small.append((path, (0, 1)))
                if len(small) == _UNIT:
                    yield small
                    small = []
        yield from [small] * bool(small)

    def items(self, unit: Unit) -> Iterator[Item]:
        found = (item for each in unit for item in ([each] if isinstance(each, Stored) else read(*each)))
        return filter(self.takes, found)

    def tests(self) -> Iterator[Stored]:
        """The selected tests, one at a time. Raises on a bad file, and if there is no test."""
        names, unread, found = [], [], False
        for item in (item for path in discover(self.paths) for item in read(path)):
            if isinstance(item, Unread):
                unread.append(item)
            elif self.takes(item):
                found = True
                yield item
            else:
                names.append(item.case.name)
        errors = [item.message for item in unread if item.bad]
        if errors and not (found and self.names):
            raise BadFile("\n".join(errors))
        if found:
            return
        if self.names and 0 < len(names) <= 100:
            choose("case", self.names[0], names)
        reasons = "".join(dict.fromkeys(f"\n  {item.why}: {item.message}" for item in unread))
        what = f"case named {self.names[0]!r}" if self.names else "convolution test that genconv can run"
        raise UsageError(f"{', '.join(map(str, self.paths))}: there is no {what}{reasons}")


def batches(items: Iterable[T]) -> Iterator[list[T]]:
    """A few items at a time, and fewer where their tensors are large."""
    batch, size = [], 0
    for item in items:
        batch.append(item)
        size += item.case.x.nbytes + 4 * abs(prod(item.case.output_shape)) if isinstance(item, Stored) else 0
        if len(batch) == _UNIT or size > _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
