"""Which runs are one night's results of a system, and how many cards each night had."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from benchlab._normalize.metrics import SUSTAINED_METRICS
from benchlab._normalize.tools import tool_named
from benchlab._tables.collectives import scale_name, types_of_failures_filled
from benchlab._tables.empty_logs import EmptyLog, silences
from benchlab._tables.frames import file_name
from benchlab._tables.parts import buffer_size

from .idioms import by_run, group_numbers, grouped, matches, renamed
from .rows import Rows

_MOST_CARDS = 0.75  # of a log's runs


class Timeline(NamedTuple):
    """A machine is a `system`, or a log that names none. A series is what one tool measures there
    again and again, and a round is one such time: usually a night.

    in `runs`     as `Rows.runs`, with `machine`, `series`, `round`, `age`, `is_workload` and
                  is_current      it is of a newest round, and no empty log has come since
                  may_be_shifted  the round has lost a card, so later ones may have moved up
    in `rounds`   by `round`, each series' oldest first: `series`, `machine`, `time`, and
                  age             0 for the newest round of its series, 1 for the one before
                  run             its first run
                  cards           how many it has
                  had             the most that the series has had so far
    """

    runs: pd.DataFrame
    rounds: pd.DataFrame
    silent: list[EmptyLog]  # the logs without results that are their system's newest


def timeline(rows: Rows) -> Timeline:
    runs = rows.runs.join(_workloads(rows))
    runs["is_workload"] = runs["is_workload"].eq(True)
    if len(loads := _loads(rows)):
        runs["workload"] = runs["workload"].astype(object).fillna(loads).astype("category")
    runs["log"] = group_numbers(runs, "source", "source_sha256", "tags")
    runs["machine"] = group_numbers(
        runs.assign(log=runs["log"].where(runs["system"].isna())), "is_new", "system", "log"
    )
    runs["data_type"] = types_of_failures_filled(runs, "machine", "tool", "workload")
    runs["series"] = group_numbers(
        runs, "machine", "hosts", "tool", "workload", "data_type", "scale"
    )
    in_order = runs.assign(time=_times_in_order(runs))
    runs["round"] = _round_numbers(in_order, _parts(rows))
    rounds = _rounds(runs)
    of_runs = rounds.loc[runs["round"]].set_axis(runs.index)
    microseconds = in_order["time"].dt.as_unit("us").array.asi8
    silent = list(silences(rows.empty_logs, runs.assign(time=microseconds)))
    outdated = [run for silence in silent for run in silence.outdated]
    runs = runs.assign(
        age=of_runs["age"],
        is_current=(of_runs["age"] == 0) & ~runs.index.isin(outdated),
        may_be_shifted=(of_runs["cards"] < of_runs["had"]) & ~has_own_numbers(runs, runs["round"]),
    )
    return Timeline(runs, rounds, [silence.log for silence in silent])


def _times_in_order(runs: pd.DataFrame) -> "pd.Series[pd.Timestamp]":
    """The runs' times, less a microsecond for each later version of their log.

    A test that is repeated after a repair overwrites that day's log, and a store keeps both.
    """
    versions = grouped(runs, "machine", "source", "tags", "time")["source_modified"]
    later = versions.rank(method="dense", ascending=False).fillna(1) - 1
    times: pd.Series[pd.Timestamp] = runs["time"] - later.astype("int64").astype("timedelta64[us]")
    return times


def _workloads(rows: Rows) -> pd.DataFrame:
    """What each run of nothing but workloads began with. Each is a series of its own."""
    figures = rows.figures
    timed = figures.loc[figures["is_workload"], ["run", "test", "data_type", "params"]]
    timed = timed.drop_duplicates("run")
    timed = timed[~by_run(timed, rows.has_any(figures["is_peak"]))]
    timed = rows.with_facts(timed, "source").set_index("run")
    # Where a sweep names no function, its file's name stands for one.
    files = renamed(timed["source"].cat.remove_unused_categories(), file_name)
    workload = timed["test"].astype(object).fillna(files.astype(object)).astype("category")
    scale = timed["params"].astype(object).map(scale_name, na_action="ignore")
    return timed[["data_type"]].assign(workload=workload, scale=scale, is_workload=True)


def _loads(rows: Rows) -> "pd.Series[str]":
    """By run, its first sustained load. A load and the peaks do not outdate each other."""
    held = rows.figures.loc[rows.figures["metric"].isin(SUSTAINED_METRICS), ["run", "metric"]]
    return held.drop_duplicates("run").set_index("run")["metric"].astype(str)


def _parts(rows: Rows) -> "pd.Series[int]":
    """By run, a number for each of its tests and sizes, if its tool may run them apart."""
    is_apart = matches(rows.runs["tool"], lambda name: tool_named(name).runs_tests_apart)
    figures = rows.figures
    part = ["test", "data_type", "size"]
    tests = figures.loc[by_run(figures, is_apart), ["run", "test", "data_type", "case_key"]]
    tests["size"] = renamed(tests["case_key"].cat.remove_unused_categories(), buffer_size)
    tests = tests.dropna(subset="test").drop_duplicates(["run", *part])
    return group_numbers(tests, *part).set_axis(tests["run"]).rename("part")


def _with_parts(runs: pd.DataFrame, parts: "pd.Series[int]") -> pd.DataFrame:
    """A row for each part of a run. A run that failed as a whole gets every part of its series."""
    named = runs.join(parts, how="inner")
    of_series = named[["series", "part"]].drop_duplicates()
    wholes = runs.drop(named.index).merge(of_series, how="left", on="series")
    return pd.concat([named, wholes], ignore_index=True)


def _round_numbers(runs: pd.DataFrame, parts: "pd.Series[int]") -> "pd.Series[int]":
    """A round ends where a card is measured again, at the longest pause since its last run.

    So cards that are measured one after another, each with a time of its own, are one round,
    and so are tests that each have an invocation.
    """
    runs = runs[["series", "backend", "card"]].assign(
        time=runs["time"].fillna(pd.Timestamp(0, tz="UTC"))
    )
    runs["visit"] = runs.groupby(["series", "time"]).ngroup()
    work = ["backend", "card", "part"]
    seen = _with_parts(runs, parts).sort_values("visit", kind="stable")
    seen = seen.drop_duplicates(["visit", *work])
    seen["before"] = grouped(seen, "series", *work)["visit"].shift(fill_value=-1)
    visits = seen.groupby("visit").agg({"series": "first", "time": "first", "before": "max"})
    pauses = visits["time"].diff().dt.total_seconds().to_numpy()
    is_start = (visits["series"].diff() != 0).to_numpy(copy=True)
    start = 0
    for visit, before in enumerate(visits["before"].tolist()):
        if is_start[visit]:
            start = visit
        elif before >= start:
            start = before + 1 + int(pauses[before + 1 : visit + 1].argmax())
            is_start[start] = True
    return pd.Series((np.cumsum(is_start) - 1)[runs["visit"]], runs.index, "int32")


def _rounds(runs: pd.DataFrame) -> pd.DataFrame:
    rounds = (
        runs[["round", "series", "machine", "time"]]
        .assign(run=runs.index)
        .groupby("round")
        .agg({"series": "first", "machine": "first", "time": "max", "run": "first"})
    )
    twins = ["round", "log", "backend", "device"]
    cards = runs.loc[runs["card"].notna(), [*twins, "card", "is_workload"]]
    cards["times"] = grouped(cards, *twins, "card")["round"].transform("size")
    # Of invocations that were appended to one log, one may lack a card that most others have.
    is_always = cards["times"] == grouped(cards, *twins)["times"].transform("max")
    share = grouped(cards.assign(is_always=is_always), *twins)["is_always"].transform("mean")
    always = cards[is_always | (share < _MOST_CARDS) | cards["is_workload"]]
    for name, counted in (("cards", always), ("had", cards)):
        counts = counted.drop_duplicates(["round", "card"])["round"].value_counts()
        rounds[name] = counts.reindex(rounds.index, fill_value=0)
    by_series = rounds.groupby("series")
    return rounds.assign(had=by_series["had"].cummax(), age=by_series.cumcount(ascending=False))


def has_own_numbers(runs: pd.DataFrame, rounds: "pd.Series[int]") -> "pd.Series[bool]":
    """Marks the rounds whose cards are tagged, or whose numbers leave a gap for a lost one."""
    numbers = pd.to_numeric(runs["device_index"], errors="coerce").groupby(rounds)
    has_gap = numbers.transform("max") >= numbers.transform("nunique")
    return runs["card_tag"].notna() | has_gap.fillna(False).astype(bool)
