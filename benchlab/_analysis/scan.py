"""From a stream of Arrow tables to `Rows`, one batch at a time and only the columns needed."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from benchlab._errors import BenchlabError
from benchlab._normalize.devices import Devices
from benchlab._normalize.metrics import METRICS
from benchlab._normalize.tools import current_key, tool_named
from benchlab._reading.stream import RowStream
from benchlab._schema import SCHEMA
from benchlab._tables.cards import addresses, card_tags, cards, context_fact, hosts
from benchlab._tables.empty_logs import empty_logs
from benchlab._tables.frames import labels
from benchlab._tables.models import descriptions, models_of, product_of
from benchlab._tables.selection import Selection
from benchlab._tables.where import Filter

from .idioms import by_run, group_numbers, matches, renamed, with_fast_names
from .rows import Rows, append_batch, concatenated

# Extra columns of a figure that come from its `context`, each from the first fact that it has.
SOLUTION, CANDIDATE = "solution", "candidate"
_OF_CONTEXT = {
    SOLUTION: ("solution_index", "Solution index", "solution_name"),
    CANDIDATE: ("candidate",),
}
_RUN_COLUMNS = (
    *("run_id", "system", "device", "tool", "tool_version", "backend", "platform", "driver", "os"),
    *("device_index", "compute_units", "clock_mhz", "memory_bytes", "tags", "measured_at"),
    *("source", "source_sha256", "format"),
)
_DERIVED_FROM = ("context", "source_modified")
_FIGURE_COLUMNS = (
    *("tool", "test", "variant", "metric", "case_key", "data_type", "params"),
    *("value", "unit", "status", "higher_is_better", "line"),
)
_LIST_COLUMNS = ("findings", "samples")
_MOSTLY_DISTINCT = ("run_id", "reported_value")  # smaller as strings than as categories
_PANDAS_TYPES = {
    pa.int32(): pd.Int32Dtype(),
    pa.int64(): pd.Int64Dtype(),
    pa.bool_(): pd.BooleanDtype(),
    pa.large_string(): pd.StringDtype("pyarrow"),
}
_RATE = re.compile(r"/ ?(s|sec|min)$|^FPS$|^pass$", re.IGNORECASE)


class Needs(NamedTuple):
    """What an analysis needs: its `extra` columns, and the figures that `keep` takes of a batch.

    Each of the `marks` becomes a column that says which figures meet its conditions.
    """

    extra: tuple[str, ...]
    keep: Callable[[pd.DataFrame], pd.DataFrame] = lambda figures: figures
    marks: Mapping[str, Filter] = {}
    sampled: tuple[str, ...] = ()  # the metrics whose samples are kept, if not all are

    @property
    def columns(self) -> list[str]:
        marking = (column for mark in self.marks.values() for column in mark.columns)
        own = (*_RUN_COLUMNS, *_DERIVED_FROM, *_FIGURE_COLUMNS, *self.extra, *marking)
        return [name for name in dict.fromkeys(own) if name not in _OF_CONTEXT]


def scan(stream: RowStream, selection: Selection, needs: Needs) -> Rows:
    """Read the chosen rows. To find none is an error, or a mistyped filter would pass a gate."""
    return scanned(whole_tables(stream, selection, needs.columns), stream, selection, needs)


def scanned(
    tables: Iterable[pa.Table], stream: RowStream, selection: Selection, needs: Needs
) -> Rows:
    """`scan`, for a caller that looks at the stream's tables on their way."""
    batches: list[Rows] = []
    for table in tables:
        if table.num_rows:
            append_batch(batches, batch_of(table, needs, selection.devices))
    if not batches:
        raise BenchlabError("no row meets --where" if selection.filter else "there are no results")
    return rows_of(batches)._replace(empty_logs=empty_logs(stream.entries, selection.filter))


def whole_tables(stream: RowStream, selection: Selection, columns: list[str]) -> Iterator[pa.Table]:
    """The stream's tables. Raises MemoryError if a file did not fit: a part is no answer."""
    yield from stream.tables(selection, columns)
    if stream.tally.lacked_memory:
        raise MemoryError


