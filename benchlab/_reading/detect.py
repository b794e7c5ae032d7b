"""From a file's bytes to records: which formats are in it, and what each of them reads.

A file that is taken for the wrong format, or for none, is mended here, in that format's `markers`
in `parsers/registry.py`, or in its parser's `claims`. A file that needs other cleaning is mended in
`benchlab._text`.
"""

import codecs
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import islice

from benchlab._formats import formats_for
from benchlab._text import clean, spreadsheet
from benchlab._text.lines import Text
from benchlab._text.markers import MarkerSearch, search_for
from benchlab.parsers.records import (
    Figure,
    Format,
    Parsed,
    ParseError,
    Problem,
    Run,
    check_figure_count,
)

from .hidden import hidden_results
from .idle import idle_cards

# benchlab's CSV, JSON and Markdown quote the tools' words, but are no logs.
_OWN_EXPORTS = (
    *(b'"run_id","system"', b"run_id,system"),
    *(b'{"run_id":', b'[{"run_id":', b"| run_id | system"),
)
_OWN_LINE = re.compile(rb"^\W{0,4}(?:run_id|[0-9a-f]{16}-\d).*", re.MULTILINE)
_LARGEST_SPREADSHEET = 2**24
_ABOVE_A_MARKER, _DOCUMENT_HEAD = 500, 2**16


@dataclass(slots=True)
class Detected(Parsed):
    """A file's records, with the original's line numbers. No `reasons`: it is of no format."""

    reasons: dict[str, str] = field(default_factory=dict)  # why each format was chosen
    formats: dict[Run, str] = field(default_factory=dict)


def detect(data: bytes, format: str | None = None) -> Detected:
    """Read the data in every format that it holds, or else in the one that is named.

    Raises ParseError for a file that must be refused as a whole.
    """
    if data[:99].removeprefix(codecs.BOM_UTF8).startswith(_OWN_EXPORTS):
        data = _OWN_LINE.sub(b"", data)
    search = marker_search(format)
    read = _read_text if len(data) > _LARGEST_SPREADSHEET else _read_text_or_spreadsheet
    detected = read(clean.visible_text(data, search), format)
    check_figure_count(len(detected.figures))
    if _has_narrow_part(data, search):
        detected.warn(None, "not read: the file begins as UTF-16, and goes on in another encoding")
    return detected


@cache
def marker_search(format: str | None) -> MarkerSearch:
    return MarkerSearch(
        {word for form in formats_for(format) for word in (*form.markers, *form.hints)}
    )


def _has_narrow_part(data: bytes, search: MarkerSearch) -> bool:
    """Whether 8-bit results were appended to PowerShell's output, and decoded with it."""
    is_wide = data.startswith(codecs.BOM_UTF16_LE) and len(data) % 2 == 0
    return is_wide and bool(search.found_in(data.decode("latin-1")))


def _read_text_or_spreadsheet(text: Text, format: str | None) -> Detected:
    """What does not read cleanly may be CSV that a spreadsheet saved in its own way."""
    as_text = _read_text(text, format)
    if (as_text.problems or not as_text.figures) and (plain := spreadsheet.as_plain_csv(text)):
        as_sheet = _read_text(plain.text, format)
        if plain.assumed and as_sheet.figures:
            line, cell = plain.assumed
            as_sheet.warn(line, f"in numbers such as {cell}, the point is taken to mark thousands")
        return max(as_text, as_sheet, key=_merit)
    return as_text


def _merit(detected: Detected) -> tuple[int, bool]:
    return sum(figure.value is not None for figure in detected.figures), bool(detected.reasons)


