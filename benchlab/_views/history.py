"""How `history` reads: the events in the order of time."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from benchlab._analysis.history.events import History
from benchlab._analysis.idioms import group_numbers, records
from benchlab._wording import counted, joined, listed

from .answer import Answer
from .blocks import Block, Heading, Line, Notes, Table, more, quantity
from .names import SHIFTED, Places, card_name, metric_title, moment, sized_title

_COLUMNS = [
    *("kind", "system", "card", "metric", "at", "before", "after", "change", "cards", "cause"),
    *("unit", "worse", "until", "note", "device", "tool", "test", "case_key", "source", "line"),
]
_OF_A_FIGURE = [
    *("metric", "unit", "test", "variant", "case_key", "data_type", "params", "line", "sign"),
    *("is_peak", "is_workload"),
]
_OF_A_RUN = ["device", "tool", "source", "address", "position", "may_be_shifted", "age"]
_MOST_CASES = 3  # of one test that changed at once

Event = dict[str, Any]


def history_answer(history: History, top: int = 0) -> Answer:
    """The view lists the newest `top` events."""
    notes = list(_notes(history))
    return Answer(
        lambda: _view(history, top, notes), lambda: events_table(history)[_COLUMNS], notes
    )


def events_table(history: History) -> pd.DataFrame:
    """The events, with the names of what changed, and their `cause` and `note` in words."""
    rows, events = history.rows, history.events
    runs = history.timeline.runs.rename(columns={"card": "position"})
    figures = rows.figures[rows.figures.columns.intersection([*_OF_A_FIGURE, "note"])]
    figures = figures.reindex(events["figure"]).set_axis(events.index)
    events = events.join(figures.rename(columns={"note": "remark"}))
    events = events.join(runs[_OF_A_RUN].reindex(events["run"]).set_axis(events.index))
    is_whole, is_peak = events["is_whole"].eq(True), events["is_peak"].eq(True)
    has_log = events["log"].notna()
    events = events.assign(
        metric=events["metric"].mask(is_whole),
        unit=events["unit"].mask(is_whole),
        test=events["test"].mask(is_whole & events["is_workload"].ne(True)),
        case_key=events["case_key"].mask(is_whole | (is_peak & events["params"].isna())),
        device=events["device"].mask(events["models"] > 1),
        source=events["source"].astype(object).mask(has_log, events["log"]),
        worse=(events["shift"] * events["sign"] < 0).astype("boolean").mask(events["sign"].isna()),
    )
    events["worse"] = events["worse"].mask(events["shift"].isna(), True)
    shared = history.members[history.members["event"].duplicated(keep=False)]
    systems = shared.groupby("event")["system"].unique()
    described = records(events.assign(names=systems))
    return events.assign(
        cause=pd.array([_cause(event) or None for event in described], "string"),
        note=pd.array([joined(*_remarks(event), by="; ") or None for event in described], "string"),
    )


def _cause(event: Event) -> str:
    if event["log"]:
        return "its logs hold no results"
    return joined(*(f"{fact} {old} → {new}" for fact, old, new in event["changed"] or ()))


def _remarks(event: Event) -> Iterator[str | None]:
    kind, until = event["kind"], moment(event["until"])
    if event["system"] is None:
        yield f"on {counted(event['systems'], 'system')}: {listed(sorted(event['names']), 3)}"
    if kind == "silent" and event["since"]:
        yield f"the last results are of {moment(event['since'])}"
    if kind == "failing":
        yield event.get("remark")
    if kind == "step" and event["age"] == 0:
        yield "in the newest run only"
    if event["times"]:
        yield f"on and off, {event['times']:.0f} times"
    if until:
        words = {"step": "reached the last card on", "drift": "levelled off on"}
        yield f"{words.get(kind, 'back on')} {until}"
    if kind == "missing_card":
        yield from _which_card(event)
    elif event["card"] != event["position"] and event["card"] is not None:
        yield f"this log has it as card {event['position']}: {SHIFTED}"
    elif event["may_be_shifted"] and event["card"] is not None:
        yield SHIFTED


def _which_card(event: Event) -> Iterator[str]:
    if event["shifts_others"]:
        if event["suspects"]:
            yield f"the figures point to card {' or '.join(map(str, event['suspects']))}"
        elif event["address"] is None:
            yield "told by the figures of the cards that remain"
        yield "the numbers of the cards after it may have shifted"


def _notes(history: History) -> Iterator[str]:
    rows, place = history.rows, Places.of(history.rows)
    blips = history.blips.sort_values("at", ascending=False, kind="stable")
    blips = rows.with_facts(blips, "system", "source", "address")
    blips = blips.drop_duplicates(["system", "card", "at"])
    if len(blips):
        names = (f"{card_name(blip, place)} on {moment(blip['at'])}" for blip in records(blips))
        yield f"No event, since the next run was as before: {listed(names, 3)}."
    if len(gaps := history.gaps.sort_values("time", ascending=False, kind="stable")):
        names = (
            f"{gap['system']} between {moment(gap['since'])} and {moment(gap['time'])}"
            for gap in records(gaps)
        )
        yield f"No results for a time, but back since: {listed(names, 3)}."
    unsteady = history.unsteady.sort_values("noise", ascending=False, kind="stable")
    unsteady = unsteady.drop_duplicates("run")
    unsteady = rows.with_facts(unsteady, "system", "card", "source", "address")
    if len(unsteady):
        names = (
            f"{card_name(card, place)} ({metric_title(card['metric'])}, by {card['noise']:.0%})"
            for card in records(unsteady.join(rows.figures["metric"], on="figure"))
        )
        yield f"Far less steady than their like, which can hide a change: {listed(names, 3)}."
    if history.unlabelled:
        yield (
            f"Left out {counted(history.unlabelled, 'run')} without a system or a date. "
            "--tag-path gives both."
        )


def _view(history: History, top: int, notes: list[str]) -> Iterator[Block]:
    runs, events = history.timeline.runs, events_table(history)
    count = counted(len(events), "event") if len(events) else "No events"
    yield Heading(
        f"{count} on {counted(runs['system'].nunique(), 'system')}, from "
        f"{moment(runs['time'].min())} to {moment(runs['time'].max())} "
        f"(threshold {history.threshold:g}%)"
    )
    # Of a sweep's many cases that changed at once, the largest changes stand for the rest.
    events["alike"] = group_numbers(events, "kind", "system", "card", "at", "metric", "test")
    by_size = events.sort_values("shift", key=abs, ascending=False, kind="stable")
    largest = by_size.groupby("alike").head(_MOST_CASES).sort_values("alike", kind="stable")
    shown = largest.tail(top)
    is_last = ~shown["alike"].duplicated(keep="last")
    unshown = (shown["alike"].map(events["alike"].value_counts()) - _MOST_CASES).where(is_last, 0)
    if len(shown):
        place = Places.of(history.rows)
        lines = [_line(event, place) for event in records(shown.assign(unshown=unshown))]
        yield Table(["Since", "Where", "Event", "Change"], "<<<>", lines)
    left_out = len(events) - len(shown) - int(unshown.clip(lower=0).sum())
    yield from more(left_out, "event", "--top N prints earlier ones, and ")
    yield Notes(notes)


def _line(event: Event, place: Places) -> Line:
    change = "" if event["change"] is None else f"{event['change']:+.1%}"
    cells = [moment(event["at"]) or "", _where(event, place), _what(event), change]
    is_moved = event["shift"] is not None
    detail = joined(
        is_moved
        and " → ".join(_figure(event[side], event["unit"]) for side in ("before", "after")),
        event["cause"],
        event["note"],
        event["unshown"] > 0 and f"and {counted(event['unshown'], 'more case')} of this test",
        by="; ",
    )
    return Line(cells, detail, {True: "red", False: "green", None: None}[event["worse"]])


def _figure(value: float, unit: str | None) -> str:
    """A mean has endless decimals, of which a small figure would show many."""
    return quantity(float(f"{value:.4g}") if value < 1000 else value, unit)


def _where(event: Event, place: Places) -> str:
    if event["system"] is None:
        return counted(event["cards"], "card") if event["cards"] else "most systems"
    is_absent = event["kind"] in ("missing_card", "silent")
    if event["card"] is None and event["cards"] and not is_absent:
        return f"{event['system']}, {counted(event['cards'], 'card')}"
    return card_name(event, place)


def _what(event: Event) -> str:
    kind = event["kind"]
    if kind == "silent":
        return "silent"
    if kind == "missing_card":
        return "missing card" if event["cards"] == 1 else f"{event['cards']} missing cards"
    if event["is_whole"]:
        return f"failing: {event['test'] or 'every test'}"
    is_metric = event["case_key"] is None
    return f"{kind}: {metric_title(event['metric']) if is_metric else sized_title(event)}"
