"""Each card's own changes, of every kind, in one frame."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ..idioms import by_run, group_numbers, with_facts
from ..rounds import Timeline
from ..rows import Rows
from . import outages, schedules
from .causes import NO_CAUSE, causes
from .noise import noise_of
from .series import Series, series_of
from .trends import trends

_WHOLE_SYSTEM = -1  # the `measure` of a silent system
_TYPES = {
    **dict.fromkeys(("kind", "system", "card", "log", "changed"), "object"),
    **dict.fromkeys(("machine", "model", "measure", "round", "run", "figure", "cause"), "float"),
    **dict.fromkeys(("before", "shift", "error", "bar", "times"), "float"),
    **dict.fromkeys(("since", "at", "until"), "datetime64[us, UTC]"),
    **dict.fromkeys(("is_whole", "suspects", "shifts_others"), "object"),
}


class CardChanges(NamedTuple):
    """A change came after `since` and shows in `run`, at `at`. `before` and `shift` are logarithms.

    `spans` has the `first` and `last` time of each card's measure, to count who could change.
    `blips` has the `run` and `card` of whatever was wrong in one round, and right in the next.
    `unsteady` has the `run`, `figure` and `noise` of each series that scatters far beyond its like.
    `gaps` has each `system` that gave no results between the times `since` and `time`.
    """

    changes: pd.DataFrame
    spans: pd.DataFrame
    blips: pd.DataFrame
    unsteady: pd.DataFrame
    gaps: pd.DataFrame


def card_changes(rows: Rows, timeline: Timeline, threshold: float) -> CardChanges:
    runs = timeline.runs.assign(model=timeline.runs["device"].cat.codes)
    series = series_of(rows, timeline)
    points = _measured(rows, series)
    spans = points.groupby("series").agg(
        first=("at", "first"),
        last=("at", "last"),
        **{name: (name, "last") for name in ("run", "figure", "measure")},
    )
    spans = with_facts(spans, runs, "machine", "model", "tool")
    spans["metric"] = rows.figures["metric"].array[spans["figure"].to_numpy()]
    spans["peers"] = group_numbers(spans, "measure", "model")
    spans = spans.join(noise_of(points, spans))

    moved, spikes = _moved(rows, points, spans, threshold)
    moved = moved.join(series.visits["card"], on="visit")
    failing = outages.failing(rows, series)
    affected = series.points[series.points["series"].isin(failing["series"])]
    failing = failing.join(causes(rows, affected))
    failing["measure"] = failing["measure"].mask(failing["is_whole"], _all_measures(failing, runs))
    broken = pd.concat([failing, outages.missing_cards(timeline, series)], ignore_index=True)
    broken, brief = outages.lasting(broken)
    rounds = schedules.scheduled_rounds(timeline)
    silent = schedules.silent(timeline, rounds).assign(measure=_WHOLE_SYSTEM)

    # Typed alike first, or pandas 2 warns about the parts that are empty.
    parts = (part.reindex(columns=list(_TYPES)).astype(_TYPES) for part in (moved, broken, silent))
    changes = pd.concat(parts, ignore_index=True)
    changes["model"] = changes["run"].map(runs["model"])
    changes["system"] = changes["system"].fillna(changes["run"].map(runs["system"].astype(object)))
    spikes = spikes.join(series.visits["card"], on="visit")
    blips = pd.concat([spikes, brief])[["run", "card", "at"]]
    changes = changes.astype(_TYPES)
    unsteady = spans[spans["is_unsteady"] & (spans["noise"] > threshold / 2)]
    unsteady = unsteady[["run", "figure", "noise"]]
    spans = pd.concat([spans, *_wholes(series, runs)])
    return CardChanges(changes, spans, blips, unsteady, schedules.gaps(rounds))


def _measured(rows: Rows, series: Series) -> pd.DataFrame:
    """The points that have a figure, with their `round`, their time `at` and the one before."""
    points = series.points.dropna(subset="level").reset_index(drop=True)
    points["at"] = by_run(points, rows.runs["time"])
    points["since"] = points["at"].shift().where(points["series"].diff().eq(0))
    points["round"] = series.visits["round"].to_numpy()[points["visit"]]
    return points


def _moved(
    rows: Rows, points: pd.DataFrame, spans: pd.DataFrame, threshold: float
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The steps and drifts at their first changed points, and the points that are spikes."""
    caused = causes(rows, points)
    points["cause"] = caused["cause"].reindex(points.index, fill_value=NO_CAUSE)
    points["peers"] = points["series"].map(spans["peers"])
    found, spikes = trends(points, spans, threshold)
    is_drift = found["kind"] == "drift"
    ends = points.loc[found["last"], ["series", "at"]].set_axis(found.index)
    is_over = is_drift & (ends["at"] < ends["series"].map(spans["last"]))
    found = found.join(points.loc[found["first"].unique()].join(caused["changed"]), on="first")
    found = found.join(spans[["machine", "bar"]], on="series").assign(
        until=ends["at"].where(is_over),
        cause=found["cause"].mask(is_drift, NO_CAUSE),
        changed=found["changed"].mask(is_drift),
    )
    return found, points.loc[spikes]


def _all_measures(frame: pd.DataFrame, runs: pd.DataFrame) -> "pd.Series[int]":
    """The `measure` of a card whose tests all fail: a negative number for each tool."""
    return _WHOLE_SYSTEM - 1 - by_run(frame, runs["tool"].cat.codes.astype(np.int32))


def _wholes(series: Series, runs: pd.DataFrame) -> list[pd.DataFrame]:
    """The spans of whole cards, for those that fail, and of whole systems, for the silent."""
    visits = series.visits
    span = {"first": ("time", "min"), "last": ("time", "max"), "run": ("run", "last")}
    cards = visits.groupby("track").agg(**span)
    systems = visits.groupby("machine").agg(**span).assign(measure=_WHOLE_SYSTEM)
    wholes = cards.assign(measure=_all_measures(cards, runs)), systems
    return [whole.join(runs[["machine", "model"]], on="run") for whole in wholes]
