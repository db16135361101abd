"""Findings on disk: a test in its own format, a record of what happened, and a reproducer."""

import json
import os
import re
import shlex
import tempfile
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import genconv
from genconv.describe import headline
from genconv.errors import BadFile
from genconv.findings.causes import HUGE, NON_FINITE, Cause
from genconv.findings.finding import Finding
from genconv.findings.mistakes import DOCUMENTED
from genconv.findings.reproducer import script
from genconv.formats.jsontext import expect, read_bytes, read_json
from genconv.formats.manifest import check_version
from genconv.formats.output import write_files
from genconv.formats.stored import Stored
from genconv.formats.writing import lone_files
from genconv.kernels.adapter import Setting
from genconv.kernels.spec import ISAS, Kernel
from genconv.lowering import macs

RECORD, KNOWN = "finding.json", "known.toml"
FORMAT_VERSION = 1
_FIELDS: dict[str, type] = {
    **dict.fromkeys(("kernel", "kernel_version", "kind", "symptom", "case", "label"), str),
    **dict.fromkeys(("setting", "cpu", "first"), dict),
    "macs": int,
    "diagnosis": list,
    "causes": list,
}


class Fixture(NamedTuple):
    folder: Path
    record: dict[str, Any]

    @property
    def setting(self) -> Setting:
        return Setting(**self.record["setting"])

    @property
    def causes(self) -> list[Cause]:
        """The forms in which its cause has been seen."""
        causes = (Cause(**fields) for fields in self.record["causes"])
        return [cause._replace(rules=tuple(cause.rules), spared=tuple(cause.spared)) for cause in causes]

    @property
    def reason(self) -> str | None:
        """Why it is expected to fail, if it is."""
        return known_reasons(self.folder.parent).get(self.folder.name)

    def replay(self) -> str:
        path, threads, isa = self.setting
        words = ["genconv", "check", str(self.folder), "--kernel", self.record["kernel"]]
        words += ["--path", path] * (path != "default") + ["--threads", str(threads)] * (threads > 1)
        return shlex.join(words + ["--isa", isa] * bool(isa))


def label(cause: Cause) -> str:
    """Findings with a label are listed after the others, so that they never bury a wrong result."""
    if cause.rules:
        return "invalid input"
    marks = {"flaky": cause.flaky} | {mistake: cause.mistake == mistake for mistake in DOCUMENTED}
    marks |= {trait: trait in cause.traits for trait in (NON_FINITE, HUGE)}
    return next((mark for mark, present in marks.items() if present), "")


def save(
    finding: Finding, kernel: Kernel, out: Path, origin: Mapping[str, Any], earlier: Sequence[Cause] = ()
) -> tuple[Fixture, bool]:
    """The fixture, and whether it is new. One that is there already is left as it is."""
    case, cause = finding.case, finding.cause
    what = cause.rules[0].split()[1] if cause.rules else cause.kind
    name = "_".join((_slug(kernel), case.op.lower(), what, case.digest().hex()[:8]))
    record = {
        "format_version": FORMAT_VERSION,
        "genconv": genconv.__version__,
        "kernel": kernel.name,
        "kernel_version": finding.version,
        "setting": finding.setting._asdict(),
        "cpu": finding.cpu,
        **origin,
        "kind": cause.kind,
        "label": label(cause),
        "flaky": cause.flaky,
        "symptom": finding.symptom,
        "case": headline(case),
        "macs": macs(case),
        "diagnosis": finding.diagnosis,
        "causes": [each._asdict() for each in (cause, *earlier)],
        "first": finding.first,
    }
    fixture = Fixture(out / name, json.loads(json.dumps(record)))
    if os.path.lexists(fixture.folder):
        return fixture, False
    named = finding._replace(case=replace(case, name=name))
    files = lone_files(Stored(named.case, provenance={"source": "genconv"}))
    lines = (f"  {json.dumps(key)}: {json.dumps(value)}" for key, value in record.items())
    files |= {
        RECORD: ("{\n" + ",\n".join(lines) + "\n}\n").encode(),
        "reproduce.py": script(named, kernel).encode(),
    }
    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".genconv-", dir=out) as staging:  # so none is ever half there
        write_files(staging, {f"{name}/{path}": data for path, data in files.items()})
        os.rename(f"{staging}/{name}", fixture.folder)
    return fixture, True


def _slug(kernel: Kernel) -> str:
    target = shlex.split(kernel.target)[-1] if kernel.kind == "command" else kernel.target
    return (
        re.sub(r"\W+", "-", re.sub(r"\.(py|so|dylib)\b", "", Path(target).name), flags=re.A).strip("-")[:40]
        or "kernel"
    )


def read(folder: Path) -> Fixture:
    path = folder / RECORD
    record = expect(read_json(path), dict, str(path))
    check_version(record, FORMAT_VERSION, str(path))
    for key, kind in _FIELDS.items():
        expect(record.get(key), kind, f"{path}: {key}")
    fixture = Fixture(folder, record)
    try:
        path_name, threads, isa = fixture.setting
        usable = fixture.causes and all(c.same(c._replace(spared=())) or c.spared for c in fixture.causes)
        if not (usable and type(path_name) is str and type(threads) is int and isa in ("", *ISAS)):
            raise TypeError
    except (TypeError, AttributeError):
        raise BadFile(f"{path}: `setting` or `causes` is not as genconv wrote it") from None
    return fixture


def folders(root: Path) -> list[Path]:
    found = sorted(path.parent for path in root.rglob(RECORD))
    return [
        folder for folder in found if not any(part.startswith(".") for part in folder.relative_to(root).parts)
    ]


def known_reasons(folder: Path) -> dict[str, str]:
    """Why each of the fixtures in a folder is expected to fail, from its `known.toml`."""
    path = folder / KNOWN
    try:
        table = tomllib.loads(read_bytes(path).decode("utf-8-sig")) if path.exists() else {}
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise BadFile(f"{path}: {error}") from None
    for name, reason in table.items():
        if not (isinstance(reason, str) and reason.strip()):
            raise BadFile(f'{path}: {name}: each line must be `fixture-name = "the reason"`')
    return table
