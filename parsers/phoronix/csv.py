"""Phoronix's `result-file-to-csv`: a table of details and one of results, a column per system.

People open this export in a spreadsheet and add to it, so the table of details decides which
columns are systems, and only a row with a test's label is a result.
"""

import csv
import re
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from ..documents import HEAD
from ..fields import is_number, split_bracket
from ..records import Case, Parsed, Run
from .results import DIRECTIONS, VERDICTS, make_case, make_figure, result_context
from .systems import Systems, describe

_FIRST_DETAILS = ("processor", "motherboard", "graphics", "os")
# A header, whose first cell is blank, and then the first row of either table.
_TABLE = re.compile(
    rf'^[" ]*,[^\n]+\n[\n", \d]{{0,200}}(?:(?:{"|".join(_FIRST_DETAILS)})"?,'
    r'|(?:pts|system|local|git)/|\w[^\n]*,"?[HL]IB"?,)',
    re.MULTILINE | re.IGNORECASE,
)
_PROFILE = re.compile(r"\w+/\S+-\d+\.\d+\.\d+")
_PROPORTIONS = {*DIRECTIONS, "ABSTRACT"}
# What people call the rows and columns that they work out themselves.
_SUMMARY = re.compile(
    r"(?:(?:grand|overall|geo(?:metric)?|harmonic|std|standard)\.? ?)?"
    r"(?:(?:sub)?totals?|sum|overall|average|avg|mean|median|min(?:imum)?|max(?:imum)?|(?:st)?dev"
    r"|deviation|diff(?:erence)?|delta|change|ratio|speed-?up|gain|improvement|percent|%)"
    r"(?: (?:of|all|score|results?)\b.*| ?[(%:].*|\.)?",
    re.IGNORECASE,
)


class CsvRow(NamedTuple):
    line: int
    cells: list[str]
    is_cut: bool  # its last cell may have lost its end

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


class _Result(NamedTuple):
    row: CsvRow
    label: str
    proportion: str | None  # None in a table without that column


@dataclass
class _Table:
    line: int
    names: dict[int, str]  # the header, by column
    details: list[CsvRow] = field(default_factory=list)
    results: list[_Result] = field(default_factory=list)


@dataclass
class _Export:
    preamble: list[CsvRow]  # the title and the description
    tables: list[_Table]


def csv_lines(text: str, parsed: Parsed) -> list[CsvRow]:
    """The rows that are not empty, without any empty columns in front of them all.

    Phoronix escapes nothing. Lines are read one by one, so a stray quote cannot swallow the table.
    """
    rows: list[CsvRow] = []
    lines = text.split("\n")
    beginnings = Counter(line.partition(",")[0].strip() for line in lines)
    for number, line in enumerate(lines, 1):
        try:
            row = next(csv.reader([_escape_label(line.strip())], skipinitialspace=True), [])
        except csv.Error as error:
            parsed.warn(number, f"bad CSV ({error})")
            continue
        if not any(cells := [cell.strip() for cell in row]):
            continue
        # A system may be named `5.4`, but then it is quoted, or begins other rows too.
        is_stray_number = beginnings[cells[0]] == 1 and is_number(cells[0].strip(".") or "0")
        if is_stray_number and cells[0] and rows and _may_be_broken(rows[-1], number):
            rows[-1] = rows[-1]._replace(is_cut=True)
        else:
            rows.append(CsvRow(number, cells, number == len(lines)))
    margin = min((next(i for i, cell in enumerate(r.cells) if cell) for r in rows), default=0)
    return [row._replace(cells=row.cells[margin:]) for row in rows]


def _escape_label(line: str) -> str:
    """Double the quotes within `"Test - Size: 3.5" Disk",HIB,7`, unless that was done."""
    label, closing, rest = line[1:].rpartition('",')
    if line.startswith('"') and '"' in label.replace('""', "") and ',"' not in label:
        return '"' + label.replace('"', '""') + closing + rest
    return line


def _may_be_broken(row: CsvRow, next_line: int) -> bool:
    """Whether a number that begins the next line may be the rest of this row's last figure."""
    first, *rest = row.cells
    ends_in_figure = bool(rest) and (rest[-1][:1].isdigit() or not rest[-1])
    return row.line + 1 == next_line and ends_in_figure and bool(first) and not is_number(first)


def split_label(label: str) -> tuple[str, str]:
    """The title and the description of `Rodinia - Test: OpenMP LavaMD`, or of `Swet -`."""
    title, _, description = f" {label} ".partition(" - ")
    return title.strip(), description.strip()


def is_label(cell: str) -> bool:
    return " - " in f" {cell} "


def is_summary(name: str) -> bool:
    return _SUMMARY.fullmatch(name) is not None


def _is_value(cell: str) -> bool:
    return is_number(cell) or VERDICTS.issuperset(cell.split(","))


