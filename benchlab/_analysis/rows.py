"""What was read, as the analyses need it: narrow figures, and each run's facts held once."""

import re
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from benchlab._errors import BenchlabError
from benchlab._normalize.metrics import METRICS
from benchlab._tables.frames import labels

from .grouping import Flags, Integers, firsts, group_ids, highest, ids_by

PEAKS = [name for name, metric in METRICS.items() if metric.family != "blas"]
BLAS = ["blas.time", "blas.rate", "blas.bandwidth"]  # in the order in which they decide a case
LIKE_CARDS = ("device", "backend", "platform")
PHORONIX = "phoronix-test-suite"

_FIGURE_COLUMNS = ["metric", "test", "data_type", "value", "unit", "status"]
_RUN_COLUMNS = [
    *("run_id", "system", "tool", "tool_version", "backend", "platform", "driver", "os"),
    *("device_index", "compute_units", "clock_mhz", "tags", "measured_at"),
    *("source", "source_sha256"),
]
_MANY_TEXTS = 100_000
_NULLABLE = {pa.int32(): pd.Int32Dtype(), pa.bool_(): pd.BooleanDtype()}
_RATE = re.compile(r"/ ?(s|sec|min)$|^FPS$|^pass$", re.IGNORECASE)


class Rows:
    """`figures` is indexed by position in `table`, and its `run` is a position in `runs`.

    `sign` is 1 where more is better, -1 where less is, and NaN where that is unknown.
    `key` is a position in `case_keys`, which may be too many to make Python strings of.
    `score` is the signed value of an `ok` figure, so that the highest is always the best.
    """

    def __init__(self, table: pa.Table, copies_from: int = 0) -> None:
        """From the row `copies_from` on, a run is another than its namesake before that row."""
        self.table = table
        figures = _to_pandas(table.select([*_FIGURE_COLUMNS, "run_id", "higher_is_better"]))
        is_later = np.arange(table.num_rows) >= copies_from
        figures["run"] = run = group_ids(figures.pop("run_id"), is_later)
        keys = table["case_key"].combine_chunks()
        self.case_keys, figures["key"] = keys.dictionary, keys.indices.to_numpy()
        figures["sign"] = _signs(figures.pop("higher_is_better"), figures["unit"])
        figures["ok"] = (figures["status"] == "ok") & np.isfinite(figures["value"])
        figures["score"] = (figures["value"] * figures["sign"].fillna(1)).where(figures["ok"])
        is_current = figures["status"] != "superseded"
        self.figures = figures if is_current.all() else figures[is_current]
        self.runs = _runs(table, run)

    def cells(self, figures: pd.DataFrame, *columns: str) -> pd.DataFrame:
        """More of the table's columns for some figures."""
        positions = figures.index.to_numpy(np.int64)
        taken = pa.table({name: _taken(self.table[name], positions) for name in columns})
        return _to_pandas(taken).set_axis(figures.index)

    def keys_of(self, figures: pd.DataFrame) -> "pd.Series[str]":
        """Each figure's `case_key`."""
        keys: pd.Series[str] = self.case_keys.take(figures["key"].to_numpy()).to_pandas()
        return keys.set_axis(figures.index).rename("case_key")

    def facts(self, figures: pd.DataFrame, *columns: str) -> pd.DataFrame:
        """Columns of `runs` for some figures."""
        return self.runs[list(columns)].take(figures["run"].to_numpy()).set_axis(figures.index)

    def run_groups(self, figures: pd.DataFrame, *columns: str) -> Integers:
        """A number for each figure, equal where their runs agree in these columns."""
        return ids_by(self.runs, *columns)[figures["run"].to_numpy()]

    def described(self, figures: pd.DataFrame) -> pd.DataFrame:
        """The figures with all that tells a reader whose they are and where they stand."""
        facts = self.facts(
            figures,
            *("label", "system", "tool", "backend", "platform", "driver", "device_index"),
            *("measured_at", "source", "run_id"),
        )
        cells = self.cells(figures, "variant", "vector_width", "statistic", "line")
        facts = facts.rename(columns={"label": "device"})
        return pd.concat([figures, self.keys_of(figures), facts, cells], axis=1)


def rows_of(table: pa.Table, is_filtered: bool) -> Rows:
    """An answer drawn from no rows would let a gate pass on a slip of the hand."""
    if not table.num_rows:
        raise BenchlabError("no row meets --where" if is_filtered else "there are no results")
    return Rows(table)


def _to_pandas(table: pa.Table) -> pd.DataFrame:
    frame: pd.DataFrame = table.to_pandas(types_mapper=_NULLABLE.get, split_blocks=True)
    return frame


def _taken(column: pa.ChunkedArray, positions: Integers) -> pa.ChunkedArray:
    """Without the texts of other rows, if those are too many to make categories of."""
    chunks = column.chunks if pa.types.is_dictionary(column.type) else ()
    if sum(len(chunk.dictionary) for chunk in chunks) > max(len(positions), _MANY_TEXTS):
        return column.cast(pa.string()).take(positions).dictionary_encode()
    return column.take(positions)


def _signs(stated: "pd.Series[Any]", units: "pd.Series[Any]") -> "pd.Series[float]":
    """Old Phoronix exports state no direction, but a time or a rate has one."""
    implied = each_distinct(units, lambda u: -1 if u == "s" else 1 if _RATE.search(u) else np.nan)
    signs = stated.to_numpy(float, na_value=np.nan) * 2 - 1
    return pd.Series(np.where(np.isnan(signs), implied, signs), stated.index)


def _runs(table: pa.Table, run: Integers) -> pd.DataFrame:
    first = firsts(run)
    named = firsts(run, table["device"].is_valid().to_numpy())  # a Phoronix CPU test names none
    devices = table["device"].take(np.where(named < 0, first, named))
    runs = table.select(_RUN_COLUMNS).take(first).append_column("device", devices)
    return _to_pandas(runs.append_column("label", labels(runs).dictionary_encode()))


def each_distinct(column: "pd.Series[Any]", change: Callable[[str], Any]) -> Any:
    """An array of a number for each cell of a categorical, worked out once for each text."""
    numbers = np.array([*map(change, column.cat.categories.tolist()), np.nan], float)
    return numbers[column.cat.codes.to_numpy()]


def is_among(column: "pd.Series[Any]", texts: Iterable[str]) -> Flags:
    flags = np.append(column.cat.categories.isin(list(texts)), False)
    return flags[column.cat.codes.to_numpy()]


def best_of(figures: pd.DataFrame, ids: Integers) -> pd.DataFrame:
    """Each group's best `ok` figure, or else its first row, which says why there is none."""
    return figures.take(highest(ids, figures["score"].to_numpy()))


def for_users(frame: pd.DataFrame, notes: Iterable[str] = ()) -> pd.DataFrame:
    """With plain nullable strings, as `Results.to_pandas` has them, and the notes in `attrs`."""
    texts = [name for name in frame if frame[name].dtype.kind == "O"]
    frame = frame.astype(dict.fromkeys(texts, pd.StringDtype())).reset_index(drop=True)
    frame.attrs["notes"] = list(notes)
    return frame


def records(frame: pd.DataFrame) -> list[dict[str, Any]]:
    """Rows as dictionaries, in which whatever is missing is None."""
    cells = frame.astype(object).where(frame.notna(), None).to_numpy().tolist()
    return [dict(zip(map(str, frame.columns), row, strict=True)) for row in cells]
