"""The command line. Each command imports what it needs when it runs, so that `--help` is instant."""

import atexit
import gc
import os
import signal
import sys
from typing import Any, NoReturn

import click

import genconv
from genconv.cli import corpus, findings, info
from genconv.cli.printing import echo, print_json
from genconv.errors import GenconvError, OracleError

_EXAMPLES = """\b
Examples:
  genconv --count 1000
  genconv --count 200 --op CONV2D --dtype INT8 --format tosa,c
  genconv check generated/corpus --kernel my_kernel.py:conv
  genconv fuzz --kernel my_kernel.py:conv --time 1m
"""


@click.group(
    invoke_without_command=True,
    params=corpus.generate.params,
    epilog=_EXAMPLES,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@click.version_option(genconv.__version__, prog_name="genconv")
@click.pass_context
def cli(context: click.Context, /, **options: Any) -> Any:
    """Generate, check and fuzz tests for convolution kernels. With no command, write a corpus."""
    if not context.invoked_subcommand:
        return context.invoke(corpus.generate, **options)
    if any(context.get_parameter_source(name) == click.core.ParameterSource.COMMANDLINE for name in options):
        raise click.UsageError(f"put the options after the command: genconv {context.invoked_subcommand} ...")
    return None


for module in (corpus, findings, info):
    for command in module.COMMANDS:
        cli.add_command(command)


def main() -> NoReturn:
    # Looking for cycles among the imported modules, early and at exit, would take a fifth of a short run.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # the workers already use every core
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        sys.exit(cli.main(prog_name="genconv", standalone_mode=False))
    except click.Abort:
        _fail("interrupted", 130)
    except click.ClickException as error:
        _fail(error.format_message(), 2)
    except GenconvError as error:
        _fail(str(error), 3 if isinstance(error, OracleError) else 2)
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        _fail(place + (error.strerror or str(error)), 2)


def _fail(message: str, status: int) -> NoReturn:
    echo(f"genconv: {message}", err=True)
    if "--json" in sys.argv:
        totals = dict.fromkeys(("cases", "negatives", "passed", "failed", "skipped"), 0)
        print_json(totals | {"failures": [], "errors": [message]})
    sys.exit(status)
