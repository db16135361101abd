"""The options that several commands share, and turning them into genconv's own objects."""

import re
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from genconv.errors import UsageError, choose

if TYPE_CHECKING:
    from genconv.jobs.pool import Pool
    from genconv.jobs.sources import Selection
    from genconv.kernels.spec import Kernel
    from genconv.profile import Profile

Options = dict[str, Any]
Decorator = Callable[[Any], Any]

FILE = click.Path(dir_okay=False, exists=True, path_type=Path)
POSITIVE = click.IntRange(1)


class _Folder(click.Path):
    def convert(self, value: Any, param: Any, ctx: Any) -> Any:
        if not value:  # as from a shell variable that is not set
            self.fail("it is empty. For this folder, give a dot.", param, ctx)
        return super().convert(value, param, ctx)


FOLDER = _Folder(file_okay=False, path_type=Path)


def together(*decorators: Decorator) -> Decorator:
    def apply(function: Any) -> Any:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return apply


def seconds(text: str) -> float:
    """`90`, `90s`, `10m` or `1h30m`."""
    number = r"(\d*\.?\d+)\s*"
    match = re.fullmatch(
        rf"(?:{number}h\s*)?(?:{number}m(?:in)?\s*)?(?:{number}s?)?", str(text).strip().lower()
    )
    total = (
        sum(float(n or 0) * unit for n, unit in zip(match.groups(), (3600, 60, 1), strict=True))
        if match
        else 0
    )
    if not total:
        raise ValueError(f"{text!r} is not a time such as 90s, 10m or 1h30m")
    return total


def _shard(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"\s*(\d+)\s*/\s*(\d+)\s*", text)
    if not (match and 1 <= int(match[1]) <= int(match[2])):
        raise ValueError(f"{text!r} is not I/N with I from 1 to N, such as 2/4")
    return int(match[1]), int(match[2])


def _offered(name: str) -> Callable[[Any, Any, str], list[str]]:
    """Shell completion from a table in genconv, given as `module:name`."""

    def complete(context: Any, parameter: Any, typed: str) -> list[str]:
        from pkgutil import resolve_name

        return [
            choice for choice in resolve_name(f"genconv.{name}") if choice.lower().startswith(typed.lower())
        ]

    return complete


def _names(flag: str, key: str, table: str, text: str) -> Decorator:
    return click.option(flag, key, multiple=True, metavar="NAME", shell_complete=_offered(table), help=text)


def out(default: str | None) -> Decorator:
    settings: Options = {"default": default, "show_default": True} if default else {"required": True}
    return click.option("--out", type=FOLDER, metavar="DIR", help="Where the output goes.", **settings)


def formats(text: str) -> Decorator:
    return _names("--format", "formats", "formats.writing:FORMATS", text)


def kernels(default: str | None) -> Decorator:
    what = "A built-in name, module:function, file.py:function, a shared library, a command, or none."
    return together(
        click.option(
            "--kernel",
            "kernels",
            multiple=True,
            metavar="K",
            shell_complete=_offered("kernels.spec:BUILT_IN"),
            help=f"{what} Repeatable.",
            **({"default": [default], "show_default": True} if default else {"required": True}),
        ),
        click.option(
            "--timeout", type=seconds, metavar="SECONDS", help="For one case.  [default: 10 or more]"
        ),
        click.option(
            "--memory",
            type=click.FloatRange(0, min_open=True),
            default=4.0,
            metavar="GIB",
            help="The most that a kernel may use.  [default: 4]",
        ),
        click.option(
            "--path", "routes", multiple=True, metavar="NAME", help="Only these of a runtime's paths."
        ),
        click.option("--threads", multiple=True, type=POSITIVE, metavar="N", help="Also run with N threads."),
        _names("--isa", "isas", "kernels.spec:ISAS", "Also run capped to sse41, avx2 or avx512."),
        click.option(
            "--profile",
            type=FILE,
            help="What the kernel supports.  [default: [tool.genconv] in pyproject.toml]",
        ),
    )


