"""What changed and when: one row for each event."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from benchlab._errors import BenchlabError

from ..checks.stragglers import last_digit
from ..comparison import THRESHOLD, check_threshold
from ..rounds import Timeline, timeline
from ..rows import Rows
from ..scan import Needs
from .changes import card_changes
from .folding import shared_events
from .series import needed_figures
from .trends import SHARED_BAR

NEEDS = Needs(("reported_value", "test_version", "context", "note"), needed_figures)

_LABEL_THEM = "label the logs, as with --tag-path '{system}/{measured_at}/*.log'"
_ZERO = 1e-20  # a level below it stands for a figure of zero


class History(NamedTuple):
    """`events` are in the order of time. `members` has each card's part in them, by `event`.

    An event has the cells of its first member, as `CardChanges` describes them, but
    `before`, `after` and `change`   as figures, and the medians of its members
    `system` and `card`              null where it has several
    `cards` and `systems`            how many it has
    `until`                          when it was over, or had reached its last card
    """

    rows: Rows  # those with a system and a date
    timeline: Timeline
    threshold: float
    events: pd.DataFrame
    members: pd.DataFrame
    blips: pd.DataFrame
    unsteady: pd.DataFrame
    gaps: pd.DataFrame
    unlabelled: int  # the runs that were left out


def history(rows: Rows, threshold: float = THRESHOLD, times: Timeline | None = None) -> History:
    """Any `Rows` will do. Of the columns in `NEEDS`, only `reported_value` must be there.

    `times` is their timeline, if the caller has it.
    """
    check_threshold(threshold)
    labelled = _labelled(rows)
    if times is None or labelled is not rows:
        times = timeline(labelled)
    if not (times.rounds["age"].any() or times.silent):
        raise BenchlabError(
            "no system ran one benchmark at two times, so there is no history: "
            "give more logs, or name one machine's results alike with --tag system=NAME"
        )
    changes, spans, blips, unsteady, gaps = card_changes(labelled, times, threshold / 100)
    members = changes.assign(event=shared_events(changes, spans, threshold / 100))
    events = _events(members.sort_values(["at", "system", "card"]), times)
    events = events[_counts(events, labelled, threshold / 100)]
    members = members[members["event"].isin(events.index)]
    unlabelled = len(rows.runs) - len(labelled.runs)
    return History(labelled, times, threshold, events, members, blips, unsteady, gaps, unlabelled)


def _labelled(rows: Rows) -> Rows:
    """The runs that have a system and a date. A file's own time is not trusted: copies lose it."""
    has = {"system": rows.runs["system"].notna(), "date": rows.runs["measured_at"].notna()}
    is_labelled = has["system"] & has["date"]
    if not is_labelled.any():
        lacking = " or a ".join(name for name in has if not has[name].any())
        raise BenchlabError(f"no run has a {lacking or 'system and a date'}: {_LABEL_THEM}")
    return rows if is_labelled.all() else rows.only_runs(is_labelled)


def _events(members: pd.DataFrame, times: Timeline) -> pd.DataFrame:
    by_event = members.groupby("event")
    events = members.drop_duplicates("event").set_index("event")
    size, systems = by_event.size(), by_event["system"].nunique()
    cards = members["round"].map(times.rounds["cards"]).where(members["kind"] == "silent")
    cards = cards.fillna(members["card"].notna().astype(float)).groupby(members["event"]).sum()

    # A roll-out is staged if some card was measured unchanged after the first had changed.
    is_staged = (by_event["since"].max() >= by_event["at"].min()) & (size > 1)
    until = by_event["until"].max().where(by_event["until"].count() == size)
    until = until.mask(is_staged & (events["kind"] == "step").sort_index(), by_event["at"].max())
    by_cause = members.dropna(subset="changed").groupby(["event", "cause"])["changed"]
    causes = by_cause.agg(changed="first", count="size").reset_index("cause")
    common = causes.loc[causes["count"] > size[causes.index].to_numpy() / 2, "changed"]

    level, shift = (
        by_event["before"].quantile(0.5, interpolation="lower"),
        by_event["shift"].median(),
    )
    before, after = (
        np.exp(each).where(np.exp(each) > _ZERO, 0 * each) for each in (level, level + shift)
    )
    events = events.assign(
        at=events["at"].mask(events["kind"] == "drift", by_event["at"].quantile(0.5, "lower")),
        system=events["system"].where(systems == 1),
        card=events["card"].where((size == 1) & events["suspects"].isna()),
        before=before.abs(),
        after=after.abs(),
        change=np.expm1(shift).where(before > 0),
        shift=shift,
        error=by_event["error"].median() / np.sqrt(size),
        cards=cards.where(cards > 0).astype("Int64"),
        systems=systems,
        models=by_event["model"].nunique(),
        until=until,
        changed=common,
    )
    return events.sort_values("at", kind="stable")


def _counts(events: pd.DataFrame, rows: Rows, threshold: float) -> "pd.Series[bool]":
    """False for a step or drift that is small, or that noise or rounding can explain."""
    moved = events[events["shift"].notna()]
    figures = rows.figures.loc[moved["figure"], ["value", "reported_value"]].set_axis(moved.index)
    digit = figures["value"] * [last_digit(text) for text in figures["reported_value"]]
    counts: pd.Series[bool] = (
        (np.expm1(moved["shift"]).abs().round(12) > threshold)
        & (moved["shift"].abs() > SHARED_BAR * moved["error"])
        & ((moved["after"] - moved["before"]).abs() > digit * 1.001)
    )
    return counts.reindex(events.index, fill_value=True)
