"""A prefix of no known form, on only some of a log's runs.

A tool's own lines may begin alike too, as Phoronix's do with `Estimated`. So a beginning counts as
a prefix only if the lines that have it give figures or a device without it.
"""

import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from typing import NamedTuple

from .lines import Text
from .markers import search_for
from .prefixes import neighbours, prefix_of, without, word_patterns

_LONGEST_PREFIX = 200
# These bound the work on a huge log. A trial reads some lines round one marked line.
_MOST_TRIALS = 200
_TRIAL_LINES, _TRIAL_ABOVE, _TRIAL_BELOW = 300, 2**11, 2**18
_END_OF_WORD = re.compile(r"\S(?=\s|$)|[]:|]")
_TOOLS_MARKS = ("|", "#")  # a box's edge and a heading's mark are kept, if as much is read then
_NO_DIGITS = str.maketrans("", "", "0123456789")


class Prefix(NamedTuple):
    pattern: re.Pattern[str]
    example: str
    line: int  # where the example stands

    @property
    def is_numbers(self) -> bool:
        """Whether another run's rows may begin in the same way, and would lose a figure with it."""
        return not self.example.translate(_NO_DIGITS).strip(" .,")

    def removed_from(self, text: Text) -> Text:
        return text.changed(partial(without, self.pattern))


def find(text: Text, markers: set[str], count_read: Callable[[str], int]) -> list[Prefix]:
    """The prefixes. Of a line's beginnings, the longest behind which the most is read is one."""
    found: list[Prefix] = []
    content, trials = text.content, 0
    for start, line, beginnings in _alike_lines(content, markers):
        if any(prefix.pattern.match(line) for prefix in found):
            continue
        patterns = {words: prefix_of(word_patterns(words)) for words in beginnings}
        counts = {w: count_read(_lines_behind(patterns[w], content, start)) for w in beginnings}
        best = max(beginnings, key=lambda w: (counts[w], not w.endswith(_TOOLS_MARKS), len(w)))
        if counts[best]:
            number = text.number(content.count("\n", 0, start) + 1)
            found.append(Prefix(patterns[best], best, number))
        if (trials := trials + len(beginnings)) > _MOST_TRIALS:
            break
    return found


def _alike_lines(content: str, markers: set[str]) -> Iterator[tuple[int, str, list[str]]]:
    """Each kind of marked line that begins like its neighbours, and those beginnings."""
    seen: set[str] = set()
    for start, end in search_for(frozenset(markers)).marked_lines(content) if markers else ():
        line = content[start : min(end, start + 2 * _LONGEST_PREFIX)].lstrip(" ")
        if (kind := line.translate(_NO_DIGITS)) in seen or line.startswith("|"):  # a box's edge
            continue
        if beginnings := _shared_beginnings(line, neighbours(content, start, end), markers):
            seen.add(kind)
            yield start, line, beginnings


def _shared_beginnings(line: str, around: list[str], markers: set[str]) -> list[str]:
    """The words before the marker that the lines round it begin with too."""
    first = line[:1].translate(_NO_DIGITS)
    if not around or any(other.lstrip(" ")[:1].translate(_NO_DIGITS) != first for other in around):
        return []
    before = line[: min((line.find(m) for m in markers if m in line), default=0)]
    others = [word_patterns(other[: 2 * _LONGEST_PREFIX]) for other in around]
    shared = []
    for end in _END_OF_WORD.finditer(line, 0, len(before) + 1):
        words = word_patterns(before[: end.end()])
        if end.end() > len(before) or any(other[: len(words)] != words for other in others):
            break
        shared.append(before[: end.end()])
    return shared


def _lines_behind(prefix: re.Pattern[str], content: str, start: int) -> str:
    """What follows the prefix, on the lines round `start` that have it."""
    lines = re.compile(f"{prefix.pattern}(.*)", re.MULTILINE)
    matches = lines.finditer(content, max(start - _TRIAL_ABOVE, 0), start + _TRIAL_BELOW)
    return "".join(f"{match[1]}\n" for match in islice(matches, _TRIAL_LINES))
