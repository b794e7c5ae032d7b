"""What `check` judges: the rows, their place in time, and the owner's requirements."""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

import pandas as pd
import pyarrow as pa

from benchlab._errors import Diagnostic
from benchlab._normalize.devices import Devices
from benchlab._reading.stream import RowStream
from benchlab._tables.latest import COLUMNS as DATING
from benchlab._tables.latest import dated_runs, newest_runs
from benchlab._tables.selection import Selection

from ..current import current
from ..idioms import by_run, group_numbers, grouped
from ..rounds import Timeline, timeline
from ..rows import Rows
from ..scan import Needs, scanned, whole_tables
from .requirements import Requirements

NEEDS = Needs(("findings", "note", "reported_value", "reported_unit", "test_version"))
A_NIGHT = timedelta(hours=18)
FUTURE = timedelta(days=-1)  # no time zone explains a date this far ahead


class Fleet(NamedTuple):
    """`runs` are the timeline's, with

    night      0 for the fleet's newest night, 1 for the one before
    is_stale   it is older than `max_age`, undated, or dated in the future
    is_listed  findings on it are reported. `--latest` keeps the others only to judge by

    An older run is current while one of its figures is. The others are `is_renewed` in
    `rows.figures`.
    For requirement N, `rows.figures` has the marks `card N` and `figure N`.
    """

    rows: Rows
    timeline: Timeline
    requirements: Requirements
    latest: bool = False

    @property
    def runs(self) -> pd.DataFrame:
        return self.timeline.runs

    @property
    def current(self) -> pd.DataFrame:
        return self.runs[self.runs["is_current"]]

    def is_current(self, figures: pd.DataFrame) -> "pd.Series[bool]":
        """Marks those of these figures that count today."""
        is_renewed: pd.Series[bool] = self.rows.figures["is_renewed"].loc[figures.index]
        return by_run(figures, self.runs["is_current"]) & ~is_renewed


def fleet_of(rows: Rows, requirements: Requirements | None = None) -> Fleet:
    requirements = requirements or Requirements()
    requirements.refuse_unknown_metrics(rows.figures["metric"].cat.categories)
    times = timeline(rows)
    times.runs["is_current"] &= ~_is_left_behind(rows, times.runs)
    times.runs["is_current"], renewed = current(rows, times.runs)
    rows = rows._replace(figures=rows.figures.assign(is_renewed=renewed))
    times.runs["night"] = _nights(times)
    times.runs["is_stale"], times.runs["is_listed"] = False, True
    if requirements.max_age is not None:
        newest = times.runs.groupby("round")["time"].transform("max")
        times.runs["is_stale"] = ~(datetime.now(UTC) - newest).between(FUTURE, requirements.max_age)
    return Fleet(rows, times, requirements)


def _nights(times: Timeline) -> "pd.Series[int]":
    """For each run, the age that most systems' rounds of its time have.

    Its own age would not do: the newest results of a node that fell silent a week ago belong
    beside the others' of a week ago, before the upgrade that made them all faster.
    """
    work = group_numbers(times.runs, "tool", "workload", "data_type", "scale").rename("work")
    rounds = times.rounds.join(work, on="run").dropna(subset="time")
    rounds = rounds.sort_values("time", kind="stable")
    nights = rounds.groupby(["work", "age"]).agg(time=("time", "median"), systems=("time", "size"))
    nights = nights[2 * nights["systems"] > nights.groupby("work")["systems"].transform("max")]
    nights = nights.reset_index(names=["work", "night"]).astype({"time": rounds["time"].dtype})
    nights = nights.sort_values("time", kind="stable")
    nearest = pd.merge_asof(rounds, nights, on="time", by="work", direction="nearest")
    # What is older than most systems' first night keeps its own age.
    is_known = nearest["age"] <= nearest["work"].map(nights.groupby("work")["night"].max())
    night = nearest["night"].where(is_known).set_axis(rounds.index)
    return times.runs["round"].map(night).fillna(times.runs["age"]).astype("int32")


def _is_left_behind(rows: Rows, runs: pd.DataFrame) -> "pd.Series[bool]":
    """Marks workloads that no later round of their own will outdate, but a later night has.

    Those are runs on nodes that have since been paired otherwise, and runs that failed before
    they could say what they measure.
    """
    own = runs[runs["is_current"] & runs["is_workload"]]
    own = own.assign(nodes=own["hosts"].astype("string").str.count(",") + 1)
    own = own.join(hosts_of(own).rename("host"), how="inner")
    is_blank = ~rows.has_any(rows.figures["ok"]).loc[own.index].to_numpy()
    of_tool = grouped(own, "host", "tool")["time"].transform("max")
    of_work = grouped(own, "host", "tool", "workload", "nodes")["time"].transform("max")
    newest = of_tool.where(is_blank, of_work.where(own["nodes"].fillna(1) > 1))
    is_behind: pd.Series[bool] = (newest - own["time"] > A_NIGHT).groupby(level=0).all()
    return is_behind.reindex(runs.index, fill_value=False)


def scan_fleet(
    stream: RowStream,
    where: str | Iterable[str],
    latest: bool,
    requirements: Requirements,
    devices: Devices,
    needs: Needs = NEEDS,
) -> Fleet:
    """With `latest`, a system's older runs stay to show what it once had and did. Those without
    a system are nobody's past, and their figures go.
    """
    marks = {
        f"{kind} {number}": requirement.filter(of_cards=kind == "card", devices=devices)
        for number, requirement in enumerate(requirements.figures)
        for kind in ("card", "figure")
    }
    needs, selection, dated = needs._replace(marks=marks), Selection(where, devices=devices), []

    def tables() -> Iterator[pa.Table]:
        for table in whole_tables(stream, selection, list(dict.fromkeys(needs.columns + DATING))):
            if latest:
                dated.append(dated_runs(table))
            yield table

    fleet = fleet_of(scanned(tables(), stream, selection, needs), requirements)
    if not latest:
        return fleet
    newest = newest_runs(dated, fleet.rows.empty_logs)
    for warning in filter(None, (newest.doubt, *newest.silent)):
        stream.tally.report(Diagnostic("warning", "--latest", None, warning))
    fleet, runs, figures = fleet._replace(latest=True), fleet.runs, fleet.rows.figures
    runs["is_listed"] = runs["run_id"].isin(newest.run_ids)
    runs["is_current"] &= runs["is_listed"]
    is_kept = runs["is_listed"] | runs["system"].notna()
    if is_kept.all():
        return fleet
    return fleet._replace(rows=fleet.rows.only(figures[by_run(figures, is_kept)]))


def hosts_of(runs: pd.DataFrame) -> "pd.Series[str]":
    """Each system that took part in a run, under the run's index. Most runs have one."""
    hosts = runs["hosts"].astype("string")
    # A label that the user gave is the name by which the system is known.
    is_labelled = runs["system"].notna() & ~hosts.str.contains(",", na=False)
    names = hosts.str.split(",").astype(object).mask(is_labelled, runs["system"].astype(object))
    return names.explode().dropna()


def by_host(runs: pd.DataFrame) -> pd.DataFrame:
    """A row for each `run` and `host`. `owner` numbers the host, or else the run's machine."""
    runs = runs.join(hosts_of(runs).rename("host")).reset_index(names="run")
    nameless = runs["machine"].where(runs["host"].isna())
    return runs.assign(owner=group_numbers(runs.assign(machine=nameless), "host", "machine"))
