"""What was put in front of a log's lines: quotes, comment marks, timestamps, labels.

A tool's own lines can begin like any of these (a Phoronix run may be named `2026-04-05 22:06`).
So a prefix is removed only where it also stands on a marked line: one with a format's marker.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import takewhile

from . import diff
from .lines import Stream, Text, from_lines

_CLOCK = r"\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z| ?[-+]\d\d:?\d\d| UTC)?"
_TIME = rf"(?:\d{{4}}[-/]\d\d[-/]\d\d[T _]|(?:\w{{3}} )?\w{{3}} [ \d]\d )?{_CLOCK}"
_MARKS = tuple(
    re.compile(pattern, re.MULTILINE)
    for pattern in (
        r"^ *>(?: ?>)* ?",  # mail
        r"^ *(?:#+|//+|;+(?= )|REM(?= )|\*(?= )) ?",  # comments
        r"^[^\t\n]+\t[^\t\n]+\t(?=\d{4}-\d\d-\d\dT)",  # the job and step of `gh run view --log`
        rf"^ *(?:\[{_TIME}\]|{_TIME}(?: [\w.-]+ [\w.-]+\[\d+\]:| \d\d[OE]\+?(?= ))?)"
        r":?(?: |$)",  # CI, the journal
        r"^\[ *\d+\.\d+\] ?",  # seconds since the start
        r"^ *\d+(?:\t|$)",  # cat -n
    )
)
# pdsh and srun; mpirun; torchrun, Intel MPI and kubectl; docker compose; grep
_LABEL = re.compile(
    r" *(?:([\w.@-]+):(?: |$)|\[\d+,(\d+)\]<std\w+>: ?|\[([\w./-]+)\](?::? |:?$|:(?<=\D\d\]:))"
    r"|([\w.-]+[-_]\d+) +\|(?: |$)|([\w./-]{1,200}?\.(?:log|out|txt|csv))[:-])"
)
_NOT_LABELS = ("Backend", "Platform", "Device", "Test", "INFO", "DEBUG", "WARN", "WARNING", "ERROR")
_DAY_OR_MONTH = "Mon|Tue|Wed|Thu|Fri|Sat|Sun|Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec"
_PIECE = re.compile(rf"( *\d+)|( +)|({_DAY_OR_MONTH})\b|[^\W\d]+|.")
_SHAPES = (r" *\d+", " +", f"(?:{_DAY_OR_MONTH})")


def marked_spans(content: str, markers: list[str]) -> list[tuple[int, int]]:
    """Where each marked line begins and ends."""
    spans = {}
    for marker in markers:
        position = content.find(marker)
        while position >= 0:
            end = content.find("\n", position)
            end = len(content) if end < 0 else end
            spans[content.rfind("\n", 0, position) + 1] = end
            position = content.find(marker, end)
    return list(spans.items())


@lru_cache(maxsize=4096)
def _prefix_of(beginning: str) -> re.Pattern[str] | None:
    return next((pattern for pattern in (*_MARKS, _LABEL) if pattern.match(beginning)), None)


def untangle(text: Text, markers: list[str], depth: int = 4) -> Iterator[Stream]:
    """Each program's lines without their prefixes, which may be stacked `depth` deep."""
    content = text.content
    spans = marked_spans(content, markers)
    beginnings = {content[start : min(end, start + 200)] for start, end in spans}
    found = set(map(_prefix_of, beginnings)) if depth else set()
    mark = next((m for m in _MARKS if m in found and _is_on_neighbours(m, content, spans)), None)
    if not mark and _LABEL in found and (labels := _stream_labels(content, spans)):
        for label, part in _by_label(text, labels):
            for stream in untangle(part, markers, depth - 1):
                yield stream._replace(label=stream.label or label)
    elif mark := mark or (_shared_prefix(content, spans, markers) if depth else None):
        bare = "\n".join([line.rstrip(" ") for line in mark.sub("", content).split("\n")])
        yield from untangle(text.rewritten(bare), markers, depth - 1)
    elif any(beginning[0] in " +-" for beginning in beginnings):
        yield from diff.sides(text, markers)
    else:
        yield Stream(text)


