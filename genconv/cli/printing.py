"""All that the command line prints."""

import json
import re
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from itertools import count
from typing import Any

import click

Summary = dict[str, Any]

_STARTED = time.monotonic()
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
_LISTED = 10  # failures of a corpus, and reasons for skips, that are printed; --json has them all


def echo(text: str, *, err: bool = False, over_progress: bool = False) -> None:
    """Names come from users' files, so nothing in them may steer the terminal."""
    click.echo("\r\x1b[K" * (over_progress and sys.stderr.isatty()) + _CONTROL.sub("?", text), err=err)


def print_json(value: Mapping[str, Any]) -> None:
    click.echo(json.dumps(value))


@contextmanager
def progress(total: int | None = None) -> Iterator[Callable[[int], None]]:
    hidden = not sys.stderr.isatty()
    steps = range(total) if total else count()
    with click.progressbar(steps, label="cases", show_pos=True, file=sys.stderr, hidden=hidden) as bar:
        yield bar.update


def finish(command: str, summary: Summary, options: Mapping[str, Any]) -> int:
    """Print a job's result. Returns 2 if it has errors, else 0."""
    summary["seconds"] = round(time.monotonic() - _STARTED, 2)
    if options["as_json"]:
        print_json(summary)
    else:
        echo("\n".join(_lines(command, summary)))
    for path in summary.get("moved", ()):
        echo(f"genconv: kept a file that was edited since it was written, as {path}", err=True)
    for message in (*summary.get("warnings", ()), *summary.get("errors", ())):
        echo(f"genconv: {message}", err=True)
    return 2 if summary.get("errors") else 0


def _lines(command: str, s: Summary) -> Iterator[str]:
    failures = s.get("failures", [])
    if command in ("fuzz", "shrink", "nightly"):
        for failure in failures:
            yield from (*_finding(failure), *[""] * (failure["label"] != "invalid input"))
    else:
        yield from (line for failure in failures[:_LISTED] for line in _failure(failure))
        if len(failures) > _LISTED:
            yield f"... and {len(failures) - _LISTED} more failures, which --json lists"
    if failures and failures[-1].get("label") in (None, "invalid input"):
        yield ""
    yield _headline(command, s)
    for label, text in _rows(command, s):
        yield f"  {label:13} {text}"


def _failure(f: Summary) -> Iterator[str]:
    who = (
        ""
        if f["kind"] == "bad-test"
        else f" on {f['kernel']}" + (f" ({f['setting']})" if f["setting"] else "")
    )
    yield f"{f['kind']}{who}: {f['message']}"
    yield f"  {f['path']}" if f["case"] in f["path"] else f"  {f['path']} --case {f['case']}"


def _finding(f: Summary) -> Iterator[str]:
    tags = [tag for tag in (f["label"], "known" * bool(f.get("known"))) if tag]
    setting = "" if f["setting"] == "default" else f" ({f['setting']})"
    head = f"{f['kind']}{''.join(f' [{tag}]' for tag in tags)} on {f['kernel']}{setting}: {f['message']}"
    if f["label"] == "invalid input":
        yield f"{head[:160]}\n  replay: {f['replay']}"
        return
    yield head
    yield f"  {f['shrunk']}"
    yield f"  case {f['index']}, shrunk to {f['macs']:,} MACs; seen in {f['sightings']:,} of the cases"
    yield from (f"  - {line}" for line in f["diagnosis"])
    yield f"  replay: {f['replay']}"


def _headline(command: str, s: Summary) -> str:
    took = f"in {s['seconds']:.1f} s"
    if command in ("generate", "convert", "merge"):
        written = s["passed"] if command == "convert" else s["cases"]
        return f"Wrote {_cases(written)} to {s['out']} ({s['bytes'] / 1e6:.1f} MB) {took}"
    counts = ", ".join(f"{s[key]:,} {key}" for key in ("passed", "failed", "skipped"))
    return f"{_cases(s['cases'])} {took}: {counts}" + ", interrupted" * s.get("interrupted", False)


def _cases(number: int) -> str:
    return f"{number:,} case{'s' * (number != 1)}"


def _counted(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{name} {n:,}" for name, n in counts.items())


def _rows(command: str, s: Summary) -> Iterator[tuple[str, str]]:
    if command == "generate":
        yield from ((key, _counted(s[key])) for key in ("operators", "dtypes") if s[key])
    if "seed" in s:
        yield "seed", str(s["seed"])
    notes = {
        "negatives": ("negatives", "invalid on purpose"),
        "seeded": ("no input", "had no input data, which was filled from a seed"),
        "unpredictable": ("unpredictable", "may give any result, and count as skipped"),
        "not_convolutions": ("other tests", "are not convolutions"),
    }
    yield from ((label, f"{s[key]:,} {text}") for key, (label, text) in notes.items() if s.get(key))
    for kernel, verdicts in s.get("verdicts", {}).items():
        words = {"pass": "confirmed" if command == "generate" else "passed", "skip": "skipped"}
        yield (
            "kernel",
            f"{kernel}: " + ", ".join(f"{n:,} {words.get(k, k)}" for k, n in sorted(verdicts.items())),
        )
        yield from _skips(s["skips"].get(kernel, {}))
    yield from _skips(s.get("skips", {}).get("genconv", {}))
    if (coverage := s.get("coverage")) and s["cases"] > 1:
        values, pairs = coverage["values"], coverage["pairs"]
        share = pairs["reached"] / max(pairs["feasible"], 1)
        reached = f"{values['reached']} of {values['feasible']} feature values and ERRORIF rules"
        yield "coverage", f"{reached}, {share:.1%} of {pairs['feasible']:,} pairs"
        for label, missing in (("not reached", values["not_reached"]), ("never run", values["never_ran"])):
            if missing and (s["verdicts"] or label == "not reached"):
                yield label, "; ".join(missing[:3]) + (f"; and {len(missing) - 3} more" * (len(missing) > 3))
    if command in ("fuzz", "shrink") and s["failures"]:
        new = sum(failure["new"] for failure in s["failures"])
        yield "findings", f"{len(s['failures'])} distinct, of which {new} newly saved in {s['out']}"
    if command == "nightly":
        yield "fixtures", f"{s['replayed']} replayed, of which {len(s['known'])} fail as known"
        yield from (
            (state.upper(), f"{r['case']}: {r['message']}") for state in ("fixed", "new") for r in s[state]
        )


def _skips(reasons: Mapping[str, int]) -> Iterator[tuple[str, str]]:
    counts = list(reasons.items())
    yield from (("skipped", f"{n:,}: {reason}") for reason, n in counts[:_LISTED])
    if rest := sum(n for _, n in counts[_LISTED:]):
        yield "skipped", f"{rest:,}: for other reasons, which --json lists"
