"""The commands that look for failures and shrink them."""

import secrets
from math import inf
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from genconv.cli import options as o
from genconv.cli.printing import echo, finish, progress

if TYPE_CHECKING:
    from genconv.jobs.hunt import Hunt

_REGRESSIONS = "generated/regressions"

_searching = o.together(
    o.kernels(None),
    click.option("--count", type=o.POSITIVE, metavar="N", help="Stop when each kernel has run N cases."),
    click.option("--time", type=o.seconds, metavar="TIME", help="Stop after 90s, 10m, 1h...  [default: 1m]"),
    click.option("--max-failures", type=o.POSITIVE, metavar="N", help="Stop after N distinct failures."),
    click.option("--seed", type=int, metavar="S", help="[default: a fresh one, which is printed]"),
    o.formats("Only tosa or only onnx cases."),
    o.drawing,
    o.spreading,
    o.as_json,
)


def _hunt(options: o.Options, stored: Path, out: Path) -> "Hunt":
    from genconv.jobs.fuzz import Entry, Search
    from genconv.jobs.hunt import hunt
    from genconv.strategies.space import Space

    profile = o.profile_of(options, options["formats"])
    space = Space.of(profile, options["negatives"], options["like"])
    kernels = o.kernels_of(options, profile, required=True)
    seed = secrets.randbelow(10**9) if options["seed"] is None else options["seed"]
    (number, shards), total = options["shard"], options["count"]
    count = total * number // shards - total * (number - 1) // shards if total else inf
    seconds = options["time"] or (inf if total else 60)
    search = Search(space, seed, out, count, seconds, options["max_failures"] or inf, options["shard"])

    def announce(entry: Entry) -> None:
        state = "found" if entry.new else "found again"
        echo(f"{state}: {entry.fixture.folder}", err=True, over_progress=True)

    echo(f"seed {seed}", err=True)
    with progress(int(count) * len(kernels) if total else None) as advance, o.pool_of(options) as pool:
        return hunt(search, kernels, pool, stored, advance, announce)


@click.command()
@o.together(_searching, o.out(_REGRESSIONS))
def fuzz(**options: Any) -> int:
    """Find failures, and save each distinct one as a small fixture."""
    summary = _hunt(options, options["out"], options["out"]).summary
    return finish("fuzz", summary, options) or int(summary["failed"] > 0) or 130 * summary["interrupted"]


@click.command()
@o.together(o.reading, o.kernels(None), o.out(_REGRESSIONS), o.as_json)
def shrink(**options: Any) -> int:
    """Reduce a failing case from any test file to a fixture."""
    from genconv.jobs.pool import open_pool
    from genconv.jobs.shrink import shrink
    from genconv.profile import Profile

    profile = Profile.read(options["profile"])
    kernels = o.kernels_of(options, profile, required=True)
    with open_pool(1):
        return finish("shrink", shrink(o.selection_of(options), kernels, profile, options["out"]), options)


@click.command()
@o.together(_searching, o.out("generated/nightly"))
@click.option(
    "--fixtures", type=o.FOLDER, default=_REGRESSIONS, show_default=True, help="The stored fixtures."
)
def nightly(**options: Any) -> int:
    """Replay the fixtures, then fuzz. Fails only on a finding that known.toml does not list."""
    from genconv.jobs.nightly import conclude

    summary = conclude(_hunt(options, options["fixtures"], options["out"] / "fixtures"), options["out"])
    return finish("nightly", summary, options) or int(bool(summary["new"])) or 130 * summary["interrupted"]


COMMANDS = (fuzz, shrink, nightly)
