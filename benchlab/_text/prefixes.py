"""What was put in front of a log's lines: quotes, comment marks, timestamps, labels.

A tool's own lines can begin like any of these (a Phoronix run may be named `2026-04-05 22:06`).
So a prefix is removed only where it also stands on a marked line: one with a format's marker.
"""

import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import lru_cache, partial
from itertools import groupby, takewhile
from operator import itemgetter

from . import diff
from .lines import Text, pieces, split_lines
from .markers import search_for

Spans = list[tuple[int, int]]  # where each marked line begins and ends

_MOST_STACKED = 4
_CLOCK = r"\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z| ?[-+]\d\d:?\d\d| UTC)?"
_TIME = rf"(?:\d{{4}}[-/]\d\d[-/]\d\d[T _]|(?:\w{{3}} )?\w{{3}} [ \d]\d )?{_CLOCK}"
_KNOWN_PREFIXES = tuple(
    re.compile(pattern)
    for pattern in (
        r" *>(?: ?>)* ?",  # mail
        r" *(?:#+|//+|;+(?= )|REM(?= )|\*(?= )) ?",  # comments
        r" *\|(?: (?!.* \|$)|$)",  # reStructuredText's line blocks; a box has a right edge too
        r"[^\t\n]+\t[^\t\n]+\t(?=\d{4}-\d\d-\d\dT)",  # the job and step of `gh run view --log`
        rf" *(?:\[{_TIME}\]|{_TIME}(?: [\w.-]+ [\w.-]+\[\d+\]:| \d\d[OE]\+?(?= ))?)"
        r":?(?: |$)",  # CI, the journal
        r"\[ *\d+\.\d+\] ?",  # seconds since the start
        r" *\d+(?:\t|$)",  # cat -n
    )
)
# INFO, [INFO], INFO:root:, INFO [name] or - name - INFO -
_LOG_LEVEL = re.compile(
    r" *(?:- (?:[\w.]+ - )?)?\[?(?:DEBUG|INFO)\]?(?::[\w.]+:|(?: -|:)?(?: \[[\w.]+\]:?)?(?: |$))"
)
# [1,0]<stdout>: or, from Open MPI 5, [prterun-n1-77@1,0]<stdout>:. A web page hides the <stdout>.
_MPI_TAG = r"\[(?:[\w.-]+@)?\d+,(\d+)\](?:<std\w+>)?:"
_MPI_TAGS = re.compile(_MPI_TAG)
_LABEL = re.compile(
    r" *(?:([\w.@-]+):(?: |$)"  # pdsh, srun
    rf"|{_MPI_TAG} ?"
    r"|\[([\w./-]+)\](?::? |:?$|:(?<=\D\d\]:))"  # torchrun, Intel MPI, kubectl
    r"|([\w.-]+[-_]\d+) +\|(?: |$)"  # docker compose
    r"|([\w./-]{1,200}?\.(?:log|out|txt|csv))[:-])"  # grep
)
_NOT_LABELS = ("Backend", "Platform", "Device", "Test", "INFO", "DEBUG", "WARN", "WARNING", "ERROR")
_DAY_OR_MONTH = "Mon|Tue|Wed|Thu|Fri|Sat|Sun|Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec"
# A line's words, of which a number, a gap or a date's name may differ from line to line.
_WORD = re.compile(rf"( *\d+)|( +)|({_DAY_OR_MONTH})\b|[^\W\d]+|.")
_VARYING_WORDS = (r" *\d+", " +", f"(?:{_DAY_OR_MONTH})")


def untangled(
    text: Text, markers: set[str], hints: set[str], depth: int = _MOST_STACKED
) -> Iterator[Text]:
    """Each program's lines without their prefixes, which may be stacked `depth` deep."""
    for _ in range(depth):
        spans = search_for(frozenset(markers)).marked_lines(text.content) if markers else []
        beginnings = {text.content[start : min(end, start + 200)] for start, end in spans}
        found = set(map(_known_prefix, beginnings))
        prefix = _prefix_of_neighbours([p for p in _KNOWN_PREFIXES if p in found], text, spans)
        if not prefix and _LABEL in found and (labels := _stream_labels(text, spans)):
            is_one_job = found == {_LABEL} and len(labels) == 1 and min(labels).isdigit()
            for stream in _by_label(_a_tag_a_line(text), labels, hints if is_one_job else set()):
                yield from untangled(stream, markers, hints, depth - 1)
            return
        prefix = prefix or _shared_prefix(text.content, spans, markers)
        if not prefix and _LOG_LEVEL in found:  # a logger wrote only some of the runs
            prefix = _prefix_of_neighbours([_LOG_LEVEL], text, spans)
        if prefix:
            text = text.changed(partial(_without, prefix))
        elif any(beginning[0] in " +-" for beginning in beginnings):
            for side in diff.sides(text, spans):
                yield from [side] if side is text else untangled(side, markers, hints, depth - 1)
            return
        else:
            break
    yield text


@lru_cache(maxsize=4096)
def _known_prefix(line: str) -> re.Pattern[str] | None:
    patterns = (*_KNOWN_PREFIXES, _LOG_LEVEL, _LABEL)
    return next((pattern for pattern in patterns if pattern.match(line)), None)


def _without(prefix: re.Pattern[str], lines: str) -> str:
    """A search leaps from newline to newline, where `^` would be tried at every character."""
    return re.sub(f"\n(?:{prefix.pattern})", "\n", "\n" + lines, flags=re.MULTILINE)[1:]


