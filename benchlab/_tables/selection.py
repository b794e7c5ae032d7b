"""Choosing rows and widening them, as they stream by."""

import pickle
import tempfile
from collections.abc import Iterable, Iterator
from typing import IO

import pyarrow as pa

from . import compact
from .latest import newest_runs, only_runs
from .where import Filter
from .wide import wide_columns, widened


class _Spool:
    """Tables that can be gone through several times, without being held in memory."""

    def __init__(self, tables: Iterable[pa.Table], file: IO[bytes]) -> None:
        self.file, self.count = file, 0
        for table in tables:
            pickle.dump(table, file)
            self.count += 1

    def __iter__(self) -> Iterator[pa.Table]:
        self.file.seek(0)
        return (pickle.load(self.file) for _ in range(self.count))


class Selection:
    """`where` comes first, so that `latest` finds the newest of the runs that it leaves."""

    def __init__(self, where: str | Iterable[str] = (), latest: bool = False, wide: bool = False):
        self.filter, self.latest, self.wide = Filter(where), latest, wide
        self.doubt: str | None = None

    @property
    def partial(self) -> str | None:
        """Why the chosen rows cannot stand for their sources, if they cannot."""
        flags = {"--where": self.filter, "--latest": self.latest, "--wide": self.wide}
        used = [flag for flag, is_used in flags.items() if is_used]
        return f"written with {' and '.join(used)}" if used else None

    def apply(self, tables: Iterable[pa.Table]) -> Iterator[pa.Table]:
        """From compact tables to compact tables, one for each."""
        if isinstance(tables, list) or not (self.latest or self.wide or self.filter.names_members):
            yield from self._in_passes(tables)
        else:
            with tempfile.TemporaryFile() as file:
                yield from self._in_passes(_Spool(tables, file))

    def _in_passes(self, tables: Iterable[pa.Table]) -> Iterator[pa.Table]:
        self.filter.check_keys(tables)
        runs = None
        if self.latest:
            runs, self.doubt = newest_runs(map(self.filter.apply, tables))

        def chosen(table: pa.Table) -> pa.Table:
            kept = self.filter.apply(table)
            kept = kept if runs is None else only_runs(kept, runs)
            return kept if kept.num_rows == table.num_rows else compact.trimmed(kept)

        columns = wide_columns(map(chosen, tables)) if self.wide else {}
        for table in tables:
            yield widened(chosen(table), columns)
