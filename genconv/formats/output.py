"""Replacing what an earlier run wrote in a folder, and nothing else.

A run writes into a hidden staging folder, which it moves into place only when it is complete. An inventory
lists every file with its CRC and size, so that the next run can tell genconv's files from anyone else's.
"""

import contextlib
import fcntl
import json
import os
import shutil
import signal
from collections.abc import Iterable, Iterator, Mapping
from itertools import count, islice
from pathlib import Path
from typing import Any
from zlib import crc32

import numpy as np

from genconv.dtypes import Array
from genconv.errors import BadFile, UsageError

_STAGING = ".genconv-staging"


def write_files(root: str, files: Mapping[str, bytes]) -> str:
    """Write files below `root`, and return their lines of the inventory. Workers call this."""
    for folder in {os.path.dirname(path) for path in files}:
        try:
            os.mkdir(f"{root}/{folder}")
        except (FileNotFoundError, FileExistsError):
            os.makedirs(f"{root}/{folder}", exist_ok=True)
    for path, data in files.items():
        with open(f"{root}/{path}", "xb") as file:
            file.write(data)
    return "".join([f"{crc32(data):08x}/{len(data)} {path}\n" for path, data in files.items()])


def inventory_path(out: Path, job: str) -> Path:
    return out / f".genconv-{job}"


def read_header(inventory: Path) -> dict[str, Any]:
    """The options of the run that wrote this inventory."""
    try:
        with inventory.open("rb") as file:
            return dict(json.loads(file.readline()))
    except (OSError, ValueError, TypeError):
        raise BadFile(
            f"{inventory.parent}: not a corpus that genconv wrote ({inventory.name} is unreadable)"
        ) from None


def listed(inventory: Path) -> Iterator[tuple[str, str]]:
    """The checksum and path of each file in an inventory. No path leads out of its folder."""
    if inventory.is_file():
        with inventory.open(errors="replace") as lines:
            for line in islice(lines, 1, None):
                checksum, _, path = line.rstrip("\n").partition(" ")
                if "\0" not in path and not {"", ".", ".."} & set(path.split("/")):
                    yield checksum, path


def _hashes(paths: Iterable[str]) -> Array:
    return np.sort(np.fromiter(map(hash, paths), np.int64))  # a tenth of the memory of a set


def _among(hashes: Array, path: str) -> bool:
    at = hashes.searchsorted(hash(path))
    return bool(at < len(hashes) and hashes[at] == hash(path))


def checksum_of(path: str) -> str:
    total = size = 0
    with open(path, "rb", buffering=0) as file:
        while block := file.read(1 << 20):
            total, size = crc32(block, total), size + len(block)
    return f"{total:08x}/{size}"


