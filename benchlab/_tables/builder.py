"""From normalized rows to a compact table: each fact is held once, and Arrow broadcasts it."""

from collections.abc import Mapping, Sequence
from operator import attrgetter, itemgetter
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

_RUN_COLUMNS = (
    "system",
    "device",
    "tool",
    "tool_version",
    "backend",
    "platform",
    "vendor",
    "driver",
    "os",
    "device_index",
    "compute_units",
    "clock_mhz",
    "memory_bytes",
    "measured_at",
    "context",
)
_SETTING_COLUMNS = (
    *_RUN_COLUMNS,
    *("run_id", "tags", "source", "source_sha256", "source_modified", "format"),
)
_run_cells = attrgetter(*_RUN_COLUMNS)
_setting_cells = itemgetter(*_SETTING_COLUMNS)


class TableBuilder:
    """A row is its own figure and three numbers: of its setting, its kind and its verdict."""

    def __init__(self) -> None:
        self._settings: list[tuple[Any, ...]] = []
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
        positions: dict[Run, int] = {}
        known: dict[tuple[Any, ...], int] = {}
        run = context = uses_device = None
        code, add_code = 0, self._setting_codes.append
        for figure, kind in zip(rows.figures, rows.kinds, strict=True):
            if (
                figure.run is not run
                or figure.context is not context
                or kind.uses_device is not uses_device
            ):
                run, context, uses_device = figure.run, figure.context, kind.uses_device
                key = (run, uses_device, *(context.items() if context else ()))
                code = known.setdefault(key, len(self._settings))
                if code == len(self._settings):
                    cells = _cells(run, positions.setdefault(run, len(positions)), document)
                    cells["format"] = formats.get(run)
                    self._settings.append(_setting(cells, context, uses_device, document))
            add_code(code)

    def table(self) -> pa.Table:
        count = len(self._values)
        samples = list(map(self._samples.get, range(count))) if self._samples else [None] * count
        columns = {
            **_broadcast(_SETTING_COLUMNS, self._settings, self._setting_codes),
            **_broadcast(KIND_COLUMNS, [kind.cells for kind in self._kinds], self._kind_codes),
            **_broadcast(Verdict._fields, list(self._verdicts), self._verdict_codes),
            "value": _column("value", self._values),
            "reported_value": _column("reported_value", self._printed),
            "line": _column("line", self._lines),
            "samples": _column("samples", samples),
        }
        return pa.Table.from_arrays([columns[name] for name in SCHEMA.names], schema=COMPACT_SCHEMA)


def _cells(run: Run, position: int, document: Document) -> dict[str, Any]:
    cells = dict(zip(_RUN_COLUMNS, _run_cells(run), strict=True))
    cells["run_id"], cells["tags"] = run_id(document.sha256, position), None
    cells["source"], cells["source_sha256"] = document.path, document.sha256
    cells["source_modified"] = None if document.modified is None else round(document.modified * 1e6)
    return cells


def _setting(
    cells: dict[str, Any], context: dict[str, str] | None, uses_device: bool, document: Document
) -> tuple[Any, ...]:
    if context:
        cells["context"] = {**cells["context"], **context}
    if not uses_device:
        cells["device"] = None
    if document.labels:
        apply_labels(cells, document.labels)
    cells["context"] = flat_json(cells["context"].items())
    cells["measured_at"] = microseconds(cells["measured_at"])
    setting: tuple[Any, ...] = _setting_cells(cells)
    return setting


def _column(name: str, values: Sequence[Any]) -> pa.Array:
    column = arrays.build(values, SCHEMA.field(name).type)
    return column.dictionary_encode() if column.type == pa.string() else column


def _broadcast(
    names: Sequence[str], distinct: Sequence[Sequence[Any]], codes: list[int]
) -> dict[str, pa.Array]:
    indices = arrays.indices(codes)
    columns = zip(*distinct, strict=True) if distinct else [()] * len(names)
    return {
        name: _column(name, cells).take(indices) for name, cells in zip(names, columns, strict=True)
    }