def opens_details(row: CsvRow | None) -> bool:
    return row is not None and any(cell.lower() in _FIRST_DETAILS for cell in row.cells[:2])


def claims(text: str) -> bool:
    return _TABLE.search(text, 0, 4 * HEAD) is not None


def parse(text: str) -> Parsed:
    parsed = Parsed()
    for export in _exports(csv_lines(text, parsed), parsed):
        _read_export(export, parsed)
    return parsed


def _exports(rows: list[CsvRow], parsed: Parsed) -> list[_Export]:
    exports: list[_Export] = []
    table: _Table | None = None
    above: list[CsvRow] = []  # the rows since the last one of a table
    last_line = 0  # of that one
    for row, below in zip(rows, [*rows[1:], None], strict=False):
        is_apart = bool(above) or table is None or row.line > last_line + 1
        if names := _header(row, below, table, is_apart):
            if table is None or opens_details(below) or (above and table.results):
                _doubt_glued_row(exports, above)
                exports.append(_Export(above[-2:], []))
            exports[-1].tables.append(table := _Table(row.line, names))
            parsed.facts += [*(title.line for title in above[-2:]), row.line]
        elif table and (result := _result(row, min(table.names))):
            table.results.append(result)
        elif table and not table.results and _is_detail(row, table) and not above:
            table.details.append(row)
            parsed.facts.append(row.line)
        else:
            if row.is_cut:
                parsed.warn(row.line, "this row ends early")
            elif exports and any(map(is_number, row.cells[1:])):
                parsed.warn(row.line, "this row has figures, but no test's label")
            if row.cells[0].lower().endswith("results are better"):
                table = None  # a raw export follows, whose rows are samples
            above.append(row)
            continue
        above, last_line = [], row.line
    return exports


def _header(
    row: CsvRow, below: CsvRow | None, table: _Table | None, is_apart: bool
) -> dict[int, str]:
    """The names of a header row by their columns; nothing for any other row."""
    names = {column: cell for column, cell in enumerate(row.cells) if cell and column}
    known = {name.lower() for name in table.names.values()} if table else set()
    first = next((column for column, name in names.items() if name.lower() in known), 0)
    if row.is_cut or not names or is_label(row.cells[0]):
        return {}
    if table and first and (not row.cells[0] or known <= set(map(str.lower, names.values()))):
        start = min(first, 2, *table.names)
        return {column: name for column, name in names.items() if column >= start}
    if row.cells[0] or not is_apart or below is None:
        return {}
    is_total = table is not None and all(map(is_number, names.values()))
    return names if opens_details(below) or (not is_total and _result(below, min(names))) else {}


def _doubt_glued_row(exports: list[_Export], above: list[CsvRow]) -> None:
    """An export without the title that the one before has: it may be glued to that one's end."""
    has_title = any("via the Phoronix Test Suite" not in ",".join(row.cells) for row in above)
    if exports and exports[-1].preamble and not has_title:
        results = exports[-1].tables[-1].results
        results[-1:] = [last._replace(row=last.row._replace(is_cut=True)) for last in results[-1:]]


def _is_detail(row: CsvRow, table: _Table) -> bool:
    first = min(table.names)
    return not row.is_cut and any(row.cells[:first]) and any(row.cells[first:])


def _result(row: CsvRow, first: int) -> _Result | None:
    """The row as a result, if it is one. `first` is the header's first named column."""
    cells = row.cells
    stated = next((i for i, cell in enumerate(cells) if i and cell.upper() in _PROPORTIONS), 0)
    if stated >= first > 1:
        # A label that lost its quotes falls apart at its commas, but the direction shows its end.
        cells = [", ".join(cells[: stated - first + 2]), *cells[stated - first + 2 :]]
        stated = first - 1
    label = next(filter(is_label, cells[:first]), "")
    title, description = split_label(label)
    has_value = any(map(_is_value, cells[first:]))
    if (
        not label
        or is_summary(title)
        or not (stated or (has_value and not is_summary(description)))
    ):
        return None
    proportion = cells[stated or first - 1].upper() if first > cells.index(label) + 1 else None
    return _Result(row._replace(cells=cells), label, proportion)


def _read_export(export: _Export, parsed: Parsed) -> None:
    systems = Systems(parsed)
    described = [run for table in export.tables for run in _described_runs(table, systems)]
    for table in export.tables:
        if table.results:
            runs = _runs_by_column(table, described, systems, parsed)
            _read_results(table, runs, _has_units(export, table), systems, parsed)


def _described_runs(table: _Table, systems: Systems) -> list[Run]:
    """A run for each column of details. A column of remarks or figures has few different texts."""
    texts = {c: {row.cell(c) for row in table.details} - {""} for c in table.names}
    counts = {column: sum(not is_number(text) for text in texts[column]) for column in texts}
    fullest = max(counts.values())
    columns = [column for column, count in counts.items() if 3 * count > fullest]
    runs = [systems.add(table.names[column], table.line) for column in columns]
    for row in table.details:
        name = next(filter(None, reversed(row.cells[: min(table.names)])))
        if not row.cell(max(table.names) + 1):  # else a value held a comma, and moved the rest
            for column, run in zip(columns, runs, strict=True):
                describe(run, {name: row.cell(column)})
    return runs


