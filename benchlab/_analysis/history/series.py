"""From figures to series: what each card gave for each thing measured, round after round."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from benchlab._normalize.metrics import METRICS
from benchlab._normalize.tools import tool_named

from ..cases import fastest_candidates, is_deciding
from ..idioms import by_run, group_numbers, grouped, is_best_of_run, matches
from ..rounds import Timeline
from ..rows import Rows
from .identity import identities

# A driver may skip a mapping altogether, so these figures say nothing of any hardware.
_MAPPINGS = [m.name for m in METRICS.values() if m.measures_host and m.family == "transfer"]
_LEAST_VALUE = 1e-30  # stands in for zero, which has no logarithm


class Series(NamedTuple):
    """A measure is a tool's metric, or one case of a workload or suite. A visit is one card in
    one round. A series has a point for each visit in which its card tried its measure.

    in `visits`   each card's oldest first: `machine`, `tool`, `card`, `round`, `run`, `time`, and
                  track     the card's number, which it keeps when its position shifts
    in `points`   each series' oldest first: `series`, `measure`, `visit`, `figure`, `run`, and
                  level     the value's logarithm, or null if the test gave none
    """

    visits: pd.DataFrame
    points: pd.DataFrame
    suspects: dict[int, list[int]]  # as in `Identities`


def needed_figures(figures: pd.DataFrame) -> pd.DataFrame:
    """The deciding figures, and all of a tool that may run tests apart: those tell its rounds."""
    return figures[_is_point(figures) | _runs_tests_apart(figures)]


def _is_point(figures: pd.DataFrame) -> "pd.Series[bool]":
    """Marks each run's best figure of each peak, and all of its other figures."""
    is_kept, is_peak = ~figures["metric"].isin(_MAPPINGS), figures["is_peak"]
    return is_kept & (~is_peak | is_best_of_run(figures, is_peak, "metric", "params"))


def _runs_tests_apart(figures: pd.DataFrame) -> "pd.Series[bool]":
    return matches(figures["tool"], lambda name: tool_named(name).runs_tests_apart)


def series_of(rows: Rows, timeline: Timeline) -> Series:
    runs = timeline.runs
    points = _points(rows)
    cards, suspects = identities(timeline, points)
    # A suite's test of the processor is no card's, though its run has one.
    is_of_host = ~points.pop("on_device") & by_run(points, runs["device"].notna())
    points["card"] = by_run(points, cards).mask(is_of_host)
    points["round"] = by_run(points, runs["round"])
    points["visit"] = group_numbers(points, "round", "card")

    visits = points.drop_duplicates("visit")[["visit", "round", "card", "run"]]
    for name in ("machine", "tool", "series", "time"):
        visits[name] = by_run(visits, runs[name])
    visits["track"] = group_numbers(visits, "series", "card")
    visits = visits.sort_values(["track", "round"], ignore_index=True)
    in_order = visits.pop("visit").argsort().astype("int32").to_numpy()
    points = points.drop(columns=["card", "round"]).assign(visit=in_order[points["visit"]])

    points["track"] = visits["track"].to_numpy()[points["visit"]]
    points["series"] = group_numbers(points, "track", "measure")
    points = points.drop(columns="track").sort_values(["series", "visit"], ignore_index=True)
    return Series(visits.drop(columns="series"), _without_repeats(points), suspects)


def _points(rows: Rows) -> pd.DataFrame:
    figures = rows.figures
    if _runs_tests_apart(figures).any():
        figures = figures[_is_point(figures)]
    if not figures["is_peak"].all():
        figures = fastest_candidates(figures[is_deciding(figures)])
    names = figures[["tool", "metric", "params"]].assign(
        backend=by_run(figures, rows.runs["backend"]),
        case=figures["case"].mask(figures["is_peak"]),
        params=figures["params"].where(figures["is_peak"]),
    )
    values = figures["value"].where(figures["ok"])
    return figures[["run", "on_device"]].assign(
        figure=figures.index.astype("int32"),
        measure=group_numbers(names, *names.columns),
        level=np.log(values.clip(lower=_LEAST_VALUE)),
    )


def _without_repeats(points: pd.DataFrame) -> pd.DataFrame:
    """One point for each series and visit, at the median of its repeats."""
    is_repeat = points["series"].diff().eq(0) & points["visit"].diff().eq(0)
    if not is_repeat.any():
        return points
    level = grouped(points, "series", "visit")["level"].transform("median")
    return points.assign(level=level)[~is_repeat].reset_index(drop=True)
