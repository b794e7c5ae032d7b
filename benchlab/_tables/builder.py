"""From normalized rows to a compact table: each fact is held once, and Arrow broadcasts it."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from operator import attrgetter
from typing import Any

import pyarrow as pa

from benchlab._normalize.kinds import KIND_COLUMNS, Kind
from benchlab._normalize.rows import OK, Rows, Verdict
from benchlab._schema import SCHEMA
from benchlab._sources.discover import Document
from benchlab.parsers.records import Run, flat_json

from . import arrays
from .compact import COMPACT_SCHEMA
from .labelling import apply_labels, microseconds, run_id

_FACTS = (
    *("system", "device", "tool", "tool_version", "backend", "platform", "vendor", "driver", "os"),
    *("device_index", "compute_units", "clock_mhz", "memory_bytes", "measured_at"),
)
_RUN_COLUMNS = (*_FACTS, "run_id", "tags", "source", "source_sha256", "source_modified", "format")
_facts = attrgetter(*_FACTS)
_run_and_context, _uses_device = attrgetter("run", "context"), attrgetter("uses_device")


class TableBuilder:
    """A row is its own figure and three codes: of its setting, its kind and its verdict.

    A setting is a run's cells, and a context.
    """

    def __init__(self) -> None:
        self._runs: list[tuple[Any, ...]] = []
        self._run_codes: list[int] = []
        self._contexts: list[str | None] = []
        self._kinds: dict[Kind, int] = {}
        self._verdicts: dict[Verdict, int] = {OK: 0}
        self._setting_codes: list[int] = []
        self._kind_codes: list[int] = []
        self._verdict_codes: list[int] = []
        self._values: list[float | None] = []
        self._printed: list[str | None] = []
        self._lines: list[int | None] = []
        self._samples: dict[int, list[float]] = {}

    def add(self, rows: Rows, document: Document, formats: Mapping[Run, str]) -> None:
        first = len(self._values)
        self._add_settings(rows, document, formats)
        kinds, verdicts = self._kinds, self._verdicts
        self._kind_codes += [kinds.setdefault(kind, len(kinds)) for kind in rows.kinds]
        self._verdict_codes += [0] * len(rows.figures)
        for row, verdict in rows.verdicts.items():
            self._verdict_codes[first + row] = verdicts.setdefault(verdict, len(verdicts))
        self._values += rows.values
        self._printed += [figure.value for figure in rows.figures]
        self._lines += [figure.line for figure in rows.figures]
        for row, samples in rows.samples.items():
            self._samples[first + row] = samples

    def _add_settings(self, rows: Rows, document: Document, formats: Mapping[Run, str]) -> None:
        runs: dict[Run, _RunCells] = {}
        encoded: dict[int, str | None] = {}
        settings = zip(
            map(_run_and_context, rows.figures), map(_uses_device, rows.kinds), strict=True
        )
        for ((run, context), uses_device), neighbours in groupby(settings):
            if run not in runs:
                runs[run] = _RunCells(run, len(runs), document, formats.get(run))
            cells = runs[run]
            if uses_device not in cells.codes:
                cells.codes[uses_device] = len(self._runs)
                self._runs.append(cells.row(uses_device))
            if id(context) not in encoded:
                encoded[id(context)] = flat_json(context.items()) if context else None
            self._setting_codes += [len(self._contexts)] * len(list(neighbours))
            self._contexts.append(cells.context_with(context, encoded[id(context)]))
            self._run_codes.append(cells.codes[uses_device])

    def table(self) -> pa.Table:
        count = len(self._values)
        samples = list(map(self._samples.get, range(count))) if self._samples else [None] * count
        settings, kinds = arrays.indices(self._setting_codes), [kind.cells for kind in self._kinds]
        columns = {
            **_broadcast(_RUN_COLUMNS, self._runs, arrays.indices(self._run_codes).take(settings)),
            **_broadcast(KIND_COLUMNS, kinds, arrays.indices(self._kind_codes)),
            **_broadcast(Verdict._fields, [*self._verdicts], arrays.indices(self._verdict_codes)),
            "context": _column("context", self._contexts).take(settings),
            "value": _column("value", self._values),
            "reported_value": _column("reported_value", self._printed),
            "line": _column("line", self._lines),
            "samples": _column("samples", samples),
        }
        return pa.Table.from_arrays([columns[name] for name in SCHEMA.names], schema=COMPACT_SCHEMA)


class _RunCells:
    """A run's facts with its source's and the user's labels."""

    def __init__(self, run: Run, position: int, document: Document, format: str | None) -> None:
        modified = None if document.modified is None else round(document.modified * 1e6)
        own = (run_id(document.sha256, position), None, document.path, document.sha256)
        cells: dict[str, Any] = dict(
            zip(_RUN_COLUMNS, (*_facts(run), *own, modified, format), strict=True)
        )
        cells["context"] = run.context
        if document.labels:
            apply_labels(cells, document.labels)
        cells["measured_at"] = microseconds(cells["measured_at"])
        self._context = cells.pop("context")
        self._encoded = flat_json(self._context.items())
        self._cells, self._is_device_given = cells, "device" in dict(document.labels)
        self.codes: dict[bool, int] = {}

    def row(self, uses_device: bool) -> tuple[Any, ...]:
        is_named = uses_device or self._is_device_given
        return tuple((self._cells if is_named else {**self._cells, "device": None}).values())

    def context_with(self, more: dict[str, str] | None, encoded: str | None) -> str | None:
        if not (more and encoded and self._encoded):
            return self._encoded or encoded
        if self._context.keys().isdisjoint(more):
            return f"{self._encoded[:-1]},{encoded[1:]}"
        return flat_json({**self._context, **more}.items())


def _column(name: str, values: Sequence[Any]) -> pa.Array:
    column = arrays.build(values, SCHEMA.field(name).type)
    return column.dictionary_encode() if column.type == pa.string() else column


def _broadcast(
    names: Sequence[str], distinct: Sequence[Sequence[Any]], codes: pa.Array
) -> dict[str, pa.Array]:
    columns = zip(*distinct, strict=True) if distinct else [()] * len(names)
    return {
        name: _column(name, cells).take(codes) for name, cells in zip(names, columns, strict=True)
    }