def _prefix_of_neighbours(
    prefixes: list[re.Pattern[str]], text: Text, spans: Spans
) -> re.Pattern[str] | None:
    """The first prefix that stands on a marked line, and on the line above or below it.

    One line alone proves nothing: a Phoronix result without a unit has `> Higher Is Better`.
    """
    for prefix in prefixes:
        for start, end in spans:
            if prefix.match(text.content[start:end]):
                around = _neighbours(text.content, start, end)
                if not around or any(map(prefix.match, around)):
                    return prefix
    return None


def _neighbours(content: str, start: int, end: int) -> list[str]:
    """The nearest lines above and below a line that are not blank."""
    above = content[max(start - 2000, 0) : start].rstrip("\n").rpartition("\n")[2]
    below = content[end : end + 2000].lstrip("\n").partition("\n")[0]
    return [line for line in (above, below) if line]


def before_marker(line: str, markers: set[str]) -> str:
    """The line up to its first marker; nothing if it has none."""
    return line[: min((line.find(m) for m in markers if m in line), default=0)]


def word_patterns(line: str) -> list[str]:
    """A pattern for each word of the line, in which any number or date fits another."""
    words = _WORD.finditer(line.lstrip(" "))
    return [_VARYING_WORDS[w.lastindex - 1] if w.lastindex else re.escape(w[0]) for w in words]


def _shared_prefix(content: str, spans: Spans, markers: set[str]) -> re.Pattern[str] | None:
    """Any other logger's prefix: the same beginning on each marked line and the line below it."""
    shared: list[str] | None = None
    for start, end in spans:
        line = content[start:end].lstrip(" ")[:200] or " "
        below = content[end + 1 : end + 200].partition("\n")[0].lstrip(" ") or line
        # Boxes, documents and diffs begin their lines alike too.
        is_alike = line[0] == below[0] or (line[0].isdigit() and below[0].isdigit())
        if not is_alike or line[0] in '|{"<*+' or (line[0] == "-" and line[1:2] != " "):
            return None
        before = before_marker(line, markers)
        lines = [word_patterns(before), word_patterns(below), *([shared] if shared else [])]
        columns = takewhile(lambda words: len(set(words)) == 1, zip(*lines, strict=False))
        if not (shared := [words[0] for words in columns]):
            return None
    # The tool's own indentation, and the mark of a heading, which the rows below it lack.
    while shared and (shared[-1] == " +" or (shared[-1] == r"\#" and len(shared) > 1)):
        shared.pop()
    if not shared or shared == [re.escape("-")]:
        return None
    ending = " ?" if shared[-1] in (":", r"\]", r"\|") else "(?: |$)"
    prefix = re.compile("^ *" + "".join(shared) + ending, re.MULTILINE)
    uses = enumerate(prefix.finditer(content), 1)
    return prefix if any(count > len(spans) for count, _ in uses) else None


def _split_label(line: str) -> tuple[str | None, str]:
    match = _LABEL.match(line)
    return (match[match.lastindex or 0], line[match.end() :]) if match else (None, line)


def _stream_labels(text: Text, spans: Spans) -> set[str]:
    """The labels of marked lines that tell programs apart.

    `Average: 5 GB/s` begins like one too, but true labels also stand on the lines round them.
    """
    content, is_among_labels = text.content, False
    on_marked_lines: Counter[str] = Counter()
    of_records: set[str] = set()
    for start, end in spans:
        label, rest = _split_label(content[start:end])
        if label is not None:
            on_marked_lines[label] += 1
            around = _neighbours(content, start, end)
            if all(map(_LABEL.match, around)):
                is_among_labels |= bool(around and rest)
                if rest.startswith('{"'):  # all that the program wrote may be such lines
                    of_records.add(label)
    if not is_among_labels:
        return of_records
    # A key such as `Test:` comes once for each result; a label stands on other lines too.
    uses: Counter[str | None] = Counter()
    candidates = on_marked_lines.keys() - _NOT_LABELS
    for piece in pieces(content):
        uses.update(_split_label(line)[0] for line in piece.split("\n"))
        if (
            labels := {name for name in candidates if uses[name] > on_marked_lines[name]}
        ) == candidates:
            break
    return labels | of_records


def _a_tag_a_line(text: Text) -> Text:
    """mpirun tags each piece of output as it arrives, also in the middle of a line."""

    def parts(line: str) -> list[str]:
        before, *tagged = _MPI_TAGS.split(line)
        if len(tagged) <= 2 or before.strip():
            return [line]
        ranks = groupby(zip(tagged[::2], tagged[1::2], strict=True), itemgetter(0))
        return [f"[1,{rank}]:{''.join(piece for _, piece in own)}".rstrip() for rank, own in ranks]

    return split_lines(text, parts) if _MPI_TAGS.search(text.content) else text


def _by_label(text: Text, labels: set[str], hints: set[str]) -> Iterator[Text]:
    """A stream for each label, and one for all other lines.

    `hints` are for a job in which one rank prints the results. A line with one goes to that rank's
    stream whoever wrote it, since it may be the job's command or another rank's failure.
    """
    lines: dict[str | None, list[str]] = defaultdict(list)
    numbers: dict[str | None, array[int]] = defaultdict(lambda: array("I"))
    last = None
    for number, line in text.lines():
        label, rest = _split_label(line)
        if label not in labels and any(map(line.__contains__, hints)):
            label, rest = min(labels), rest if label and label.isdigit() else line
        last = label if label in labels else None
        lines[last].append(line if last is None else rest)
        numbers[last].append(number)
    for label in list(lines):
        ending = [] if label == last else [""]
        content = "\n".join(lines.pop(label) + ending)
        yield Text(content, numbers[label], label or text.label, text.removed)
