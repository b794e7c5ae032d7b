"""`benchlab.Store`."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from benchlab._errors import Diagnostic
from benchlab._reading.api import read, read_options
from benchlab._reading.results import Results, Source, as_inputs
from benchlab._reading.tally import Tally
from benchlab._sources.unpack import MAX_SIZE
from benchlab._tables.where import Filter

from .changes import forget_sources, import_sources


@dataclass(frozen=True, kw_only=True)
class ImportSummary:
    """How many files came to each end, and the rows that were written."""

    new: int
    unchanged: int
    copied: int
    replaced: int
    passed_over: int
    failed: int
    rows: int
    diagnostics: list[Diagnostic] = field(repr=False)


class Store:
    """A folder of Parquet files that holds each log's rows once. The first `add` makes it.

    A Store can be given wherever a source is taken.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path).expanduser().absolute()

    def add(
        self,
        *sources: Source | Iterable[Source],
        tags: Mapping[str, str] | None = None,
        tag_path: str | None = None,
        exclude: str | Iterable[str] = (),
        format: str | None = None,
        max_size: int = MAX_SIZE,
        jobs: int | None = None,
        scheduler: str | None = None,
        dry_run: bool = False,
    ) -> ImportSummary:
        """Do what `benchlab import` does. It is safe to repeat, and safe to kill."""
        options = read_options(tags, tag_path, exclude, format, max_size, jobs, scheduler)
        tally = Tally()
        import_sources(self.path, as_inputs(sources), options, tally, dry_run)
        return ImportSummary(
            new=tally.files["new"],
            unchanged=tally.files["unchanged"],
            copied=tally.files["copy"],
            replaced=tally.files["replaced"],
            passed_over=tally.files["passed over"],
            failed=tally.files["failed"],
            rows=tally.rows,
            diagnostics=tally.diagnostics,
        )

    def forget(
        self, *globs: str | os.PathLike[str], where: str | Iterable[str] = (), dry_run: bool = False
    ) -> list[str]:
        """Remove the whole sources that a glob names and that have a row which fits `where`.

        Returns their paths.
        """
        names = [os.fspath(glob) for glob in globs]
        return [
            held.entry.path for held in forget_sources(self.path, names, Filter(where), dry_run)
        ]

    def read(self, *, where: str | Iterable[str] = (), latest: bool = False) -> Results:
        """The store's rows, once any import at work has finished."""
        return read(self.path, where=where, latest=latest)

    def __fspath__(self) -> str:
        return os.fspath(self.path)

    def __repr__(self) -> str:
        return f"benchlab.Store({os.fspath(self)!r})"
