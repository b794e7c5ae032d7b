"""The two sides of a comparison: two sources, two slices of one, or its two newest nights."""

from collections.abc import Iterable
from typing import NamedTuple

import pandas as pd
import pyarrow as pa

from benchlab._errors import BenchlabError
from benchlab._normalize.devices import Devices
from benchlab._reading.stream import RowStream
from benchlab._tables.empty_logs import EmptyLog, empty_logs
from benchlab._tables.latest import COLUMNS as DATING
from benchlab._tables.latest import dated_runs, newest_runs
from benchlab._tables.selection import Selection
from benchlab._tables.where import Filter
from benchlab._wording import NOISY

from .idioms import matches
from .rounds import Timeline, timeline
from .rows import Rows, append_batch
from .scan import SOLUTION, Needs, batch_of, rows_of, scan, whole_tables

Conditions = str | Iterable[str]

_UNNAMED = "\0"  # stands for the system of the logs that name none


class Choice(NamedTuple):
    """The options that choose the sides' rows, and how those are paired."""

    base_where: Conditions = ()
    new_where: Conditions = ()
    where: Conditions = ()
    latest: bool = False
    by: str | None = None
    previous: bool = False
    devices: Devices | None = None


class Sides(NamedTuple):
    """By card, each of `rows.runs` has `may_be_shifted`, as in a `Timeline`."""

    rows: Rows
    choice: Choice
    without_results: list[str]  # paths
    doubts: dict[str, str]  # by side: why `--latest` may have left out the wrong runs
    silent: dict[str, list[EmptyLog]]  # by side: the empty logs that are their system's newest

    @property
    def by_card(self) -> bool:
        return self.choice.previous or self.choice.by == "card"


def _with_noise_marked(figures: pd.DataFrame) -> pd.DataFrame:
    """Keep of each note only whether it begins with the runner's mark of a noisy figure."""
    is_noisy = matches(figures["note"], lambda note: note.startswith(NOISY))
    return figures.drop(columns="note").assign(is_noisy=is_noisy)


_NEEDS = Needs(("findings", "samples", "test_version", "note", SOLUTION), _with_noise_marked)


def sides_of(base: RowStream, new: RowStream | None, choice: Choice) -> Sides:
    """Without `new`, both sides are from `base`. `latest` holds within each side."""
    if choice.by not in (None, "card"):
        raise BenchlabError(f"--by takes card, not '{choice.by}'")
    if not choice.previous:
        return _given_sides(base, new, choice)
    if new is not None or choice.base_where or choice.new_where or choice.latest:
        raise BenchlabError(
            "--previous takes both sides from one source, so it does not go with a second, "
            "nor with --base, --new or --latest"
        )
    return _newest_two_rounds(base, choice)


def _newest_two_rounds(stream: RowStream, choice: Choice) -> Sides:
    """New has each system's newest results, and base the ones before.

    Where the newest log gave none, new has nothing, and base has the last that there were.
    """
    rows = scan(stream, Selection(choice.where, devices=choice.devices), _NEEDS)
    runs, _, silent = _timeline(rows)
    has_current = runs["is_current"].groupby(runs["series"]).transform("any")
    is_base = ~runs["is_current"] & (runs["age"] <= has_current.astype(int))
    marked = rows.runs.assign(is_new=runs["is_current"], may_be_shifted=runs["may_be_shifted"])
    if not is_base.any() and not silent:
        raise BenchlabError(
            "nothing to compare: no system has results from before its newest. "
            "--tag-path gives logs their system and measured_at"
        )
    rows = rows._replace(runs=marked).only_runs(is_base | runs["is_current"])
    return Sides(rows, choice, [], {}, {"base": [], "new": silent})


def _timeline(rows: Rows) -> Timeline:
    """The timeline in which logs that name no system are one machine's, as for `--latest`.

    Of a tool's several silent logs on one machine, it has only the newest.
    """
    systems = rows.runs["system"].cat.add_categories(_UNNAMED).fillna(_UNNAMED)
    logs = {log._replace(system=log.system or _UNNAMED): log for log in rows.empty_logs}
    found = timeline(rows._replace(runs=rows.runs.assign(system=systems), empty_logs=list(logs)))
    silent = sorted(found.silent, key=lambda log: (log.system, log.time or 0))
    newest = {(log.system, log.card_tag, log.formats): logs[log] for log in silent}
    return found._replace(silent=list(newest.values()))


