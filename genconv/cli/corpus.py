"""The commands that write, check and convert tests."""

from pathlib import Path
from typing import Any

import click

from genconv.cli import options as o
from genconv.cli.printing import finish, progress
from genconv.errors import UsageError

_FORMATS = "tosa, onnx, c, mlir or onnx-model."


@click.command()
@click.option("--count", type=o.POSITIVE, default=1000, metavar="N", help="How many cases.  [default: 1000]")
@click.option("--seed", type=int, default=0, metavar="S", help="Decides every byte.  [default: 0]")
@o.together(o.out("generated/corpus"), o.formats(f"{_FORMATS}  [default: tosa,onnx]"), o.drawing)
@o.together(o.kernels("onnxruntime"), o.templates, o.spreading, o.as_json)
def generate(**options: Any) -> int:
    """Write a corpus, and cross-check it on a kernel."""
    from genconv.formats.rendering import Templates
    from genconv.formats.writing import FORMATS, parse_formats
    from genconv.jobs.generate import Recipe, generate
    from genconv.sampling import Sampler
    from genconv.strategies.space import Space
    from genconv.versions import LATEST

    formats = parse_formats(options["formats"])
    specs = {spec for name in formats for spec in FORMATS[name].specs}
    profile = o.profile_of(options, () if "c" in formats else tuple(specs))
    if "mlir" in formats and profile.tosa_version != LATEST:
        raise UsageError(f"the mlir format holds only TOSA {LATEST}")
    sampler = Sampler(Space.of(profile, options["negatives"], options["like"]), options["seed"])
    kernels, templates = o.kernels_of(options, profile), Templates.read(options["templates"])
    recipe = Recipe(sampler, options["count"], formats or profile.formats, kernels, templates)
    with progress(-(-recipe.count // options["shard"][1])) as advance:
        summary = generate(recipe, options["out"], o.pool_of(options), options["shard"], advance)
    finish("generate", summary, options)
    return 0


@click.command()
@o.together(o.reading, o.kernels("none"))
@click.option("--junit", type=click.Path(dir_okay=False, path_type=Path), help="Also write JUnit XML here.")
@o.together(o.spreading, o.as_json)
def check(**options: Any) -> int:
    """Validate tests and their outputs, and run them on kernels."""
    from genconv.formats.junit import Test, junit
    from genconv.jobs.check import check, junit_tests
    from genconv.profile import Profile

    selection, kernels = o.selection_of(options), o.kernels_of(options, Profile.read(options["profile"]))
    tests: list[Test] = []
    if (report := options["junit"]) and report.is_file() and report.read_bytes()[:5] not in (b"<?xml", b""):
        raise UsageError(f"{report} is in the way, and is no XML file. Choose another --junit.")

    def watch(result: Any) -> None:
        advance(1)
        tests.extend(junit_tests(result) if report else ())

    with progress() as advance, o.pool_of(options) as pool:
        summary = check(selection, kernels, pool, watch)
    if report:
        report.parent.mkdir(parents=True, exist_ok=True)
        report.write_bytes(junit("genconv check", tests))
    return finish("check", summary, options) or int(summary["failed"] > 0)


@click.command()
@o.together(o.reading, o.out(None), o.formats(f"{_FORMATS}  [default: each test's own]"), o.tosa_version)
@click.option("--fill-expected", is_flag=True, help="Give ONNX cases that lack an output the oracle's.")
@o.together(o.templates, o.jobs, o.as_json)
def convert(**options: Any) -> int:
    """Write tests again, in their own format or another."""
    from genconv.formats.rendering import Templates
    from genconv.formats.writing import parse_formats
    from genconv.jobs.convert import Target, convert
    from genconv.profile import parse_version

    formats, version = parse_formats(options["formats"]), options["tosa_version"]
    target = Target(
        formats,
        version and parse_version(version),
        options["fill_expected"],
        Templates.read(options["templates"]),
    )
    with progress() as advance:
        summary = convert(o.selection_of(options), target, options["out"], o.pool_of(options), advance)
    return finish("convert", summary, options)


@click.command()
@click.argument("shards", nargs=-1, required=True, metavar="DIR...", type=o.FOLDER)
@o.together(o.out("generated/corpus"), o.as_json)
def merge(**options: Any) -> int:
    """Join the outputs of every --shard into the whole corpus."""
    from genconv.jobs.merge import merge

    return finish("merge", merge(options["shards"], options["out"]), options)


COMMANDS = (generate, check, convert, merge)