def _runs_by_column(
    table: _Table, described: list[Run], systems: Systems, parsed: Parsed
) -> dict[int, Run]:
    """The system of each column of results. The owner's own columns are reported."""
    runs: dict[int, Run] = {}
    unused: dict[str, list[Run]] = {}
    for run in reversed(described):
        unused.setdefault((run.system or "").lower(), []).append(run)
    for column, name in table.names.items():
        if namesakes := unused.get(" ".join(name.lower().split())):
            runs[column] = namesakes.pop()
    # Where details are missing or a system was renamed, the systems end at an empty column.
    if not described or len(runs) < len(described):
        for expected, (column, name) in enumerate(table.names.items(), min(table.names)):
            if column == expected and column not in runs and not is_summary(name):
                runs[column] = systems.add(name, table.line)
    with_figures = {
        c for r in table.results for c, cell in enumerate(r.row.cells) if _is_value(cell)
    }
    if own := [name for c, name in table.names.items() if c in with_figures and c not in runs]:
        parsed.warn(table.line, f"not read: columns that are no system ({', '.join(own)[:200]})")
    return dict(sorted(runs.items()))


def _read_results(
    table: _Table, runs: dict[int, Run], has_units: bool, systems: Systems, parsed: Parsed
) -> None:
    # Before 6.0 a missing value took no cell, and the later ones moved left.
    may_shift = all(r.proportion is None and all(r.row.cells) for r in table.results)
    seen: Counter[str] = Counter()
    for result in table.results:
        row = result.row
        seen[result.label] += 1
        case, context = _case(result, has_units, 1 if has_units else seen[result.label])
        values = {column: row.cells[column] for column in runs if row.cell(column)}
        owners, last = runs, len(row.cells) - 1
        if row.is_cut and (last < max(runs, default=0) or row.cells[last] not in VERDICTS):
            parsed.warn_cut(row.line)
            values.pop(last, None)
            if not has_units and (last != max(runs, default=0) or not result.label.strip("- ")):
                continue  # old rows may run over or fall short, as only their end shows
        if not _fits(result, table):
            parsed.warn(row.line, f"this row does not fit its header of {len(runs)} systems")
            continue
        if may_shift and not case.test_id and len(values) < len(runs) and not row.is_cut:
            counts = f"{len(values)} values for {len(runs)} systems"
            parsed.warn(row.line, f"{counts}: the row does not say whose they are")
            owners = dict(zip(values, systems.runs_of([None] * len(values), row.line), strict=True))
        if not values:
            parsed.noise.append(row.line)
        for column, value in values.items():
            if _is_value(value):
                figure = make_figure(owners[column], case, value, row.line, context=context)
                parsed.figures.append(figure)
            else:
                parsed.warn(row.line, f"not read: {value[:80]!r} is not one certain number")


def _fits(result: _Result, table: _Table) -> bool:
    """A number just past the header means a series or decimal commas, which move every cell."""
    has_direction = result.proportion in (None, "", *_PROPORTIONS)
    past = result.row.cell(max(table.names) + 1)
    is_glued = result.row.is_cut and any(result.row.cells[max(table.names) + 1 :])
    return has_direction and not _is_value(past) and not is_glued


def _has_units(export: _Export, table: _Table) -> bool:
    """From 9.6.1 every label ends in its unit. Before, a last bracket is the description's."""
    brackets = [split_bracket(r.label)[1] for r in table.results if r.proportion is not None]
    if not brackets or _PROFILE.match(table.results[0].label):
        return False
    has_sure_unit = any(u in ("sec", "ms", "us", "FPS") or "/s" in (u or "") for u in brackets)
    if None in brackets:  # an old export, unless these few labels were edited
        return has_sure_unit and 2 * brackets.count(None) < len(brackets)
    # From 9.4 a description follows the title, though it may have been deleted.
    is_old = [row.line for row in export.preamble if row.cells[0]] == [export.tables[0].line - 2]
    return has_sure_unit or not is_old


def _case(result: _Result, has_units: bool, occurrence: int) -> tuple[Case, dict[str, str] | None]:
    label, unit = split_bracket(result.label) if has_units else (result.label, None)
    title, description = split_label(label)
    direction = DIRECTIONS.get(result.proportion or "")
    if not title or _PROFILE.fullmatch(title):  # 6.6 to 8.6: the profile and its arguments
        case = make_case(None, description, None, direction, None, title, occurrence)
        return case, result_context(title, description) or None
    return make_case(title, description, unit, direction, occurrence=occurrence), None
