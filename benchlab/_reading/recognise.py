"""From a file's bytes to records: mend the text, find its formats, and join what they read."""

import html
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from benchlab._text import excerpt, spreadsheet, wrappers
from benchlab._text.decode import decode, narrow
from benchlab._text.lines import Text
from benchlab._text.prefixes import Stream, marked_spans, untangle
from benchlab._text.scrub import scrub
from benchlab.parsers.records import Format, Parsed, ParseError, Problem, Run

from .formats import formats_for

MAX_LINE = 16384
_OWN_EXPORTS = ('"run_id","system"', "run_id,system", '{"run_id":', "| run_id | system")


@dataclass
class Recognised:
    """A file's records, with the original's line numbers. No `reasons`: it is of no format."""

    parsed: Parsed = field(default_factory=Parsed)
    formats: dict[Run, str] = field(default_factory=dict)
    reasons: dict[str, str] = field(default_factory=dict)  # why each format was chosen


def parse_bytes(data: bytes, format: str | None = None) -> Recognised:
    """Raises ParseError for a file that must be refused as a whole."""
    reader = _Reader(formats_for(format), is_forced=format is not None)
    data = narrow(data)
    if len(data) > excerpt.LARGE and not reader.needs_whole(decode(data[: 2**16])):
        return reader.read_excerpts(data)
    content = decode(data)
    if content.startswith(_OWN_EXPORTS):
        return Recognised()
    if wrappers.is_page(content) and reader.markers_in(content):
        from benchlab._text.page import from_page

        return reader.read(from_page(content))
    return reader.read(Text(content))


class _Reader:
    def __init__(self, formats: Sequence[Format], is_forced: bool) -> None:
        self.formats, self.is_forced = formats, is_forced
        self.markers = [marker for form in formats for marker in form.markers]

    def markers_in(self, content: str) -> list[str]:
        return [marker for marker in self.markers if marker in content]

    def claimant(self, content: str) -> Format | None:
        documents = (form for form in self.formats if form.claims)
        return next(
            (f for f in documents if self.is_forced or (f.claims and f.claims(content))), None
        )

    def needs_whole(self, head: str) -> bool:
        is_wrapped = wrappers.is_page(head) or head.startswith(_OWN_EXPORTS) or '"cells"' in head
        return is_wrapped or self.claimant(scrub(Text(head)).content) is not None

    def read_excerpts(self, data: bytes) -> Recognised:
        """Reads ever further past the markers, for as long as figures go on."""
        blocks, reach = excerpt.marked_blocks(data, self.markers), 1
        while blocks:
            part = excerpt.excerpt(data, blocks, reach)
            result = self.read(part.text)
            lines = sorted(figure.line or 0 for figure in result.parsed.figures)
            if all(bisect_left(lines, e.start) == bisect_left(lines, e.stop) for e in part.edges):
                return result
            reach *= 8
        return Recognised()

    def read(self, text: Text) -> Recognised:
        text = scrub(text)
        markers = self.markers_in(text.content)
        if '\\n"' in text.content:
            marked = [text.content[start:end] for start, end in marked_spans(text.content, markers)]
            if wrappers.holds_strings(text.content, marked):
                text = scrub(wrappers.from_strings(text))
                markers = self.markers_in(text.content)
        result = self.read_streams(text, markers)
        if result.parsed.problems or not result.parsed.figures:
            plain = spreadsheet.as_plain_csv(text)
            retried = plain and self.read_streams(plain, self.markers_in(plain.content))
            if retried and _merit(retried) > _merit(result):
                return retried
        return result

    def read_streams(self, text: Text, markers: list[str]) -> Recognised:
        result = Recognised()
        parts = 0
        for stream in untangle(spreadsheet.without_padding(text), markers):
            for form, reason, parsed in self.parse(stream.text, markers):
                if parsed.runs or form.claims:
                    result.reasons.setdefault(form.name, reason)
                _join(result, form, parsed, stream)
                parts += 1
        parsed = result.parsed
        if parts > 1:
            parsed.figures.sort(key=lambda figure: figure.line or 0)
        parsed.problems.sort(key=lambda problem: problem.line or 0)
        return result

    def parse(self, text: Text, markers: list[str]) -> Iterator[tuple[Format, str, Parsed]]:
        forced = "it was asked for" if self.is_forced else None
        if form := self.claimant(text.content):
            try:
                parsed = _renumbered(form.parse(text.content), text)
            except ParseError as error:
                raise ParseError(str(error), error.line and text.number(error.line)) from error
            yield form, forced or "the document has its structure", parsed
            return
        if not markers and not forced:
            return
        content, too_long = _log_lines(text, markers)
        found = []
        for form in self.formats:
            marker = next((marker for marker in form.markers if marker in markers), None)
            if not form.claims and (marker or forced) and (parsed := form.parse(content)).runs:
                reason = forced or f"the text holds {marker!r}, and its grammar finds a run"
                found.append((form, reason, _renumbered(parsed, text)))
        _drop_answered_problems([parsed for _, _, parsed in found])
        if found:
            found[0][2].problems += too_long
        yield from found