def _read_text(text: Text, format: str | None) -> Detected:
    detected, found = Detected(), marker_search(format).found_in(text.content)
    markers = found.intersection(marker for form in formats_for(format) for marker in form.markers)
    if any(form.claims and not found.isdisjoint(form.markers) for form in formats_for(format)):
        text = clean.documents_apart(text)
    streams = clean.streams(text, markers, found - markers)
    del text  # a huge log should not be held both with and without its prefixes
    logs = [form for form in _marked_logs(found) if format in (None, form.name)]
    parts = 0
    for stream in streams:
        try:
            readings = _read_stream(Text(stream.content), found, format)
        except ParseError as error:
            raise ParseError(str(error), error.line and stream.number(error.line)) from error
        _drop_answered_problems(readings)
        for form, parsed in readings.items():
            if parsed.runs or not format:
                detected.reasons.setdefault(form.name, _reason(form, found, format))
            _add(detected, form, _renumbered(parsed, stream), stream)
            parts += 1
        if logs and stream.removed is None:  # a diff's old side repeats the new one
            detected.problems += hidden_results(stream, markers, partial(_figures_of, logs))
    detected.figures += (idle_rows := idle_cards(detected.runs, detected.figures))
    if parts > 1 or idle_rows:
        detected.figures.sort(key=lambda figure: figure.line or 0)
    unused = detected.reasons.keys() - detected.formats.values() if parts > 1 else ()
    if unused and not detected.problems:
        detected.warn(None, f"a part of the file looks like {min(unused)}, but gave no results")
    detected.problems.sort(key=lambda problem: problem.line or 0)
    return detected


def _figures_of(logs: list[Format], lines: str) -> list[Figure]:
    return [f for parsed in _parse_logs(logs, Text(lines)).values() for f in parsed.figures]


def _reason(form: Format, found: set[str], format: str | None) -> str:
    if format:
        return "it was asked for"
    if form.claims:
        return "the document has its structure"
    marker = next(word for word in (*form.markers, *form.hints) if word in found)
    return f"the text holds {marker!r}, and its grammar finds a run"


def _read_stream(text: Text, found: set[str], format: str | None) -> dict[Format, Parsed]:
    """What each format reads of one program's lines, which may be several files joined."""
    if format:
        (form,) = formats_for(format)
        return {form: form.parse(text.content)} if form.claims else _parse_logs([form], text)
    formats = formats_for(None)
    documents = _parse_documents([f for f in formats if _is_marked_document(f, text, found)], text)
    tables = [form for form, parsed in documents.items() if _has_lines(parsed)]
    has_other_parts = documents and (tables or _marked_logs(found))
    if has_other_parts and (rest := _outside_documents(text, documents)):
        text, found = rest, marker_search(None).found_in(rest.content)
        documents |= _parse_documents(tables, text)
    logs = _parse_logs(_marked_logs(found), text)
    with_figures = {form: parsed for form, parsed in logs.items() if parsed.figures}
    if not documents and not with_figures:  # some documents hold no marker
        claimants = (form for form in formats if form.claims and form.claims(text.content))
        documents = _parse_documents(list(islice(claimants, 1)), text)
    return documents | with_figures if documents else logs


def _marked_logs(found: set[str]) -> list[Format]:
    logs = (form for form in formats_for(None) if not form.claims)
    return [form for form in logs if not found.isdisjoint(form.markers + form.hints)]


def _is_marked_document(form: Format, text: Text, found: set[str]) -> bool:
    """Whether the format claims the text, from its beginning or from just above a marker."""
    if not form.claims or found.isdisjoint(form.markers):
        return False
    return form.claims(text.content) or any(map(form.claims, _heads(text.content, form, found)))


def _heads(content: str, form: Format, found: set[str]) -> Iterator[str]:
    for marker in found.intersection(form.markers):
        for start, _ in search_for(frozenset([marker])).marked_lines(content)[:3]:
            above = content.find("\n", max(start - _ABOVE_A_MARKER, 0), start) + 1 or start
            yield content[above : above + _DOCUMENT_HEAD]


