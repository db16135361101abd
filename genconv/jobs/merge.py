"""Joining the shards of a corpus."""

import shutil
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from genconv.errors import BadFile, UsageError
from genconv.formats import manifest
from genconv.formats.output import Output, checksum_of, inventory_path, listed, read_header
from genconv.formats.rendering import Templates
from genconv.formats.writing import joiner
from genconv.jobs.corpus import JOB


def merge(folders: Sequence[Path], out: Path) -> dict[str, Any]:
    """Write the corpus that one run without `--shard` would have written."""
    ordered, header = _in_order(folders)
    templates = Templates(tuple(map(tuple, header["templates"])))
    shared = defaultdict[str, list[Path]](list)
    with Output(out, JOB, header) as output:
        for folder in ordered:
            for checksum, path in listed(inventory_path(folder, JOB)):
                if not (folder / path).is_file() or checksum_of(f"{folder}/{path}") != checksum:
                    raise BadFile(f"{folder / path}: missing, or changed since it was generated")
                if joiner(path):
                    shared[path].append(folder / path)
                elif path != manifest.NAME:
                    output.write({path: (folder / path).read_bytes()})
        for path in sorted(shared):
            join, parts = joiner(path), [part.read_bytes() for part in shared[path]]
            assert join
            output.write({path: join(parts, templates) if len(parts) > 1 else parts[0]})
        with Path(output.root, manifest.NAME).open("wb") as lines:
            for folder in ordered:
                with (folder / manifest.NAME).open("rb") as part:
                    shutil.copyfileobj(part, lines)
        output.adopt(manifest.NAME)
        output.commit()
    return {"cases": header["count"], "out": str(out), "bytes": output.size, "moved": output.moved}


def _in_order(folders: Sequence[Path]) -> tuple[list[Path], dict[str, Any]]:
    headers = {folder: read_header(inventory_path(folder, JOB)) for folder in folders}
    whole = headers[folders[0]] | {"shard": [1, 1]}
    for folder, header in headers.items():
        if differing := [key for key in whole if key != "shard" and header.get(key) != whole[key]]:
            raise UsageError(f"{folder} and {folders[0]} are not of one corpus: {differing[0]} differs")
    ordered = sorted(headers, key=lambda folder: headers[folder]["shard"])
    found = [headers[folder]["shard"] for folder in ordered]
    if found != [[number, len(found)] for number in range(1, len(found) + 1)]:
        given = ", ".join(f"{number}/{shards}" for number, shards in found)
        raise UsageError(f"each shard is needed once, but these are {given}")
    return ordered, whole