class Output:
    """Use it in a `with` block, and call `commit` at the end. Without that, the folder stays as it was."""

    def __init__(self, out: Path, job: str, header: Mapping[str, Any]) -> None:
        self.out, self._header = out, header
        self.root = str(out.absolute() / _STAGING / "files")
        self.moved: list[str] = []  # files of an earlier run that someone had edited, and where they are now
        self.size = 0  # the bytes that were written, once they are committed
        self._inventory = inventory_path(out, job)
        self._pending = inventory_path(out, f"{job}-pending")  # covers a commit that was cut off
        self._new = out / _STAGING / "inventory"

    def __enter__(self) -> "Output":
        with contextlib.ExitStack() as stack:
            if self.out.exists() and not self.out.is_dir():
                raise UsageError(f"{self.out} is not a folder")
            if not self.out.exists():
                self.out.mkdir(parents=True)
                stack.callback(_remove_if_empty, self.out)
            lock = os.open(self.out, os.O_RDONLY)
            stack.callback(os.close, lock)
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise UsageError(f"another genconv run is writing to {self.out}") from None
            shutil.rmtree(self.out / _STAGING, ignore_errors=True)
            stack.callback(shutil.rmtree, self.out / _STAGING, ignore_errors=True)
            os.makedirs(self.root)
            self._lines = stack.enter_context(self._new.open("w"))
            self._lines.write(json.dumps(self._header) + "\n")
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def write(self, files: Mapping[str, bytes]) -> None:
        self.note(write_files(self.root, files))

    def note(self, lines: str) -> None:
        """Take note of what `write_files` wrote below `root`."""
        self._lines.write(lines)

    def adopt(self, path: str) -> None:
        """Take note of a file that was written below `root` in some other way."""
        self.note(f"{checksum_of(f'{self.root}/{path}')} {path}\n")

    def commit(self, *, keep_others: bool = False) -> None:
        """Remove the earlier run's files, or with `keep_others` only those that are replaced, and move in."""
        self._lines.flush()
        self.size = sum(int(checksum[9:]) for checksum, _ in listed(self._new))
        self._refuse_strangers(self.root, "", _hashes(path for _, path in self._earlier()))
        fresh = _hashes(path for _, path in (listed(self._new) if keep_others else ()))
        retired = self._new.with_name("retired")
        with retired.open("w") as lines:
            lines.write("\n")
            for checksum, path in self._earlier():
                kept = keep_others and not _among(fresh, path)
                (self._lines if kept else lines).write(f"{checksum} {path}\n")
        self._lines.close()
        # Nothing from here on needs room on the disk, and Ctrl-C waits until it is done.
        stops = (signal.SIGINT, signal.SIGTERM)
        handlers = [signal.signal(number, signal.SIG_IGN) for number in stops]
        try:
            self._retire(retired)
            os.replace(self._new, self._pending)
            _move(self.root, str(self.out))
            os.replace(self._pending, self._inventory)
        finally:
            for number, handler in zip(stops, handlers, strict=True):
                signal.signal(number, handler)

    def _earlier(self) -> Iterator[tuple[str, str]]:
        return listed(self._pending if self._pending.exists() else self._inventory)

    def _refuse_strangers(self, staged: str, prefix: str, ours: Array) -> None:
        present = {entry.name: entry for entry in os.scandir(f"{self.out}/{prefix}")}
        for entry in (entry for entry in os.scandir(staged) if entry.name in present):
            there, path = present[entry.name], prefix + entry.name
            if entry.is_dir() and there.is_dir(follow_symlinks=False):
                self._refuse_strangers(entry.path, path + "/", ours)
            elif not (there.is_file(follow_symlinks=False) and _among(ours, path)):
                raise UsageError(
                    f"{self.out / path} is in the way, and this command did not write it. "
                    "Move it, or choose another --out. Nothing was changed."
                )

    def _retire(self, retired: Path) -> None:
        folder, inside = "", True
        for checksum, path in listed(retired):
            if (parent := os.path.dirname(path)) != folder:
                self._prune(folder if inside else "")
                folder, real = parent, os.path.realpath(self.out)
                inside = os.path.realpath(f"{real}/{parent}") == os.path.normpath(f"{real}/{parent}")
            full = f"{self.out}/{path}"
            if inside and os.path.isfile(full) and not os.path.islink(full):
                if checksum_of(full) == checksum:
                    os.unlink(full)
                else:
                    spare = (f"{full}.edited{n or ''}" for n in count())
                    self.moved.append(next(name for name in spare if not os.path.lexists(name)))
                    os.rename(full, self.moved[-1])
        self._prune(folder if inside else "")

    def _prune(self, folder: str) -> None:
        while folder and _remove_if_empty(self.out / folder):
            folder = os.path.dirname(folder)


def _remove_if_empty(folder: Path) -> bool:
    with contextlib.suppress(OSError):
        folder.rmdir()
        return True
    return False


def _move(source: str, target: str) -> None:
    for name in os.listdir(source):
        (_move if os.path.isdir(f"{target}/{name}") else os.rename)(f"{source}/{name}", f"{target}/{name}")
