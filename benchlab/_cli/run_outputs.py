"""`run`'s two ways to get results, and the places that they go."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from benchlab._errors import BenchlabError, cause
from benchlab._reading.results import Results, as_inputs
from benchlab._runner.devices import choose
from benchlab._runner.plan import Step
from benchlab._runner.rows import results_of
from benchlab._runner.supervisor import Supervisor
from benchlab._runner.wrapping import wrap
from benchlab._sources.labels import Labels
from benchlab._store import layout
from benchlab._store.store import Store
from benchlab._tables import output
from benchlab._tables.folder import locked
from benchlab._tables.manifest import footer
from benchlab._tables.saved import Saved
from benchlab._wording import counted

from . import terminal
from .destination import Destination
from .listing import print_rows
from .options import Form
from .run_table import print_figures, progress

_LOG_FOLDER = "_logs"  # in a store; its readers pass over names that start with _


class Outputs:
    """`-o`, `--to` and `--into`."""

    def __init__(self, path: Path | None, to: Form | None, into: Path | None) -> None:
        self.destination = Destination(path, to)
        self.into = into and into.expanduser()

    @property
    def is_stdout_taken(self) -> bool:
        return self.destination.path is None and self.destination.form is not Form.table

    @contextmanager
    def opened(self) -> Iterator[Callable[[Results], None]]:
        """Gives the function that saves. What cannot be written is found before the block."""
        with ExitStack() as file:
            is_table = self.destination.form is Form.table
            sink = None if is_table else file.enter_context(self.destination.open())
            store = _writable_store(self.into) if self.into else None

            def save(results: Results) -> None:
                for diagnostic in results.diagnostics:
                    terminal.say(str(diagnostic), diagnostic.severity)
                try:
                    with file.pop_all():
                        if sink:
                            _write(results, sink, self.destination.form)
                finally:  # one place's failure must not cost the other
                    if store:
                        store.add(results)
                if places := [str(place) for place in (self.destination.path, self.into) if place]:
                    rows = counted(len(results), "row")
                    terminal.say(f"{rows} saved in {' and '.join(places)}")

            yield save

    def new_log(self, tool: str) -> Path | None:
        """A free name in the store, or else beside the output file."""
        path = self.destination.path
        if self.into:
            folder, prefix = self.into / _LOG_FOLDER, ""
            folder.mkdir(exist_ok=True)
        elif path and (path.is_file() or not path.exists()):
            folder, prefix = path.parent, f"{path.stem}."
        else:
            return None
        stem = f"{prefix}{Path(tool).stem}-{datetime.now(UTC):%Y%m%dT%H%M%SZ}"
        names = (folder / f"{stem}{f'-{number}' if number > 1 else ''}.log" for number in count(1))
        return next(name for name in names if not name.exists())


def _writable_store(path: Path) -> Store:
    try:
        layout.create(path)
        with locked(path, for_writing=True), TemporaryFile(dir=path):
            layout.tidy(path)
    except OSError as error:
        raise BenchlabError(f"{path}: cannot be written: {cause(error)}") from error
    return Store(path)


def _write(results: Results, sink: IO[bytes], form: Form) -> None:
    (saved,) = as_inputs([results])
    assert isinstance(saved, Saved)
    output.write(saved.tables(), sink, form, lambda: footer(saved.entries or ()))


def run_tests(
    supervisor: Supervisor,
    wanted: Sequence[str],
    steps: Sequence[Step],
    quick: bool,
    labels: Labels,
    outputs: Outputs,
) -> bool:
    """Whether every test that the devices support gave a figure."""
    devices = choose(supervisor.devices(), wanted)
    with outputs.opened() as save:
        with progress(steps) as watch:
            results = results_of(
                supervisor.measure(devices, steps, quick=quick, watch=watch), labels
            )
        try:
            save(results)
        finally:  # the figures are shown even if the disk is full
            if not outputs.is_stdout_taken:
                print_figures(results.table)
    return set(results.table["status"].to_pylist()) <= {"ok", "unsupported"}


def run_command(
    command: Sequence[str], labels: Labels, timeout: float | None, outputs: Outputs
) -> bool:
    """Whether the tool ended well."""
    with outputs.opened() as save:
        log = outputs.new_log(command[0])
        with _echo() as echo:
            results, ended_well = wrap(command, labels, timeout, log, echo)
        save(results)
    if log:
        terminal.say(f"the output of {command[0]} is in {log}")
    elif outputs.destination.form is Form.table:
        print_rows([results.table])
    return ended_well


@contextmanager
def _echo() -> Iterator[Callable[[bytes], None]]:
    """Shows a tool's output on stderr, as stdout is for the table, and ends its last line."""
    last = b"\n"

    def echo(chunk: bytes) -> None:
        nonlocal last
        last = chunk[-1:]
        with suppress(OSError):  # the run goes on when nobody watches
            sys.stderr.buffer.write(chunk)
            sys.stderr.buffer.flush()

    try:
        yield echo
    finally:
        if last != b"\n":
            echo(b"\n")