def _parse_documents(formats: list[Format], text: Text) -> dict[Format, Parsed]:
    """Of two formats that read the same lines, the earlier one has them."""
    readings: dict[Format, Parsed] = {}
    taken: set[int] = set()
    for form in formats:
        parsed = form.parse(text.content)
        lines = {figure.line for figure in parsed.figures if figure.line}
        if not readings or (taken.isdisjoint(lines) and (parsed.runs or parsed.problems)):
            readings[form] = parsed
            taken |= lines
    return readings


def _has_lines(parsed: Parsed) -> bool:
    """Whether the figures stand on lines, as in CSV, and not in a structure."""
    return any(figure.line for figure in parsed.figures[:1])


def _outside_documents(text: Text, documents: dict[Format, Parsed]) -> Text | None:
    """The text without its XML and JSON, whose strings may quote a log. None if it has neither."""
    structured = [
        parsed for parsed in documents.values() if parsed.facts and not _has_lines(parsed)
    ]
    if not structured:
        return None
    lines = text.content.split("\n")
    for parsed in structured:
        for line in parsed.facts:
            lines[line - 1] = ""
    return text.rewritten("\n".join(lines))


def _parse_logs(formats: list[Format], text: Text) -> dict[Format, Parsed]:
    """A log is of a format if that finds a run in it."""
    if not formats:
        return {}
    content, too_long = clean.for_grammars(text)
    readings = {form: parsed for form in formats if (parsed := form.parse(content)).runs}
    for number, line in too_long:
        for form in islice((f for f in readings if any(m in line for m in f.markers)), 1):
            readings[form].warn(number, f"not read: the line has over {clean.MAX_LINE} characters")
    return readings


def _renumbered(parsed: Parsed, text: Text) -> Parsed:
    """The records with the original's line numbers."""
    if text.numbers is not None:
        for run in parsed.runs:
            run.line = run.line and text.number(run.line)
        for figure in parsed.figures:
            figure.line = figure.line and text.number(figure.line)
        parsed.facts = list(map(text.number, parsed.facts))
        parsed.noise = list(map(text.number, parsed.noise))
        parsed.problems = [Problem(n and text.number(n), words) for n, words in parsed.problems]
    return parsed


def _drop_answered_problems(readings: dict[Format, Parsed]) -> None:
    """A line that one format could not read needs no warning if another format read it.

    Any line can pass for a title, so being another's fact does not answer for a damaged result:
    a line that a grammar reports, or that gave a row. CSV also reports lines that are no result.
    """
    for form, parsed in readings.items():
        for other in readings.values() if parsed.problems else ():
            if other is not parsed:
                rows = (f.line for f in other.figures if f.value or f.status != "failed")
                theirs = {*other.noise, *filter(None, rows)}
                if form.claims:
                    theirs |= set(other.facts).difference(f.line for f in parsed.figures)
                parsed.problems = [p for p in parsed.problems if p.line not in theirs]


def _add(detected: Detected, form: Format, parsed: Parsed, stream: Text) -> None:
    if stream.removed is not None:
        parsed = _superseded(parsed, stream.removed, detected.runs)
    for run in parsed.runs:
        detected.formats[run] = form.name
        if stream.label is not None:
            run.system = run.system or stream.label
            run.context["stream"] = stream.label
    detected.runs += parsed.runs
    detected.figures += parsed.figures
    detected.facts += parsed.facts
    detected.noise += parsed.noise
    detected.problems += parsed.problems


def _superseded(old_side: Parsed, removed: frozenset[int], new_runs: list[Run]) -> Parsed:
    """The figures on a diff's `-` lines, each in the new side's run where that is the same one."""
    same = {(run.tool, run.line, run.device, run.system): run for run in new_runs}
    figures = [figure for figure in old_side.figures if figure.line in removed]
    own_runs: dict[Run, None] = {}
    for figure in figures:
        run = figure.run
        figure.run = same.get((run.tool, run.line, run.device, run.system), run)
        figure.status = "superseded"
        if figure.run is run:
            own_runs[run] = None
    problems = [problem for problem in old_side.problems if problem.line in removed]
    return Parsed(list(own_runs), figures, old_side.facts, old_side.noise, problems)
