"""Reading the Parquet and Arrow files that benchlab wrote."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import groupby
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from benchlab._errors import BenchlabError, cause
from benchlab._schema import SCHEMA

from . import compact
from .manifest import PARTIAL_KEY, Entry, check_version, entries_in

_TEXT_COLUMNS = [field.name for field in SCHEMA if field.type == pa.string()]


class Saved(NamedTuple):
    """Rows that were read before. Without `entries` they are `partial`, which says why."""

    name: str
    entries: list[Entry] | None
    partial: str | None
    tables: Callable[[], Iterable[pa.Table]]  # compact


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except (OSError, pa.ArrowException) as error:
        raise BenchlabError(f"a damaged table: {cause(error)}") from error


def _conformed(table: pa.Table) -> pa.Table:
    if missing := [name for name in SCHEMA.names if name not in table.schema.names]:
        raise BenchlabError(f"a table that lacks benchlab's column '{missing[0]}'")
    table = table.select(SCHEMA.names)
    if table.schema.types != compact.COMPACT_SCHEMA.types:
        table = compact.compacted(table.cast(SCHEMA))
    return pa.Table.from_arrays(table.columns, schema=compact.COMPACT_SCHEMA)


def open_saved(name: str, data: bytes | None = None) -> Saved:
    """The file is held open, so its rows stay those of this moment if it is replaced."""
    with _reading():
        file = pa.OSFile(os.fsencode(name)) if data is None else pa.BufferReader(data)
        if file.read_at(4, 0) == b"PAR1":
            return _open_parquet(name, file)
        reader = pa.ipc.open_file(file)
        count = reader.num_record_batches
        last = reader.get_batch_with_custom_metadata(count - 1).custom_metadata if count else None
        metadata = {**(reader.schema.metadata or {}), **(last or {})}
        check_version(metadata)

    def tables() -> Iterator[pa.Table]:
        with _reading():
            for number in range(count):
                yield _conformed(pa.Table.from_batches([reader.get_batch(number)]))

    return _checked(name, metadata, tables, (table["source_sha256"] for table in tables()))


def _open_parquet(name: str, file: pa.NativeFile) -> Saved:
    footer = pq.read_metadata(file)
    check_version(footer.metadata or {})
    coded = [column for column in _TEXT_COLUMNS if column in footer.schema.names]
    parquet = pq.ParquetFile(file, metadata=footer, read_dictionary=coded)

    def tables() -> Iterator[pa.Table]:
        with _reading():
            for group in range(parquet.num_row_groups):
                yield _conformed(parquet.read_row_group(group))

    hashes = (
        parquet.read_row_group(group, ["source_sha256"]).column(0)
        for group in range(parquet.num_row_groups if "source_sha256" in coded else 0)
    )
    return _checked(name, footer.metadata, tables, hashes)


def _checked(
    name: str,
    metadata: Mapping[bytes, bytes],
    tables: Callable[[], Iterable[pa.Table]],
    hashes: Iterable[pa.ChunkedArray],
) -> Saved:
    entries = entries_in(metadata)
    # Other programs carry the footer along when they filter or sort a table.
    if entries is not None and _stretches(_hash_runs(hashes)) == _stretches(
        (entry.sha256, entry.rows) for entry in entries if entry.rows
    ):
        return Saved(name, entries, None, tables)
    partial = metadata.get(PARTIAL_KEY.encode(), b"changed by another program")
    return Saved(name, None, partial.decode(errors="replace"), tables)


def _hash_runs(columns: Iterable[pa.ChunkedArray]) -> Iterator[tuple[str | None, int]]:
    for chunk in (chunk for column in columns for chunk in column.chunks):
        runs = pc.run_end_encode(chunk.indices)
        ends = runs.run_ends.to_pylist()
        lengths = (end - start for start, end in zip([0, *ends], ends, strict=False))
        yield from zip(chunk.dictionary.take(runs.values).to_pylist(), lengths, strict=True)


def _stretches(runs: Iterable[tuple[str | None, int]]) -> list[tuple[str | None, int]]:
    return [(key, sum(n for _, n in group)) for key, group in groupby(runs, lambda run: run[0])]


def by_whole_sources(saved: Saved) -> Iterator[tuple[pa.Table, list[Entry]]]:
    """The rows in tables that each hold their sources whole."""
    entries = saved.entries or []
    rest, start = compact.empty(), 0
    for table in saved.tables():
        rest, end, rows = compact.joined([rest, table]), start, 0
        while end < len(entries) and rows + entries[end].rows <= rest.num_rows:
            rows, end = rows + entries[end].rows, end + 1
        yield rest.slice(0, rows), entries[start:end]
        rest, start = rest.slice(rows), end
    if start < len(entries):
        yield rest, entries[start:]
