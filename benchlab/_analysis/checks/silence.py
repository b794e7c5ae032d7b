"""`no_results` and `stale`: systems of which nothing recent is known."""

from collections.abc import Iterator

import pandas as pd

from ..idioms import records
from .evidence import Age, Finding
from .fleet import Fleet, by_host
from .rules import NO_RESULTS, STALE


def no_results(fleet: Fleet) -> Iterator[Finding]:
    """A finding for each empty log since a system's last results.

    A log that names no system is a machine of its own, unless it is one of a sweep's many.
    """
    runs = fleet.runs
    of_sweeps = set(runs.loc[runs["is_workload"], "format"].unique())
    unnamed = [
        log
        for log in fleet.rows.empty_logs
        if not log.system and log.is_surely_chosen and of_sweeps.isdisjoint(log.formats)
    ]
    for log in (*fleet.timeline.silent, *unnamed):
        time = None if log.time is None else pd.Timestamp(log.time, unit="us", tz="UTC")
        yield Finding(
            NO_RESULTS.name, None, is_of_card=False, system=log.system, source=log.source, time=time
        )


def stale_systems(fleet: Fleet) -> Iterator[Finding]:
    """A system is stale if all of its results are, or those of a tool that most systems still run.

    So a tool that was tried once fails nothing.
    """
    runs = fleet.runs[fleet.runs["age"] == 0]
    runs = by_host(runs.sort_values("time", na_position="first", kind="stable"))
    newest = runs.drop_duplicates(["owner", "tool"], keep="last")
    is_all_stale = newest.groupby("owner", sort=False)["is_stale"].transform("all")
    still_run = (~newest["is_stale"]).groupby(newest["tool"], observed=True).transform("sum")
    is_kept_up = 2 * still_run > newest["owner"].nunique()
    stale = newest[newest["is_stale"] & (is_all_stale | is_kept_up)]
    for run in records(stale.drop_duplicates("owner", keep="last")):
        age = Age(run["time"], has_results=True)
        yield Finding(STALE.name, age, run["run"], is_of_card=False, system=run["host"])
    heard_of = {*runs["host"], *runs["system"], *(log.system for log in fleet.timeline.silent)}
    for system in fleet.requirements.systems:
        if system not in heard_of:
            yield Finding(STALE.name, Age(None, has_results=False), is_of_card=False, system=system)