filters = together(
    _names("--op", "ops", "operators:OPERATORS", "Only these operators. Repeat it, or use commas."),
    _names(
        "--dtype", "dtypes", "profile:OPERAND_DTYPES", "Only cases whose input or weight has one of these."
    ),
)
tosa_version = click.option(
    "--tosa-version",
    metavar="V",
    shell_complete=_offered("versions:VERSIONS"),
    help="0.50, 0.60, 0.70, 0.80 or 1.0.",
)
drawing = together(
    filters,
    tosa_version,
    click.option(
        "--negatives",
        type=click.FloatRange(0, 1),
        default=0.15,
        metavar="SHARE",
        help="The share of invalid (ERRORIF) cases.  [default: 0.15]",
    ),
    click.option(
        "--like", type=FILE, metavar="MODEL", help="Draw shapes at and around an ONNX model's layers."
    ),
)
reading = together(
    click.argument("paths", nargs=-1, required=True, metavar="PATH...", type=click.Path(path_type=Path)),
    click.option("--case", "names", multiple=True, metavar="NAME", help="Only the case of this name."),
    filters,
)
templates = click.option(
    "--templates",
    type=click.Path(file_okay=False, exists=True, path_type=Path),
    metavar="DIR",
    help="A folder of templates that replace genconv's.",
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON object, and nothing else.")
jobs = click.option("--jobs", type=POSITIVE, metavar="N", help="Processes.  [default: all cores]")
spreading = together(
    jobs,
    click.option("--shard", type=_shard, default="1/1", metavar="I/N", help="Do only slice I of N."),
    click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster."),
)


def profile_of(options: Options, specs: tuple[str, ...] = ()) -> "Profile":
    """The profile, with the filters on the command line in place of its own."""
    from genconv.profile import Profile

    overrides = {key: options.get(key) or None for key in ("ops", "dtypes", "tosa_version")}
    return Profile.read(options["profile"], **overrides, formats=specs or None)


def kernels_of(options: Options, profile: "Profile", *, required: bool = False) -> tuple["Kernel", ...]:
    from dataclasses import replace

    from genconv.kernels.spec import ISAS, Kernel
    from genconv.profile import split_names

    isas = tuple(choose("instruction set", name, ISAS) for name in split_names(options["isas"]))
    settings = {key: options[key] for key in ("timeout", "memory", "threads")}
    texts = (text for text in options["kernels"] if text.lower() != "none")
    found = tuple(
        dict.fromkeys(Kernel.parse(t, isas=isas, slack=profile.rounding_slack, **settings) for t in texts)
    )
    if required and not found:
        raise UsageError("this command needs a --kernel other than none")
    offered = dict.fromkeys(path for kernel in found for path in kernel.adapter.paths)
    paths = tuple(choose("path", name, offered) for name in split_names(options["routes"]))
    for flag, able in (("threads", "threaded"), ("isas", "capped")):
        if options[flag] and not any(getattr(kernel.adapter, able) for kernel in found):
            raise UsageError(f"--{flag.replace('isas', 'isa')} has no effect on these kernels")
    travels = options.get("scheduler")
    return tuple(
        replace(k, paths=paths, payload=k.file.read_bytes() if travels and k.file else b"") for k in found
    )


def selection_of(options: Options) -> "Selection":
    from genconv.jobs.sources import Selection
    from genconv.profile import Profile

    ops, dtypes = options["ops"], options["dtypes"]
    chosen = Profile.of(ops=ops or None, dtypes=dtypes or None)
    shard = options.get("shard", (1, 1))
    return Selection(options["paths"], options["names"], ops and chosen.ops, dtypes and chosen.dtypes, shard)


def pool_of(options: Options) -> AbstractContextManager["Pool"]:
    from genconv.jobs.pool import open_pool

    return open_pool(options["jobs"], options.get("scheduler"))
