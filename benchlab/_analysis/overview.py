"""Devices side by side: each run's best figure of each headline metric, and its workloads."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from benchlab._normalize.metrics import COLLECTIVE_METRICS, METRICS, WORKLOAD_TIME

from .cards import card_runs
from .collectives import best_collectives
from .idioms import best_of, grouped, is_best_of_run
from .methods import METHOD_COLUMNS, examples
from .rows import Rows
from .scan import Needs

HEADLINES = (
    *("compute.fp32", "compute.fp64", "compute.fp16", "memory.read", "memory.write"),
    *("memory.triad", "compute.int32", "matrix.fp16", "transfer.h2d", "transfer.d2h"),
    *("transfer.h2d_pinned", "transfer.d2h_pinned", "latency.dispatch"),
    *("transfer.peer_read", "transfer.peer_write", "memory.copy_one_way"),
    *("sustained.matrix.fp16", "sustained.compute.fp32"),
)


@dataclass
class Overview:
    """The frames hold figures of `rows`. One that is not `ok` explains a blank."""

    rows: Rows
    metrics: list[str]  # those of `peaks`
    other_metrics: list[str]  # measured too, but no headline
    is_best_peak: "pd.Series[bool]"  # a fleet's are most of its figures, so they are not copied
    sweeps: pd.DataFrame  # the best case of each workload's test and type, with its `card_run`
    collectives: pd.DataFrame  # the best bus bandwidth of each, and the failures
    tests: pd.DataFrame  # those without a shared metric

    @cached_property
    def peaks(self) -> pd.DataFrame:
        return self.rows.figures[self.is_best_peak]


def _without_lesser_peaks(figures: pd.DataFrame) -> pd.DataFrame:
    best = best_of(figures[figures["is_peak"]], "run", "metric")
    others = figures.index[~figures["is_peak"] | ~figures["ok"] | examples(figures)]
    return figures.loc[best.index.append(others).unique()]


NEEDS = Needs(METHOD_COLUMNS, _without_lesser_peaks)


def overview(rows: Rows) -> Overview:
    figures = rows.figures
    present = set(figures.loc[figures["is_peak"], "metric"].unique())
    measured = [metric for metric in METRICS if metric in present]
    headlines = [metric for metric in HEADLINES if metric in present]
    metrics = headlines if len(headlines) > 1 else measured
    is_shown = figures["is_peak"] & figures["metric"].isin(metrics)
    is_swept = figures["is_workload"] & figures["metric"].isin(METRICS)
    return Overview(
        rows,
        metrics,
        other_metrics=[metric for metric in measured if metric not in metrics],
        is_best_peak=is_best_of_run(figures, is_shown, "metric"),
        sweeps=_best_cases(rows, figures[is_swept & ~figures["metric"].isin(COLLECTIVE_METRICS)]),
        collectives=best_collectives(rows),
        tests=best_of(figures[~figures["is_peak"] & ~is_swept], "run", "case"),
    )


def _best_cases(rows: Rows, figures: pd.DataFrame) -> pd.DataFrame:
    sweep = ("card_run", "test", "data_type")
    figures = figures.assign(
        card_run=card_runs(rows, figures), is_rate=figures["metric"] != WORKLOAD_TIME
    )
    # The least time only names the smallest size, so it is shown where there is no rate.
    has_rate = grouped(figures, *sweep)["is_rate"].transform("any").astype(bool)
    return best_of(figures[figures["is_rate"] | ~has_rate], *sweep, "metric", "unit")
