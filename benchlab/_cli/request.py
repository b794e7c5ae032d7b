"""The options that the commands which answer a question share, and what they do with them."""

import functools
import gc
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from . import options, terminal

if TYPE_CHECKING:
    from benchlab._analysis.rows import Rows
    from benchlab._reading.gather import ReadOptions
    from benchlab._reading.reading import Collected
    from benchlab._reading.tally import Tally
    from benchlab._tables.selection import Selection

_ALLOCATIONS_BETWEEN_COLLECTIONS = 200_000


@dataclass
class Request:
    """Each field is an option of every command that is decorated `with_request`."""

    where: options.Where = None
    latest: options.Latest = False
    tag: options.Tags = None
    tag_path: options.TagPath = None
    exclude: options.Exclude = None
    format: options.Format = None
    max_size: options.MaxSize = options.DEFAULT_MAX_SIZE
    jobs: options.Jobs = None
    strict: options.Strict = False
    verbose: options.Verbose = False

    @cached_property
    def tallies(self) -> "list[Tally]":
        return []

    def read_options(self) -> "ReadOptions":
        from benchlab._reading.api import read_options

        tags, size = options.parse_tags(self.tag), options.parse_size(self.max_size)
        return read_options(tags, self.tag_path, self.exclude or (), self.format, size, self.jobs)

    def selection(self, wide: bool = False) -> "Selection":
        from benchlab._tables.selection import Selection

        return Selection(self.where or (), self.latest, wide)

    def collect(
        self, sources: list[str], spare: Callable[[list[str]], None], selection: "Selection | None"
    ) -> "Collected":
        """`spare` is told the files that were read, which must not be written over."""
        from benchlab._reading.reading import collect

        self.tallies.append(terminal.printing_tally(self.verbose))
        collected = collect(sources, self.read_options(), selection, self.tallies[-1])
        spare([entry.path for entry in collected.entries])
        return collected

    def rows(self, sources: list[str], spare: Callable[[list[str]], None]) -> "Rows":
        table = self.collect(sources, spare, self.selection()).table

        from benchlab._analysis.rows import rows_of

        return rows_of(table, bool(self.where))

    def finish(self, gate_failed: bool = False) -> None:
        for tally in self.tallies:
            terminal.say(terminal.summary(tally))
        warned = any(tally.warnings for tally in self.tallies)
        for tally in self.tallies:
            terminal.finish(tally, gate_failed or (self.strict and warned))


def with_request(command: Callable[..., None]) -> Callable[..., None]:
    """Shows Typer the fields of `Request` in place of the command's first parameter."""
    shared = inspect.signature(Request).parameters

    @functools.wraps(command)
    def run(**given: Any) -> None:
        # Importing pandas and listing a store's sources make many objects and little garbage.
        thresholds = gc.get_threshold()
        gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
        try:
            command(Request(**{name: given.pop(name) for name in shared}), **given)
        finally:
            gc.set_threshold(*thresholds)

    parameters = [*list(inspect.signature(command).parameters.values())[1:], *shared.values()]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run
