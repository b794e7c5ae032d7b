"""When each system usually runs, and which have fallen silent."""

import pandas as pd

from ..idioms import by_run
from ..rounds import Timeline

_FEWEST_PAUSES = 3  # of a typical system, for a tool to have a schedule
_LEAST_WAIT = 1.5  # of a system's usual pauses: one missed night is no event
_BEYOND_LONGEST = 1.25
_LEAST_GAP = 2.5  # usual pauses: two missed nights


def scheduled_rounds(timeline: Timeline) -> pd.DataFrame:
    """The rounds, each with its `round`, `system` and `tool`, and these lengths of time:

    pause      since the round before
    usual      the median pause of its series, or else of its tool's
    patience   a little over the longest pause of nine systems in ten; null without a schedule
    """
    rounds = timeline.rounds.reset_index()
    rounds["system"] = by_run(rounds, timeline.runs["system"]).astype(object)
    rounds["tool"] = by_run(rounds, timeline.runs["tool"]).cat.codes
    rounds["pause"] = rounds.groupby("series")["time"].diff()
    series = rounds.groupby("series").agg(
        tool=("tool", "first"),
        usual=("pause", "median"),
        longest=("pause", "max"),
        pauses=("pause", "count"),
    )
    usual = series["usual"].fillna(series.groupby("tool")["usual"].transform("median"))
    by_tool = series.assign(longest=series["longest"] / usual).groupby("tool")
    longest = by_tool["longest"].transform("quantile", 0.9, interpolation="lower")
    has_schedule = by_tool["pauses"].transform("median") >= _FEWEST_PAUSES
    patience = usual * (_BEYOND_LONGEST * longest).clip(lower=_LEAST_WAIT).where(has_schedule)
    return rounds.join(pd.DataFrame({"usual": usual, "patience": patience}), on="series")


def silent(timeline: Timeline, rounds: pd.DataFrame) -> pd.DataFrame:
    """The last round of each system whose logs have stopped, or hold no results.

    `at` is when the next log was due, or the time of the first empty `log` if that was not late.
    """
    rounds = rounds.assign(at=rounds["time"] + rounds["usual"].dt.round("min"))
    empty = _first_empty_logs(timeline, _newest(rounds))
    is_late = empty["logged"] - empty["time"] > empty["patience"]
    empty["at"] = empty["at"].where(is_late, empty["logged"])

    last = rounds[rounds["age"] == 0]
    wait = last.groupby("tool")["time"].transform("max") - last["time"]
    is_overdue = (wait > last["patience"]).groupby([last["machine"], last["tool"]]).transform("all")
    overdue = _newest(last[is_overdue & ~last["system"].isin(empty["system"])])
    found = pd.concat([empty, overdue], ignore_index=True)
    return found.assign(kind="silent", since=found["time"])


def gaps(rounds: pd.DataFrame) -> pd.DataFrame:
    """The rounds that ended a system's silence: its `system`, its `time` and the one `since`."""
    is_long = (rounds["pause"] > rounds["patience"]) & (
        rounds["pause"] > _LEAST_GAP * rounds["usual"]
    )
    ends = rounds.assign(since=rounds["time"] - rounds["pause"])[is_long]
    return ends.loc[~ends.assign(day=ends["time"].dt.date).duplicated(["system", "day"])]


def _newest(rounds: pd.DataFrame) -> pd.DataFrame:
    return rounds.sort_values("time", kind="stable").drop_duplicates("machine", keep="last")


def _first_empty_logs(timeline: Timeline, newest: pd.DataFrame) -> pd.DataFrame:
    """Each system's first `log` without results, when it was `logged`, and its last round."""
    logs = pd.DataFrame(
        [(log.source, log.system, log.card_tag, log.time) for log in timeline.silent],
        columns=["log", "system", "card_tag", "logged"],
    )
    logs["logged"] = pd.to_datetime(logs["logged"], unit="us", utc=True)
    logs = logs.merge(newest, "left", on="system")
    # One card's empty log among others with results is a missing card.
    is_of_one_card = logs["card_tag"].notna() & (logs["logged"] <= logs["time"])
    return logs[~is_of_one_card].sort_values("logged", kind="stable").drop_duplicates("system")
