"""The commands that show things."""

from pathlib import Path
from typing import Any

import click

from genconv.cli import options as o
from genconv.cli.printing import echo, print_json


@click.command()
@o.together(o.reading, o.as_json)
def show(**options: Any) -> None:
    """Print one case for a person to read."""
    from genconv.describe import describe

    tests = o.selection_of(options).tests()
    test = next(tests)
    if options["as_json"]:
        case, truth = test.case, test.truth
        facts = {name: getattr(case, name) for name in ("name", "op", "attrs", "dtypes", "output_shape")}
        shapes = {name: values.shape for name, values in case.inputs.items()}
        print_json(facts | {"shapes": shapes, "broken": truth.broken, "text": describe(test)})
        return
    echo(describe(test))
    if not options["names"] and (other := next(tests, None)):
        echo(f"\nThis is the first of several cases. Pick another with --case, such as {other.case.name}")


@click.command()
@click.argument("path", type=click.Path(exists=True, path_type=Path))
@click.option("--out", type=click.Path(path_type=Path), help="A .html file or a folder.  [default: PATH]")
@o.as_json
def report(path: Path, out: Path | None, as_json: bool) -> None:
    """Write the HTML report of a corpus or a fuzz run."""
    from genconv.jobs.report import report

    page = report(path if path.is_dir() else path.parent, out)
    print_json({"path": str(page)}) if as_json else echo(f"Wrote {page}")


@click.command()
@o.as_json
def kernels(as_json: bool) -> None:
    """List the kernels, with their versions and what they support."""
    from genconv.kernels.spec import catalogue

    rows = catalogue()
    if as_json:
        print_json({"kernels": rows})
    for row in () if as_json else rows:
        echo(f"{row['name']:16}{row['version'] or 'not installed: ' + row['install']}")
        echo(f"{'':16}{row['supports']}\n{'':16}paths: {', '.join(row['paths'])}")


@click.command()
def header() -> None:
    """Print genconv.h, the interface of a C kernel."""
    from importlib.resources import files

    click.echo((files("genconv.templates") / "genconv.h").read_text(), nl=False)


COMMANDS = (show, report, kernels, header)
