"""Devices side by side: each run's best figure of each headline metric, and its workloads."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from .cards import cards_of
from .grouping import group_ids, ids_by
from .rows import BLAS, PEAKS, PHORONIX, Rows, best_of, is_among
from .wording import joined, listed

HEADLINES = (
    *("compute.fp32", "compute.fp64", "compute.fp16", "memory.read", "memory.write"),
    *("compute.int32", "matrix.fp16", "transfer.h2d", "transfer.d2h"),
    *("transfer.h2d_pinned", "transfer.d2h_pinned", "latency.dispatch"),
)
COLUMNS = [
    *("device", "metric", "value", "unit", "status", "variant", "kind", "test", "data_type"),
    *("case_key", "statistic", "tool", "system", "backend", "platform", "driver"),
    *("device_index", "measured_at", "source", "line", "run_id"),
]

_STATISTICS = {
    "mean": "mean of the repeats",
    "median": "median of the repeats",
    "best": "fastest repeat",
}


class Overview(NamedTuple):
    """`peaks` and `workloads` are figures of `rows`. One that is not `ok` explains a blank."""

    rows: Rows
    metrics: list[str]
    peaks: pd.DataFrame
    workloads: pd.DataFrame
    notes: list[str]

    def frame(self) -> pd.DataFrame:
        return table_of(self.rows, pd.concat([self.peaks, self.workloads]))[COLUMNS]


def overview(rows: Rows) -> Overview:
    figures = rows.figures
    present = set(figures["metric"].dropna().unique())
    measured = [metric for metric in PEAKS if metric in present]
    metrics = [metric for metric in HEADLINES if metric in present] or measured
    chosen = figures[is_among(figures["metric"], metrics)]
    peaks = best_of(chosen, ids_by(chosen, "run", "metric"))
    notes = left_out(figures)
    if others := [metric for metric in measured if metric not in metrics]:
        notes.append(f"Also measured, for --rank: {listed(others, 12)}.")
    return Overview(rows, metrics, peaks, _workloads(rows), notes)


def _workloads(rows: Rows) -> pd.DataFrame:
    """The best case of each BLAS function and type, and every test that has no metric."""
    figures = rows.figures[~is_among(rows.figures["metric"], PEAKS)]
    is_blas = is_among(figures["metric"], BLAS)
    blas, tests = figures[is_blas], figures[~is_blas]
    # The least time only names the smallest size, so it is shown where there is no rate.
    sweeps = group_ids(cards_of(rows, blas), blas["test"], blas["data_type"])
    is_rate = (blas["metric"] != "blas.time").to_numpy()
    kept = is_rate | (np.bincount(sweeps, is_rate)[sweeps] == 0)
    blas = blas[kept]
    best_cases = best_of(blas, group_ids(sweeps[kept], blas["metric"], blas["unit"]))
    return pd.concat([best_cases, best_of(tests, ids_by(tests, "run", "key"))])


def table_of(rows: Rows, figures: pd.DataFrame) -> pd.DataFrame:
    frame = rows.described(figures)
    frame["value"] = frame["value"].where(frame["ok"])
    is_peak = is_among(frame["metric"], PEAKS)
    frame["kind"] = pd.Categorical.from_codes(is_peak.astype(int), pd.Index(["workload", "peak"]))
    return frame


def left_out(figures: pd.DataFrame) -> list[str]:
    if count := int((figures["status"] == "invalid").sum()):
        return [f"Invalid figures left out: {count:,}. benchlab check lists them."]
    return []


def methods(rows: Rows, best: pd.DataFrame) -> dict[str, str]:
    """How each tool came by these peaks, if they were not all measured alike."""
    best = best[best["ok"] & is_among(best["metric"], PEAKS)]
    tools = rows.runs["tool"].take(best["run"].unique()).dropna().unique()
    if len(tools) < 2:
        return {}
    figures = rows.figures[is_among(rows.figures["metric"], best["metric"].unique())]
    cells = rows.cells(figures, "tool", "metric", "vector_width", "statistic")
    how = {tool: _method(cells[cells["tool"] == tool]) for tool in tools}
    if PHORONIX in how:
        tests = best.loc[rows.facts(best, "tool")["tool"] == PHORONIX, "test"].dropna().unique()
        how[PHORONIX] += f", from its tests {listed(sorted(tests), 6)}"
    return how


def _method(cells: pd.DataFrame) -> str:
    widths = cells.dropna(subset="vector_width").drop_duplicates(["metric", "vector_width"])
    is_scalar = len(widths) and (widths["vector_width"] == 1).all()
    return (
        joined(
            widths["metric"].duplicated().any() and "best of several vector widths",
            is_scalar and "scalar width only",
            *(_STATISTICS.get(name) for name in cells["statistic"].dropna().unique()),
        )
        or "method not stated"
    )
