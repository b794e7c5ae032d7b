"""What stopped giving figures: a test or a card."""

import pandas as pd

from benchlab._normalize.tools import tool_named

from ..idioms import grouped, matches
from ..rounds import Timeline
from ..rows import Rows
from .series import Series

_RECURRING = 3  # outages of one card


def failing(rows: Rows, series: Series) -> pd.DataFrame:
    """Each stretch of rounds in which a card's test gave no figure, unless it never gave one.

    Where all of a card's tests began to fail, they are one row that `is_whole`.
    """
    visits, points = series.visits, series.points
    blank = points[points["level"].isna()]
    follows_figure = points["series"].diff().eq(0) & points["level"].shift().notna()
    is_start = blank["series"].diff().ne(0) | blank["visit"].diff().ne(1)
    lengths = is_start.cumsum().value_counts().sort_index().to_numpy()
    stretches: pd.DataFrame = blank[is_start].assign(rounds=lengths)
    of_track = visits.groupby("track")["time"]
    stretches = stretches.assign(
        since=stretches["visit"].map(of_track.shift()),
        until=(stretches["visit"] + stretches["rounds"] - 1).map(of_track.shift(-1)),
    )
    # A test that fails as a whole has none of its cases' keys, and so no figure before it.
    has_failed = stretches["figure"].map(rows.figures["status"]) == "failed"
    is_new = has_failed & stretches["since"].notna()
    stretches = stretches[follows_figure[stretches.index] | is_new]

    tests = stretches["visit"].map(points["visit"].value_counts())
    working = stretches["visit"].isin(points.loc[points["level"].notna(), "visit"])
    ends = grouped(stretches, "visit")["rounds"].transform("nunique")
    is_whole = ~working & (tests > 1) & (ends == 1)
    before = points["level"].shift().where(follows_figure)[stretches.index].mask(is_whole)
    stretches = stretches.assign(kind="failing", is_whole=is_whole, before=before)
    stretches = stretches[~(is_whole & stretches["visit"].duplicated())]
    when = visits[["card", "round", "machine", "time"]].rename(columns={"time": "at"})
    found: pd.DataFrame = stretches.join(when, on="visit")
    return found


def missing_cards(timeline: Timeline, series: Series) -> pd.DataFrame:
    """Each stretch of a system's rounds that lack a card which it had. `run` is its last run."""
    rounds, visits = timeline.rounds, series.visits
    visits = visits[visits["card"].notna() & ~matches(visits["tool"], _is_suite)]
    past_newest = visits["round"] + visits["round"].map(rounds["age"]) + 1
    back = visits.groupby("track")["round"].shift(-1)
    absent = back.fillna(past_newest) - visits["round"] - 1
    last = visits.assign(rounds=absent, until=back.map(rounds["time"]))[absent > 0]
    first = last["round"] + 1
    missing = last.assign(
        kind="missing_card", round=first, since=last["time"], at=first.map(rounds["time"])
    )
    missing["suspects"] = missing["round"].map(series.suspects.get)
    missing["shifts_others"] = first.map(rounds["run"]).map(timeline.runs["may_be_shifted"])
    # Each of a tool's workloads has rounds of its own, and all of them miss the card.
    missing = missing.sort_values("at", kind="stable").assign(day=missing["at"].dt.date)
    return missing.drop_duplicates(["machine", "card", "day"])


def lasting(outages: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The outages that are events, and those of one round, which are none.

    What keeps coming and going is one event, at its first outage, with the number of `times`.
    """
    outages = outages.sort_values("at", kind="stable")
    alike = grouped(outages, "kind", "machine", "card", "measure")
    times = alike["at"].transform("size")
    recurs = times >= _RECURRING
    is_blip = (outages["rounds"] == 1) & outages["until"].notna() & ~recurs
    last_end = alike["until"].transform("max").where(alike["until"].transform("count") == times)
    outages = outages.assign(
        times=times.where(recurs), until=outages["until"].mask(recurs, last_end)
    )
    return outages[~is_blip & ~(recurs & (alike.cumcount() > 0))], outages[is_blip]


def _is_suite(name: str) -> bool:
    return tool_named(name).is_suite
