"""Judging a fuzz run against the known findings, and reporting it to a CI system."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from genconv.findings.finding import cpu
from genconv.formats.junit import Test, junit
from genconv.formats.rendering import Templates
from genconv.jobs.hunt import Hunt
from genconv.verdict import PASS


def conclude(run: Hunt, out: Path) -> dict[str, Any]:
    """Write `junit.xml` and `summary.md`. The result's `new` lists what should turn the job red."""
    summary = run.summary
    rows = [*_replayed(run), *_found(summary)]
    states = {
        state: [row for row in rows if row["state"] == state] for state in ("new", "known", "fixed", "absent")
    }
    errors = summary["errors"] + summary["warnings"]
    tests = [Test("fuzz", f"seed {summary['seed']}", "error" if errors else "", "\n".join(errors))]
    for row in rows:
        outcome = {"new": "failure", "known": "skipped"}.get(row["state"], "")
        tests.append(Test(row["kernel"], row["case"], outcome, row["message"], row["replay"]))
    out.mkdir(parents=True, exist_ok=True)
    (out / "junit.xml").write_bytes(junit("genconv nightly", tests))
    text = Templates().render(
        "summary.md.j2", run=summary, errors=errors, replayed=len(run.replays), **states
    )
    (out / "summary.md").write_text(text, "utf-8")
    return summary | states | {"errors": errors, "warnings": [], "replayed": len(run.replays)}


def _replayed(run: Hunt) -> Iterator[dict[str, Any]]:
    for fixture, ruling, version in run.replays:
        record, reason = fixture.record, fixture.reason
        state, message = "new" if ruling.failed else "passing", f"{ruling.kind}: {ruling.message}"
        if reason and ruling.failed and ruling.kind != "bad-test":
            state, message = "known", reason
        elif reason and ruling.kind == PASS:
            # Many bugs show on some CPUs only, and a flaky one not every time.
            same = record["cpu"] == cpu() and record["label"] != "flaky"
            state = "fixed" if same else "absent"
            message = f"passes with {version}, and failed with {record['kernel_version']}"
        names = {"case": fixture.folder.name, "kernel": record["kernel"], "replay": fixture.replay()}
        yield names | {"state": state, "message": message}


def _found(summary: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Findings that no stored fixture stands for."""
    for failure in summary["failures"]:
        if not failure["stored"]:
            message = f"{failure['kind']}: {failure['message']}"
            yield {key: failure[key] for key in ("case", "kernel", "replay")} | {
                "state": "new",
                "message": message,
            }
