"""Phoronix's `result-file-raw-to-csv` (8.8 on): every sample, but neither unit nor mean."""

import math
import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import takewhile

from ..documents import HEAD
from ..fields import is_number
from ..records import Case, Figure, Parsed, Run
from .csv import CsvRow, csv_lines, is_label, is_summary, opens_details, split_label
from .results import VERDICTS, make_case, make_figure, mean, numbers, split_version
from .systems import Systems

_DIRECTIONS = {"higher results are better": True, "lower results are better": False}
_DIRECTION_ROW = re.compile(
    rf'^[", ]*(?:{"|".join(_DIRECTIONS)})[" ]*(?:,|$)', re.MULTILINE | re.IGNORECASE
)
# Until 10.8.4 the version touches the title, which may end in a digit itself: `x2653.4`.
_GLUED_VERSION = re.compile(
    r"(.*?(?:x26[45]|AV1|VP[89]|mark2|quake2|[^\d. -]))(\d+\.\d.*|\d{4}-\d\d-\d\d|\d{8}|Git)"
)
_SAMPLE_HEADING = re.compile(r"(?:run|sample|trial|result|r)? ?#?\d+", re.IGNORECASE)
# `a;10,5` has another separator and a decimal comma, and is no sample of 5.
_OTHER_SEPARATOR = re.compile(r"[;\t] ?[\d.]+$")


@dataclass
class _Result:
    label: str
    higher_is_better: bool | None = None
    rows: list[CsvRow] = field(default_factory=list)


@dataclass
class _Export:
    results: list[_Result] = field(default_factory=list)
    identifiers: set[str] = field(default_factory=set)
    own_columns: set[int] = field(default_factory=set)  # those that the owner gave a heading


def claims(text: str) -> bool:
    return _DIRECTION_ROW.search(text, 0, HEAD) is not None


def parse(text: str) -> Parsed:
    parsed = Parsed()
    empty: list[int] = []
    for export in _exports(csv_lines(text, parsed), parsed):
        systems, seen = Systems(parsed), Counter[str]()
        for result in export.results:
            seen[result.label] += 1
            case = _case(result, seen[result.label])
            runs = systems.runs_of(row.cells[0] for row in result.rows)
            for row, run in zip(result.rows, runs, strict=True):
                if not (cells := _samples(row, export.own_columns, parsed)):
                    empty.append(row.line)
                elif figure := _figure(run, case, row.line, cells, parsed):
                    parsed.figures.append(figure)
    if empty:
        parsed.noise += empty[1:]
        parsed.warn(empty[0], f"rows without samples give no result ({len(empty)} in all)")
    return parsed


def _exports(rows: list[CsvRow], parsed: Parsed) -> list[_Export]:
    exports = [_Export()]
    result: _Result | None = None  # the one whose rows are being read
    for row, below in zip(rows, [*rows[1:], None], strict=False):
        export, first = exports[-1], row.cells[0]
        has_figures = any(map(is_number, row.cells[1:]))
        awaits_rows = result and result.higher_is_better is not None and not result.rows
        is_new_name = not has_figures and first not in export.identifiers
        is_apart = result and result.rows and row.line > result.rows[-1].line + 1
        starts_over = below and export.results and below.cells[0] == export.results[0].label
        if row.is_cut or _OTHER_SEPARATOR.search(first):
            parsed.warn(row.line, "not read: this row may be cut short, or its cells are unclear")
        elif (below and below.cells[0].lower() in _DIRECTIONS) or (
            is_label(first) and is_new_name and not awaits_rows and not any(row.cells[1:])
        ):
            label = list(takewhile(bool, row.cells))  # it falls apart if it lost its quotes
            export.results.append(result := _Result(", ".join(label)))
            _note_headings(export, row, len(label), parsed)
        elif result and first.lower() in _DIRECTIONS:
            result.higher_is_better = _DIRECTIONS[first.lower()]
            _note_headings(export, row, 1, parsed)
        elif result and not result.rows and _is_heading_row(row) and not opens_details(below):
            _note_headings(export, row, 1, parsed)
        elif (
            result
            and first
            and not (is_new_name and (is_apart or (starts_over and len(row.cells) == 1)))
        ):
            if result.rows and is_summary(first) and first not in export.identifiers:
                parsed.warn(row.line, f"not read: {first!r} is no system")
            else:
                result.rows.append(row)
                export.identifiers.add(first)
        elif has_figures:
            parsed.warn(row.line, "this row has figures, but no system or no test")
        else:  # the title of an export, or the beginning of something else
            result = None
            parsed.facts.append(row.line)
            if export.results:
                exports.append(_Export())
    return exports


def _is_heading_row(row: CsvRow) -> bool:
    """The owner's `,Run 1,Run 2,Average` above the samples."""
    return (
        any(row.cells[1:])
        and not any(is_number(c) or c in VERDICTS for c in row.cells[1:])
        and (
            not row.cells[0]
            or any(is_summary(c) or _SAMPLE_HEADING.fullmatch(c) for c in row.cells)
        )
    )


def _note_headings(export: _Export, row: CsvRow, start: int, parsed: Parsed) -> None:
    headings = enumerate(row.cells[start:], start)
    export.own_columns |= {
        c for c, name in headings if name and not _SAMPLE_HEADING.fullmatch(name)
    }
    parsed.facts.append(row.line)


def _samples(row: CsvRow, own_columns: set[int], parsed: Parsed) -> list[str]:
    """The cells up to the first empty one, without the owner's columns or a closing sum."""
    cells = [cell for column, cell in enumerate(row.cells) if column and column not in own_columns]
    samples = list(takewhile(bool, cells))
    if len(samples) > 2 and numbers(samples):
        total = float(mean(samples[:-1])) * (len(samples) - 1)
        if total and math.isclose(total, float(mean(samples[-1:])), rel_tol=1e-9):
            samples.pop()
    if any(map(is_number, cells[len(samples) :])):
        parsed.warn(row.line, "not read: the figures beside this row's samples")
    return samples


def _figure(run: Run, case: Case, line: int, cells: list[str], parsed: Parsed) -> Figure | None:
    if samples := numbers(cells):
        figure = make_figure(run, case, mean(samples), line, samples)
        figure.note = "the mean of the samples; the raw CSV prints none"
        return figure
    if VERDICTS.issuperset(cells):
        return make_figure(run, case, ",".join(cells), line)
    odd = next(cell for cell in cells if not is_number(cell))
    parsed.warn(line, f"not read: the sample {odd[:80]!r} is not one certain number")
    return None


def _case(result: _Result, occurrence: int) -> Case:
    heading, description = split_label(result.label)
    title, version = split_version(heading)
    if not version and (glued := _GLUED_VERSION.fullmatch(title[:200])):
        title, version = glued.groups()
    return make_case(title, description, None, result.higher_is_better, version, None, occurrence)
