"""From a file's bytes to records: mend the text, and join what its formats read."""

from benchlab._text import excerpt, spreadsheet, wrappers
from benchlab._text.decode import decode, narrow
from benchlab._text.lines import Text
from benchlab._text.prefixes import marked_spans, untangle
from benchlab._text.scrub import scrub

from .choose import Chooser, chooser_for
from .huge import read_excerpts
from .recognised import Recognised, join

# benchlab's CSV, JSON Lines and Markdown quote the tools' words, but are no logs.
_OWN_EXPORTS = ('"run_id","system"', "run_id,system", '{"run_id":', "| run_id | system")


def parse_bytes(data: bytes, format: str | None = None) -> Recognised:
    """Raises ParseError for a file that must be refused as a whole."""
    chooser, data = chooser_for(format), narrow(data)
    is_large = len(data) > excerpt.LARGE
    head = decode(data[: 2**16] if is_large else data)
    if head.startswith(_OWN_EXPORTS):
        return Recognised()
    if is_large and not _is_needed_whole(head, chooser):
        return read_excerpts(data, chooser.markers_in, lambda text: _read(text, chooser))
    content = decode(data) if is_large else head
    if wrappers.is_page(content) and chooser.markers_in(content):
        from benchlab._text.page import from_page

        return _read(from_page(content), chooser)
    return _read(Text(content), chooser)


def _is_needed_whole(head: str, chooser: Chooser) -> bool:
    if wrappers.is_page(head) or '"cells"' in head:
        return True
    return chooser.claimant(scrub(Text(head)).content, chooser.formats) is not None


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


def _merit(result: Recognised) -> tuple[int, bool]:
    numbers = sum(figure.value is not None for figure in result.parsed.figures)
    return numbers, bool(result.reasons)


def _read_streams(text: Text, markers: list[str], chooser: Chooser) -> Recognised:
    result, parts = Recognised(), 0
    for stream in untangle(spreadsheet.without_padding(text), markers):
        for form, reason, parsed in chooser.parse(stream.text, markers):
            if parsed.runs or not chooser.forced:
                result.reasons.setdefault(form.name, reason)
            join(result, form, parsed, stream)
            parts += 1
    if parts > 1:
        result.parsed.figures.sort(key=lambda figure: figure.line or 0)
    result.parsed.problems.sort(key=lambda problem: problem.line or 0)
    return result