class _Side:
    """Collects one side's rows from the tables of its source."""

    def __init__(self, name: str, where: Filter, own: Filter, choice: Choice) -> None:
        self.name, self._choice = name, choice
        self.batches: list[Rows] = []
        self.doubt: str | None = None
        self.silent: list[EmptyLog] = []
        self._dated: list[pa.Table] = []
        self._filters = {"--where": where, f"--{name}": own}
        self._has_results = False
        self._flags_met: set[str] = set()

    def add(self, table: pa.Table) -> None:
        self._has_results |= table.num_rows > 0
        for flag, conditions in self._filters.items():
            table = conditions.apply(table)
            if not table.num_rows:
                return
            self._flags_met.add(flag)
        devices = self._filters["--where"].devices
        append_batch(self.batches, batch_of(table, _NEEDS, devices, is_new=self.name == "new"))
        if self._choice.latest:
            self._dated.append(dated_runs(table))

    def finish(self, stream: RowStream) -> None:
        """Find the silent systems and apply `--latest`, so that the next source has the memory."""
        if not (self._choice.latest or self._choice.by):
            return
        logs = empty_logs(stream.entries, *self._filters.values())
        if not self.batches:
            self.silent = [log for log in logs if log.formats and log.is_surely_chosen]
            return
        rows = rows_of(self.batches)
        runs, _, self.silent = _timeline(rows._replace(empty_logs=logs))
        rows.runs["may_be_shifted"] = runs["may_be_shifted"] & rows.runs["system"].notna()
        if self._choice.latest:
            run_ids, renewed, self.doubt, _ = newest_runs(self._dated)
            is_kept = runs["run_id"].isin(run_ids)
            # Base keeps a silent system's last results, or any loss there would pass unseen.
            if self.name == "new":
                is_silent = runs["system"].isin([log.system or _UNNAMED for log in self.silent])
                is_kept &= runs["is_current"] | ~is_silent
            rows = rows.only_runs(is_kept)
            if renewed:
                pairs = rows.with_facts(rows.figures, "run_id")[["run_id", "metric"]]
                rows = rows.only(rows.figures[~pd.MultiIndex.from_frame(pairs).isin(renewed)])
        self.batches, self._dated = [rows], []

    def require_rows(self, labelled: list[pa.Table]) -> None:
        """If the side has no rows, raise an error that says which option left it none."""
        if self.name == "new" and self.silent and not self.batches:
            return  # a machine that gave no results fails the gate
        if not self._has_results:
            raise BenchlabError(f"nothing to compare: {self.name} has no results")
        for flag, conditions in self._filters.items():
            conditions.check_keys(labelled)
            if flag not in self._flags_met:
                raise BenchlabError(f"nothing to compare: no row of {self.name} meets {flag}")


def _given_sides(base: RowStream, new: RowStream | None, choice: Choice) -> Sides:
    """A stream is read once, even if it serves both sides: it may be a pipe."""
    shared, *own = (
        Filter(where, choice.devices)
        for where in (choice.where, choice.base_where, choice.new_where)
    )
    if new is None and not all(own):
        raise BenchlabError(
            "give two sources, or one with --previous or with --base KEY=VALUE and --new KEY=VALUE"
        )
    sides = [_Side("base", shared, own[0], choice), _Side("new", shared, own[1], choice)]
    streams = {base: sides} if new is None or new is base else {base: sides[:1], new: sides[1:]}
    filters = [shared, *own]
    filtered = (column for each in filters for column in each.columns)
    columns = list(dict.fromkeys([*_NEEDS.columns, *filtered, *(DATING if choice.latest else ())]))
    labelled = []  # all params and tags, to refuse a condition on one that no row has
    for stream, served in streams.items():
        for table in whole_tables(stream, Selection(), columns):
            for side in served:
                side.add(table)
            if any(each.uses_tags_or_params for each in filters):
                labelled.append(table.select(["params", "tags"]))
        for side in served:
            side.finish(stream)
    for side in sides:
        side.require_rows(labelled)
    rows = rows_of([batch for side in sides for batch in side.batches])
    empty = [entry.path for stream in streams for entry in stream.entries if not entry.rows]
    return Sides(
        rows,
        choice,
        [] if new is None else list(dict.fromkeys(empty)),
        {side.name: side.doubt for side in sides if side.doubt},
        {side.name: side.silent for side in sides},
    )