def _merit(result: Recognised) -> tuple[int, bool, int]:
    numbers = sum(figure.value is not None for figure in result.parsed.figures)
    return numbers, bool(result.reasons), -len(result.parsed.problems)


def _log_lines(text: Text, markers: list[str]) -> tuple[str, list[Problem]]:
    """The text as the grammars take it, and a warning for each marked line too long for them."""
    content, problems = text.content, []
    if len(content) > MAX_LINE and max(map(len, lines := content.split("\n"))) > MAX_LINE:
        for number, line in enumerate(lines, 1):
            if len(line) > MAX_LINE:
                lines[number - 1] = "..."
                if any(marker in line for marker in markers):
                    message = f"not read: the line has over {MAX_LINE} characters"
                    problems.append(Problem(text.number(number), message))
        content = "\n".join(lines)
    if "&" in content and any(entity in content for entity in ("&gt; ", "&lt; ", "&nbsp;")):
        lines = [" ".join(html.unescape(line).splitlines()) for line in content.split("\n")]
        content = scrub(Text("\n".join(lines))).content
    return content.expandtabs() if "\t" in content else content, problems


def _renumbered(parsed: Parsed, text: Text) -> Parsed:
    if text.numbers is not None:
        for record in (*parsed.runs, *parsed.figures):
            record.line = record.line and text.number(record.line)  # type: ignore[attr-defined]
        parsed.facts = list(map(text.number, parsed.facts))
        parsed.noise = list(map(text.number, parsed.noise))
        parsed.problems = [Problem(n and text.number(n), words) for n, words in parsed.problems]
    return parsed


def _drop_answered_problems(readings: list[Parsed]) -> None:
    """What one format could not read may be another's line."""
    for parsed in readings:
        for other in readings if parsed.problems else ():
            if other is not parsed:
                theirs = {*other.facts, *other.noise, *(figure.line for figure in other.figures)}
                parsed.problems = [p for p in parsed.problems if p.line not in theirs]


def _join(result: Recognised, form: Format, parsed: Parsed, stream: Stream) -> None:
    whole = result.parsed
    if stream.superseded is not None:
        parsed = _old_side(parsed, stream.superseded, whole.runs)
    for run in parsed.runs:
        result.formats[run] = form.name
        if stream.label is not None:
            run.system = run.system or stream.label
            run.context["stream"] = stream.label
    whole.runs += parsed.runs
    whole.figures += parsed.figures
    whole.facts += parsed.facts
    whole.noise += parsed.noise
    whole.problems += parsed.problems


def _old_side(parsed: Parsed, removed: frozenset[int], new_runs: list[Run]) -> Parsed:
    """Only a diff's `-` lines, in the new side's run wherever that is the same one."""
    same = {(run.tool, run.line, run.device, run.system): run for run in new_runs}
    figures = [figure for figure in parsed.figures if figure.line in removed]
    own: dict[Run, None] = {}
    for figure in figures:
        run = figure.run
        figure.run = same.get((run.tool, run.line, run.device, run.system), run)
        figure.status = "superseded"
        if figure.run is run:
            own[run] = None
    problems = [problem for problem in parsed.problems if problem.line in removed]
    return Parsed(list(own), figures, parsed.facts, parsed.noise, problems)
