"""What a fleet's page opens with: the verdict for each card, and what changed when."""

from textwrap import shorten
from typing import Any, NamedTuple

import pandas as pd

from benchlab._analysis.checks.findings import Findings
from benchlab._analysis.checks.fleet import Fleet
from benchlab._analysis.checks.requirements import Requirements
from benchlab._analysis.checks.verdicts import verdicts
from benchlab._analysis.idioms import records
from benchlab._errors import BenchlabError
from benchlab._views.blocks import Block, Paragraph, Table
from benchlab._views.names import Places, moment
from benchlab._views.verdicts import systems_behind, verdicts_answer
from benchlab._wording import joined

_MOST_EVENTS = 300
_MOST_CARDS = 5000  # of the map
_LONGEST_TIP = 200


class Square(NamedTuple):
    state: str  # pass, doubt or fail
    tip: str


class System(NamedTuple):
    name: str
    whole: Square | None  # a verdict that is no single card's
    cards: list[Square]


class FleetVerdicts(NamedTuple):
    """`blocks` are what `check --by card` prints. The map of `systems` may leave some out."""

    blocks: list[Block]
    systems: list[System]
    unmapped: int


def _has_past(fleet: Fleet) -> "pd.Series[bool]":
    """Marks the runs of a system that ran their benchmark on several dates."""
    runs = fleet.runs
    dated_rounds = runs["round"].where(runs["system"].notna() & runs["measured_at"].notna())
    return dated_rounds.groupby(runs["series"]).transform("nunique") > 1


def fleet_verdicts(findings: Findings, place: Places) -> FleetVerdicts | None:
    """None for a collection of unlike devices, which would pass only for want of peers."""
    fleet = findings.fleet
    can_be_judged = _has_past(fleet) | fleet.runs.index.isin(findings.compared_runs)
    is_fleet = can_be_judged[fleet.runs["age"] == 0].mean() > 0.5
    if not is_fleet and fleet.requirements == Requirements():
        return None
    answer = verdicts_answer(verdicts(findings, []))
    owners: dict[str, list[dict[str, Any]]] = {}
    table = answer.table()
    for row in records(table.assign(is_behind=table["system"].isin(systems_behind(fleet)))):
        owners.setdefault(row["system"] or place(row["source"]) or "The fleet", []).append(row)
    systems = [_system(name, rows) for name, rows in owners.items()]
    if sum(map(len, owners.values())) > _MOST_CARDS:
        systems = [system for system in systems if not _is_sound(system)][: _MOST_CARDS // 8]
    return FleetVerdicts(list(answer.view()), systems, len(owners) - len(systems))


def _system(name: str, rows: list[dict[str, Any]]) -> System:
    whole = next((_square(row) for row in rows if row["card"] is None), None)
    return System(name, whole, [_square(row) for row in rows if row["card"] is not None])


def _square(row: dict[str, Any]) -> Square:
    has_doubt = row["verdict"] == "pass" and (row["rules"] or row["is_behind"])
    words = joined(
        row["card"] is not None and f"card {row['card']}",
        row["verdict"],
        moment(row["measured_at"]),
        row["reason"],
        by=" · ",
    )
    return Square("doubt" if has_doubt else row["verdict"], shorten(words, _LONGEST_TIP))


def _is_sound(system: System) -> bool:
    return all(square.state == "pass" for square in (system.whole, *system.cards) if square)


def events(fleet: Fleet) -> list[Block]:
    """What `history` prints, but the newest event first. Nothing where there is no history."""
    if not _has_past(fleet).any():
        return []
    try:
        # Only a history needs SciPy, which is slow to load, and ruptures, which may be missing.
        from benchlab._analysis.history.events import NEEDS, history
        from benchlab._views.history import history_answer

        rows = fleet.rows.only(NEEDS.keep(fleet.rows.figures))
        blocks = list(history_answer(history(rows, times=fleet.timeline), _MOST_EVENTS).view())
    except BenchlabError as error:
        return [Paragraph(f"No events were looked for: {error}")]
    return [b._replace(lines=b.lines[::-1]) if isinstance(b, Table) else b for b in blocks]
