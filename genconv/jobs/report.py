"""One self-contained HTML page for a corpus or a fuzz run."""

from collections.abc import Iterator
from math import log
from pathlib import Path
from typing import Any

import numpy as np

from genconv.coverage import RULE, Coverage
from genconv.errors import BadFile, UsageError
from genconv.findings import fixtures
from genconv.formats import manifest
from genconv.formats.jsontext import expect, read_json
from genconv.formats.output import inventory_path, read_header
from genconv.formats.rendering import Templates
from genconv.jobs.corpus import JOB
from genconv.jobs.hunt import LAST_RUN
from genconv.jobs.tally import Outcome, Ruling, Tally
from genconv.profile import Profile

_SIGNATURE = b'<meta name="generator" content="genconv">'
_LISTED = 200  # failing cases of a corpus


def report(folder: Path, out: Path | None = None) -> Path:
    """Write the page, and return its path."""
    found = [fixtures.read(each) for each in fixtures.folders(folder)]
    figures, failures = dict[str, Any](), list[dict[str, Any]]()
    if (folder / manifest.NAME).exists():
        tally = _corpus(folder)
        figures, failures = tally.figures(), tally.failures
    elif last := next(filter(Path.exists, (folder / LAST_RUN, folder / "fixtures" / LAST_RUN)), None):
        figures = expect(read_json(last), dict, str(last))
    elif not found:
        raise UsageError(f"{folder} holds neither a corpus ({manifest.NAME}) nor the output of a fuzz run")
    try:
        page = Templates().render(
            "report.html.j2",
            title=folder.resolve().name,
            run=figures,
            sizes=list(_sizes(figures.get("sizes", []))),
            **_maps(figures.get("table")),
            failures=failures[:_LISTED],
            findings=sorted(found, key=lambda fixture: bool(fixture.record["label"])),
        )
    except (UsageError, TypeError, ValueError, LookupError) as error:
        raise BadFile(f"{folder}: a record is not as genconv wrote it ({error})") from None
    target = out if out and out.suffix.lower() in (".html", ".htm") else (out or folder) / "report.html"
    if target.exists() and _SIGNATURE not in target.read_bytes():
        raise UsageError(f"{target} is in the way, and genconv did not write it. Choose another --out.")
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_text(page, "utf-8", "replace")
    return target


def _corpus(folder: Path) -> Tally:
    inventory = inventory_path(folder, JOB)
    header = read_header(inventory) if inventory.exists() else {}
    tally = Tally(Coverage(Profile.of(**header.get("profile", {})), header.get("negatives", 0.5)))
    for line in manifest.read(folder):
        rulings = {kernel: Ruling(kind) for kernel, kind in line["verdicts"].items()}
        fields = (line.get("errorif"), line["macs"], line["features"])
        tally.add(Outcome(line["name"], line["op"], {}, *fields, rulings, line["path"]), line["index"])
    return tally


def _sizes(counts: list[tuple[int, int]]) -> Iterator[dict[str, Any]]:
    """A bar for each power of two."""
    by_bits = dict(counts)
    for bits in range(min(by_bits, default=1), min(max(by_bits, default=0), 64) + 1):
        limit = f"{1 << bits % 10}{['', 'K', 'M', 'G', 'T', 'P', 'E'][bits // 10]}"
        yield {
            "limit": limit,
            "cases": by_bits.get(bits, 0),
            "share": by_bits.get(bits, 0) / max(by_bits.values()),
        }


def _maps(table: dict[str, Any] | None) -> dict[str, Any]:
    """The heat map of pairs, and the row of ERRORIF rules."""
    if not table:
        return {"values": [], "grid": [], "rules": []}
    reached, ran = np.array(table["reached"]), np.array(table["ran"])
    anything_ran, most = ran.max() > 0, log(max(reached.max(), 1) + 1)

    def cell(i: int, j: int) -> dict[str, Any]:
        count = int(reached[i, j])
        state = (
            "none"
            if count < 0
            else "missed"
            if not count
            else "idle"
            if anything_ran and not ran[i, j]
            else "hit"
        )
        return {"state": state, "cases": count, "ran": int(ran[i, j]), "heat": log(max(count, 0) + 1) / most}

    values = [(i, name, value) for i, (name, value) in enumerate(table["values"]) if name != RULE]
    return {
        "values": [(name, value) for _, name, value in values],
        "grid": [[cell(i, j) for j, _, _ in values] for i, _, _ in values],
        "rules": [(value, cell(i, i)) for i, (name, value) in enumerate(table["values"]) if name == RULE],
    }