def batch_of(table: pa.Table, needs: Needs, devices: Devices, is_new: bool = False) -> Rows:
    """One table's rows. A run is there twice if some of its rows name no device."""
    own = [name for name in (*_FIGURE_COLUMNS, *needs.extra) if name not in _LIST_COLUMNS]
    for name in _OF_CONTEXT.keys() & own:
        facts = (context_fact(table, fact) for fact in _OF_CONTEXT[name])
        table = table.append_column(name, pc.coalesce(*facts).dictionary_encode())
    figures = _with_traits(_to_pandas(table.select(own)))
    figures["on_device"] = table["device"].is_valid().to_numpy()
    for name, conditions in needs.marks.items():
        figures[name] = conditions.mask(table).to_numpy() if conditions else True
    figures["run"] = table["run_id"].combine_chunks().indices.to_numpy()
    figures["run"] = group_numbers(figures, "run", "on_device")
    is_first = ~figures["run"].duplicated().to_numpy()
    runs = _runs(table.select([*_RUN_COLUMNS, *_DERIVED_FROM]).filter(is_first), devices)
    findings, samples = (_items(table, name) for name in _LIST_COLUMNS)
    if needs.sampled:
        samples = samples[figures["metric"].isin(needs.sampled).to_numpy()[samples.index]]
    rows = Rows(runs.assign(is_new=is_new), figures, findings, samples)
    return rows.only(needs.keep(figures[figures["status"] != "superseded"]))


def rows_of(batches: Sequence[Rows]) -> Rows:
    """Join batches, emptying them. Each side then has a run once, with its device if it has one."""
    seen, figures, findings, samples, _ = concatenated(batches)
    numbers = group_numbers(seen, "is_new", "run_id")
    runs = seen.loc[seen["device"].notna().groupby(numbers).idxmax()].reset_index(drop=True)
    figures["run"] = by_run(figures, numbers)
    figures["case"] = renamed(figures["case_key"], current_key)
    return Rows(runs, figures, findings, samples)


def _runs(runs: pa.Table, devices: Devices) -> pd.DataFrame:
    """The runs, with the columns that follow from their own cells. `Rows` describes them."""
    texts = {"label": labels, "card": cards, "card_tag": card_tags, "address": addresses}
    texts["hosts"] = hosts
    for name, derive in texts.items():
        runs = runs.append_column(name, derive(runs).dictionary_encode())
    described = descriptions(runs)
    runs = runs.append_column("model", models_of(runs, described, devices).dictionary_encode())
    time = pc.coalesce(runs["measured_at"], runs["source_modified"])
    frame = _to_pandas(runs.append_column("time", time).drop_columns("context"))
    coded = described.combine_chunks()
    products = np.array([product_of(devices, text) for text in coded.dictionary.to_pylist()])
    return frame.assign(product=products[coded.indices.to_numpy()])


def _to_pandas(table: pa.Table) -> pd.DataFrame:
    fields = (
        field.with_type(pa.large_string()) if field.name in _MOSTLY_DISTINCT else field
        for field in table.schema
    )
    table = table.cast(pa.schema(fields))
    frame: pd.DataFrame = table.to_pandas(
        types_mapper=_PANDAS_TYPES.get, split_blocks=True, use_threads=False
    )
    return with_fast_names(frame)


def _with_traits(figures: pd.DataFrame) -> pd.DataFrame:
    """Add the columns that follow from a figure's own cells. `Rows` describes them."""
    metric, unit = figures["metric"], figures["unit"]
    is_workload = matches(figures["tool"], lambda name: tool_named(name).is_workload)
    is_workload |= metric.isin([name for name in METRICS if METRICS[name].is_workload])
    stated_sign = figures.pop("higher_is_better").astype("float32") * 2 - 1
    # Old Phoronix exports state no direction, but a time or a rate has one.
    sign_of_unit = np.select([unit == "s", matches(unit, _RATE.search)], [-1, 1], np.nan)
    return figures.assign(
        ok=(figures["status"] == "ok") & np.isfinite(figures["value"]),
        sign=stated_sign.where(stated_sign.notna(), sign_of_unit.astype("float32")),
        is_workload=is_workload,
        is_peak=metric.isin(METRICS) & ~is_workload,
    )


def _items(table: pa.Table, name: str) -> "pd.Series[Any]":
    """`explode` of a column of lists, without a Python list for each cell. Empty if not scanned."""
    is_scanned = name in table.column_names
    lists = table[name].combine_chunks() if is_scanned else pa.array([], SCHEMA.field(name).type)
    items = pc.list_flatten(lists).to_numpy(zero_copy_only=False)
    return pd.Series(items, pc.list_parent_indices(lists).to_numpy(), dtype=items.dtype)
