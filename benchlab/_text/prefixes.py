"""What was put in front of a log's lines: quotes, comment marks, timestamps, labels, a diff.

A tool's own lines can begin like any of these (a Phoronix run may be named `2026-04-05 22:06`).
So a prefix is removed only where it also stands on a marked line: one with a format's marker.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import compress
from typing import NamedTuple

from .lines import Text, from_lines

_CLOCK = r"\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z| ?[-+]\d\d:?\d\d| UTC)?"
_TIME = rf"(?:\d{{4}}[-/]\d\d[-/]\d\d[T _]|(?:\w{{3}} )?\w{{3}} [ \d]\d )?{_CLOCK}"
_MARKS = tuple(
    re.compile(pattern, re.MULTILINE)
    for pattern in (
        r"^ *>(?: ?>)* ?",  # mail
        r"^ *(?:#+|//+|%+|;+(?= )|REM(?= )|\*(?= )) ?",  # comments
        r"^[^\t\n]+\t[^\t\n]+\t(?=\d{4}-\d\d-\d\dT)",  # the job and step of `gh run view --log`
        rf"^ *(?:\[{_TIME}\]|{_TIME}(?: [\w.-]+ [\w.-]+\[\d+\]:| \d\d[OE]\+?(?= ))?)"
        r":?(?: |$)",  # CI, the journal
        r"^\[ *\d+\.\d+\] ?",  # seconds since the start
        r"^ *\d+(?:\t|$)",  # cat -n
    )
)
# pdsh and srun; mpirun; torchrun and Intel MPI; docker compose
_LABEL = re.compile(
    r" *(?:([\w.@-]+):(?: |$)|\[\d+,(\d+)\]<std\w+>: ?|\[(\w+)\](?::? |:?$|:(?<=\D\d\]:))"
    r"|([\w.-]+[-_]\d+) +\|(?: |$))"
)
_SIGNED = re.compile(r"\n( *)[-+](?![-+])")


class Stream(NamedTuple):
    """One program's lines. If `superseded` is given, it is a diff's old side, with these lines."""

    text: Text
    label: str | None = None
    superseded: frozenset[int] | None = None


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
    if mark := next((mark for mark in _MARKS if mark in found), None):
        bare = "\n".join([line.rstrip(" ") for line in mark.sub("", content).split("\n")])
        yield from untangle(text.rewritten(bare), markers, depth - 1)
    elif _LABEL in found and (labels := _stream_labels(content, spans)):
        for label, part in _by_label(text, labels):
            for stream in untangle(part, markers, depth - 1):
                yield stream._replace(label=stream.label or label)
    elif _SIGNED.search("\n" + content):
        yield from _sides_of_diff(text, markers)
    else:
        yield Stream(text)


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
    return {
        label
        for label in labels
        if counts[label] > marked[label] and label not in ("Backend", "Platform", "Device", "Test")
    }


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


def _sides_of_diff(text: Text, markers: list[str]) -> Iterator[Stream]:
    lines = list(text.lines())
    margin = min(len(indent) for indent in _SIGNED.findall("\n" + text.content))
    firsts = [line[margin : margin + 1] if not line[:margin].strip() else "?" for _, line in lines]
    is_marked = [any(marker in line for marker in markers) for _, line in lines]
    of_marked = list(compress(firsts, is_marked))
    # In a diff every line has a sign or a blank in front, the last marked one too.
    in_diff = bool(of_marked) and of_marked[0] in " +-"
    signs = []
    for (_, line), first, marked in zip(lines, firsts, is_marked, strict=True):
        in_diff = first in " +-" if marked else in_diff
        is_signed = in_diff and first in ("+", "-") and not line.startswith(first * 2, margin)
        signs.append(first if is_signed else "")
    if "+" not in signs and set(of_marked) == {"-"}:
        signs = ["+" if sign else "" for sign in signs]  # a list, not a diff

    def side(without: str) -> Text:
        kept = [
            (number, line.replace(sign, " ", 1).rstrip() if sign else line)
            for (number, line), sign in zip(lines, signs, strict=True)
            if sign != without
        ]
        return from_lines([*kept, (lines[-1][0], "")] if signs[-1] == without else kept)

    yield Stream(side("-") if any(signs) else text)
    if "-" in signs:
        old = frozenset(n for (n, _), sign in zip(lines, signs, strict=True) if sign == "-")
        yield Stream(side("+"), superseded=old)
