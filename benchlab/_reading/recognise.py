"""From a file's bytes to records: mend the text, and join what its formats read."""

from bisect import bisect_left
from dataclasses import dataclass, field

from benchlab._text import excerpt, spreadsheet, wrappers
from benchlab._text.decode import decode, narrow
from benchlab._text.lines import Text
from benchlab._text.prefixes import Stream, marked_spans, untangle
from benchlab._text.scrub import scrub
from benchlab.parsers.records import Format, Parsed, Run

from .choose import Chooser, chooser_for

# benchlab's CSV, JSON Lines and Markdown quote the tools' words, but are no logs.
_OWN_EXPORTS = ('"run_id","system"', "run_id,system", '{"run_id":', "| run_id | system")
_MANY_BLOCKS = 64


@dataclass
class Recognised:
    """A file's records, with the original's line numbers. No `reasons`: it is of no format."""

    parsed: Parsed = field(default_factory=Parsed)
    formats: dict[Run, str] = field(default_factory=dict)
    reasons: dict[str, str] = field(default_factory=dict)  # why each format was chosen


def parse_bytes(data: bytes, format: str | None = None) -> Recognised:
    """Raises ParseError for a file that must be refused as a whole."""
    chooser, data = chooser_for(format), narrow(data)
    is_large = len(data) > excerpt.LARGE
    head = decode(data[: 2**16] if is_large else data)
    if head.startswith(_OWN_EXPORTS):
        return Recognised()
    if is_large and not _is_needed_whole(head, chooser):
        return _read_excerpts(data, chooser)
    content = decode(data) if is_large else head
    if wrappers.is_page(content) and chooser.markers_in(content):
        from benchlab._text.page import from_page

        return _read(from_page(content), chooser)
    return _read(Text(content), chooser)


def _is_needed_whole(head: str, chooser: Chooser) -> bool:
    if wrappers.is_page(head) or '"cells"' in head:
        return True
    return chooser.claimant(scrub(Text(head)).content, chooser.formats) is not None


def _read_excerpts(data: bytes, chooser: Chooser) -> Recognised:
    """Reads ever further past the markers, for as long as figures go on."""
    marked = excerpt.marked_blocks(data, chooser.markers_in)
    chatter = [m for m, blocks in marked.items() if _is_chatter(data, blocks, chooser)]
    blocks = sorted({block for m in marked if m not in chatter for block in marked[m]})
    result, reach = Recognised(), 1
    while blocks:
        part = excerpt.excerpt(data, blocks, reach)
        result = _read(part.text, chooser)
        lines = sorted(figure.line or 0 for figure in result.parsed.figures)
        if all(bisect_left(lines, e.start) == bisect_left(lines, e.stop) for e in part.edges):
            break
        reach *= 8
    for marker in chatter:
        result.parsed.warn(None, f"{marker!r} stands all over this log, so was no sign of a result")
    return result


def _is_chatter(data: bytes, blocks: list[int], chooser: Chooser) -> bool:
    """Whether another program prints this marker all the time, as judged by four samples."""
    if len(blocks) < _MANY_BLOCKS:
        return False
    samples = (excerpt.excerpt(data, [blocks[len(blocks) * n // 5]], 0).text for n in range(1, 5))
    return sum(bool(_read(sample, chooser).parsed.figures) for sample in samples) < 2


def _read(text: Text, chooser: Chooser) -> Recognised:
    text = scrub(text)
    markers = chooser.markers_in(text.content)
    if "\\" in text.content:
        marked = [text.content[start:end] for start, end in marked_spans(text.content, markers)]
        if wrappers.holds_strings(text.content, marked):
            text = scrub(wrappers.from_strings(text))
            markers = chooser.markers_in(text.content)
    result = _read_streams(text, markers, chooser)
    if result.parsed.problems or not result.parsed.figures:
        plain = spreadsheet.as_plain_csv(text)
        retried = plain and _read_streams(plain, chooser.markers_in(plain.content), chooser)
        if retried and _merit(retried) > _merit(result):
            return retried
    return result


def _merit(result: Recognised) -> tuple[int, bool, int]:
    numbers = sum(figure.value is not None for figure in result.parsed.figures)
    return numbers, bool(result.reasons), -len(result.parsed.problems)


def _read_streams(text: Text, markers: list[str], chooser: Chooser) -> Recognised:
    result, parts = Recognised(), 0
    for stream in untangle(spreadsheet.without_padding(text), markers):
        for form, reason, parsed in chooser.parse(stream.text, markers):
            result.reasons.setdefault(form.name, reason)
            _join(result, form, parsed, stream)
            parts += 1
    if parts > 1:
        result.parsed.figures.sort(key=lambda figure: figure.line or 0)
    result.parsed.problems.sort(key=lambda problem: problem.line or 0)
    return result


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
