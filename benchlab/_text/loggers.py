"""A prefix of no known form, on only some of a log's runs.

A tool's own lines may begin alike too, as Phoronix's do with `Estimated`. So a beginning counts as
a prefix only if the lines that have it give figures or a device without it.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from operator import attrgetter
from typing import NamedTuple

from .lines import Text
from .markers import search_for
from .prefixes import neighbours, prefix_of, without, word_patterns

_LINE_HEAD = 400
# These bound the work on a huge log. A trial reads some lines round one marked line.
_MOST_KINDS, _LOOKS_AT_A_KIND, _MOST_TRIALS = 10_000, 5, 200
_TRIAL_LINES, _TRIAL_ABOVE, _TRIAL_BELOW = 300, 2**11, 2**18
# The first characters agree, or both are digits. This quickly turns away most lines, and boxes.
_BEGINS_AS_THE_NEXT = re.compile(r" *+(?:([^\d|]).*+\s++\1|\d.*+\s++\d)")
_END_OF_WORD = re.compile(r"\S(?=\s|$)|[]:|]")
_TOOLS_MARKS = ("|", "#")  # a box's edge and a heading's mark are kept, if as much is read then
_NO_NUMBERS = str.maketrans("", "", "0123456789abcdef")  # lines of a kind differ only in these


class _Prefix(NamedTuple):
    pattern: re.Pattern[str]
    example: str
    start: int  # of the line on which the example stands


def without_prefixes(
    text: Text, markers: set[str], count_read: Callable[[str], int]
) -> tuple[Text, list[tuple[int, str]]]:
    """The text without its prefixes, and a line and a warning for each that had to stay."""
    content, warnings = text.content, []
    prefixes = _find(content, markers, count_read)
    for prefix in prefixes:
        if reason := _reason_to_keep(prefix, prefixes, content):
            line = text.number(content.count("\n", 0, prefix.start) + 1)
            warnings.append((line, f"not read: results behind '{prefix.example}', {reason}"))
        else:
            text = text.changed(partial(without, prefix.pattern))
    return text, warnings


def _reason_to_keep(prefix: _Prefix, prefixes: list[_Prefix], content: str) -> str | None:
    if not prefix.example.strip("0123456789 .,"):
        return "as rows may begin with such numbers too"
    for other in prefixes:
        first, second = sorted((prefix, other), key=attrgetter("start"))
        is_same_logger = first.pattern.match(second.example) or second.pattern.match(first.example)
        if not is_same_logger and first.pattern.search(content, second.start):
            return f"as they alternate with those behind '{other.example}'"
    return None


def _find(content: str, markers: set[str], count_read: Callable[[str], int]) -> list[_Prefix]:
    """Of a line's beginnings, the prefix is the longest behind which the most is read."""
    found: list[_Prefix] = []
    trials = 0
    for start, line, beginnings in _alike_lines(content, markers):
        if any(prefix.pattern.match(line) for prefix in found):
            continue
        patterns = {words: prefix_of(word_patterns(words)) for words in beginnings}
        counts = {w: count_read(_lines_behind(patterns[w], content, start)) for w in beginnings}
        best = max(beginnings, key=lambda w: (counts[w], not w.endswith(_TOOLS_MARKS), len(w)))
        if counts[best]:
            found.append(_Prefix(patterns[best], best, start))
        if (trials := trials + len(beginnings)) > _MOST_TRIALS:
            break
    return found


def _alike_lines(content: str, markers: set[str]) -> Iterator[tuple[int, str, list[str]]]:
    """Each kind of marked line that begins like its neighbours, and those beginnings."""
    looks: Counter[str] = Counter()
    for start, end in search_for(frozenset(markers)).marked_lines(content) if markers else ():
        if not _BEGINS_AS_THE_NEXT.match(content, start):
            continue
        line = content[start : min(end, start + _LINE_HEAD)].lstrip(" ")
        kind = line.translate(_NO_NUMBERS)
        if looks[kind] >= _LOOKS_AT_A_KIND:
            continue
        if len(looks) > _MOST_KINDS:
            return
        beginnings = _shared_beginnings(line, neighbours(content, start, end), markers)
        looks[kind] += _LOOKS_AT_A_KIND if beginnings else 1
        if beginnings:
            yield start, line, beginnings


def _shared_beginnings(line: str, around: list[str], markers: set[str]) -> list[str]:
    """The words before the marker that the lines round it begin with too."""
    marker = min((line.find(m) for m in markers if m in line), default=0)
    others = [word_patterns(other[:_LINE_HEAD]) for other in around if marker]
    shared = []
    for end in _END_OF_WORD.finditer(line):
        words = word_patterns(line[: end.end()])
        if end.end() > marker or any(other[: len(words)] != words for other in others):
            break
        shared.append(line[: end.end()])
    return shared


def _lines_behind(prefix: re.Pattern[str], content: str, start: int) -> str:
    """What follows the prefix, on the lines round `start` that have it."""
    lines = re.compile(f"{prefix.pattern}(.*)", re.MULTILINE)
    matches = lines.finditer(content, max(start - _TRIAL_ABOVE, 0), start + _TRIAL_BELOW)
    return "".join(f"{match[1]}\n" for match in islice(matches, _TRIAL_LINES))
