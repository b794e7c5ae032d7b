"""`show --by device`: each model's best figure of each metric, across tools and files."""

from typing import NamedTuple

import pandas as pd

from benchlab._errors import BenchlabError
from benchlab._normalize.metrics import BUS_BANDWIDTH, METRICS, WORKLOAD_RATE

from .idioms import best_of, by_run, scores
from .methods import METHOD_COLUMNS, examples
from .overview import HEADLINES
from .rows import Rows
from .scan import Needs

# The least time of a workload only names its smallest case.
_METRICS = [name for name, m in METRICS.items() if not (m.is_workload and m.unit == "s")]
LEADING = ("compute.fp32", "memory.read", *HEADLINES, WORKLOAD_RATE, BUS_BANDWIDTH)
_IN_ORDER = list(dict.fromkeys([*LEADING, *_METRICS]))


class ByDevice(NamedTuple):
    """A device without a model goes by its printed name, else its system's or its file's."""

    rows: Rows
    metrics: list[str]  # the `LEADING` first
    names: pd.DataFrame  # by `name`, best first: how many `runs` it has, and of which `tools`
    best: pd.DataFrame  # a figure for each `name` and metric. One that is not `ok` explains a blank


def _without_lesser_figures(figures: pd.DataFrame) -> pd.DataFrame:
    # An integer workload's GOP/s cannot stand in a column of GFLOP/s.
    is_unlike = figures["is_workload"] & (figures["unit"] == "GOP/s")
    own = figures[figures["metric"].isin(_METRICS) & ~is_unlike]
    best = best_of(own, "run", "metric")
    others = own[~own["ok"] | (own["is_peak"] & examples(own))]
    return pd.concat([best, others.drop(best.index, errors="ignore")])


NEEDS = Needs(METHOD_COLUMNS, _without_lesser_figures)


def by_device(rows: Rows) -> ByDevice:
    runs, figures = rows.runs, rows.figures
    if figures.empty:
        raise BenchlabError(
            "--by device needs the metrics that tools share, and these tests have none: "
            "--rank geomean compares their systems"
        )
    name = runs["model"].astype("string").fillna(runs["label"].astype("string")).astype("category")
    best = best_of(figures.assign(name=by_run(figures, name)), "name", "metric")
    valid = best[best["ok"]] if best["ok"].any() else best
    metrics = [metric for metric in _IN_ORDER if metric in set(valid["metric"])]
    measured = runs.loc[figures["run"].unique(), ["tool"]].assign(name=name)
    names = measured.groupby("name", observed=True)["tool"].agg(
        runs="size", tools=lambda tools: ", ".join(sorted(tools.dropna().unique()))
    )
    ranks = best.assign(score=scores(best)).pivot(index="name", columns="metric", values="score")
    order = ranks.reindex(names.index).sort_values(metrics, ascending=False, kind="stable").index
    return ByDevice(rows, metrics, names.loc[order], best[best["metric"].isin(metrics)])