def _is_on_neighbours(mark: re.Pattern[str], content: str, spans: list[tuple[int, int]]) -> bool:
    """A result without a unit has the line `> Higher Is Better`, which is no quotation."""
    for start, end in spans:
        if mark.match(content[start:end]):
            above = content[max(start - 2000, 0) : start].rstrip("\n").rpartition("\n")[2]
            below = content[end : end + 2000].lstrip("\n").partition("\n")[0]
            if mark.match(above) or mark.match(below) or not (above or below):
                return True
    return False


def _shape(line: str) -> list[str]:
    """A pattern for each piece of the line, in which any number or date fits another."""
    pieces = _PIECE.finditer(line.lstrip(" "))
    return [_SHAPES[p.lastindex - 1] if p.lastindex else re.escape(p[0]) for p in pieces]


def _shared_prefix(
    content: str, spans: list[tuple[int, int]], markers: list[str]
) -> re.Pattern[str] | None:
    """Any other logger's prefix: the same beginning on each marked line and the line below it."""
    shared: list[str] | None = None
    for start, end in spans:
        line = content[start:end].lstrip(" ")[:200] or " "
        below = content[end + 1 : end + 200].partition("\n")[0].lstrip(" ") or line
        # Boxes, documents and diffs begin their lines alike too.
        is_alike = line[0] == below[0] or (line[0].isdigit() and below[0].isdigit())
        if not is_alike or line[0] in '|{"<*+' or (line[0] == "-" and line[1:2] != " "):
            return None
        before = line[: min((line.find(m) for m in markers if m in line), default=0)]
        columns = zip(
            _shape(before), _shape(below), *([] if shared is None else [shared]), strict=False
        )
        shared = [same[0] for same in takewhile(lambda same: len(set(same)) == 1, columns)]
    while shared and shared[-1] == " +":  # the tool's own indentation
        shared.pop()
    if not shared or shared == [re.escape("-")]:
        return None
    ending = " ?" if shared[-1] in (":", r"\]", r"\|") else "(?: |$)"
    prefix = re.compile("^ *" + "".join(shared) + ending, re.MULTILINE)
    return prefix if len(prefix.findall(content)) > len(spans) else None


def _label_of(line: str) -> tuple[str | None, str]:
    match = _LABEL.match(line)
    return (match[match.lastindex or 0], line[match.end() :]) if match else (None, line)


def _stream_labels(content: str, spans: list[tuple[int, int]]) -> set[str]:
    """`Average: 5 GB/s` begins like a label too. True labels recur, on neighbouring lines."""
    labels, is_among_labels = set(), False
    for start, end in spans:
        label, rest = _label_of(content[start:end])
        if label is not None:
            labels.add(label)
            before = content[content.rfind("\n", 0, max(start - 1, 0)) + 1 : start]
            after = content[end + 1 : end + 200].partition("\n")[0]
            around = [line.rstrip("\n") for line in (before, after) if line]
            is_among_labels |= bool(around) and all(map(_LABEL.match, around)) and rest[:1] != ""
    if not is_among_labels:
        return set()
    lines = [_label_of(line) for line in content.split("\n")]
    counts = Counter(label for label, _ in lines)
    # A key such as `Test:` comes once for each result; a label stands on most of a log's lines.
    marked = Counter(_label_of(content[start:end])[0] for start, end in spans)
    return {label for label in labels if counts[label] > marked[label] and label not in _NOT_LABELS}


def _by_label(text: Text, labels: set[str]) -> Iterator[tuple[str | None, Text]]:
    streams: dict[str | None, list[tuple[int, str]]] = defaultdict(list)
    last = None
    for number, line in text.lines():
        label, rest = _label_of(line)
        last = label if label in labels else None
        streams[last].append((number, line if last is None else rest))
    for label, lines in streams.items():
        ending = [] if label == last else [(lines[-1][0], "")]
        yield label, from_lines(lines + ending)
