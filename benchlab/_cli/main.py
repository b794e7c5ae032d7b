"""The `benchlab` program: its commands, and how it ends."""

import io
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import Annotated, NoReturn

import typer

from benchlab._errors import BenchlabError, cause, is_lack_of_memory
from benchlab._version import VERSION

from . import terminal
from .check import check
from .compare import compare
from .convert import convert
from .explain import explain
from .history import history
from .query import query
from .report import report
from .run import run
from .show import show
from .store import forget, import_, repair

_INTERRUPTED, _PIPE_CLOSED, _TERMINATED = 130, 141, 143  # as a shell reports these signals
_OUT_OF_MEMORY = "out of memory: allow more, or choose fewer rows with --where or --latest"

app = typer.Typer(
    name="benchlab",
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
app.command()(convert)
app.command("import")(import_)
app.command()(forget)
app.command()(repair)
app.command()(run)
app.command()(show)
app.command()(compare)
app.command()(check)
app.command()(history)
app.command()(query)
app.command()(report)
app.command()(explain)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"benchlab {VERSION}")
        raise typer.Exit


@app.callback()
def _benchlab(
    version: Annotated[
        bool,
        typer.Option("--version", help="Show the version.", callback=_print_version, is_eager=True),
    ] = False,
) -> None:
    """Read, store and compare GPU benchmark results, or measure a device yourself.

    It reads clpeak, vkpeak, OpenCL-Benchmark, BabelStream, nvbandwidth, nccl-tests, rccl-tests,
    hipblas-bench, rocblas-bench, hipblaslt-bench and the Phoronix Test Suite.

    \b
    Exit status:
      0 done                 2 wrong usage, or nothing could be done
      1 a gate failed        3 some input failed, and the rest was kept
    """


def execute(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and turn every way in which it can end into an exit status."""
    try:
        try:
            app(arguments, prog_name="benchlab")
        finally:
            sys.stdout.flush()
    except SystemExit as end:
        if isinstance(end.__context__, BrokenPipeError):
            return _PIPE_CLOSED
        return int(end.code or 0)
    except BenchlabError as error:
        for line in str(error).split("\n"):
            terminal.say(line, None if line.startswith(" ") else "error")
    except BrokenPipeError:
        return _PIPE_CLOSED
    except KeyboardInterrupt:
        return _INTERRUPTED
    except OSError as error:
        place = getattr(error, "filename", None)
        terminal.say(f"{place}: {cause(error)}" if place else cause(error), "error")
    except Exception as error:  # Python would exit with 1, which here means a failed gate
        if is_lack_of_memory(error):
            terminal.say(_OUT_OF_MEMORY, "error")
        elif os.environ.get("BENCHLAB_DEBUG"):
            raise
        else:
            terminal.say(f"a fault in benchlab: {error!r} (BENCHLAB_DEBUG=1 shows where)", "error")
    return terminal.Status.NOTHING_DONE


def _terminate(*_: object) -> NoReturn:
    sys.exit(_TERMINATED)  # unwinds, so that drafts are removed and workers stopped


def main() -> NoReturn:
    # numpy would start a thread for each core, which nothing here uses.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    signal.signal(signal.SIGTERM, _terminate)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    status = execute()
    for number in (signal.SIGINT, signal.SIGTERM):  # a handler would now only print a traceback
        signal.signal(number, signal.SIG_DFL)
    with suppress(OSError):  # Python would flush a closed pipe once more, and complain
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    sys.exit(status)
