"""Results that a prefix of no known form hides, where only some of a log's lines have it.

They are reported and not read: with the prefix gone, the lines of two jobs could run together, and
a figure go to the wrong card. A tool's own lines may begin alike too, as Phoronix's do with
`Estimated`, so each beginning is tried: the lines that have it are parsed with it and without.
"""

import re
from collections.abc import Callable, Iterator
from itertools import islice

from benchlab._text.lines import Text
from benchlab._text.markers import search_for
from benchlab._text.prefixes import before_marker, word_patterns
from benchlab.parsers.records import Figure, Problem

ReadFigures = Callable[[str], list[Figure]]

# These bound the work on a huge log.
_MOST_SUSPECTS, _MOST_TRIED_BEGINNINGS = 10_000, 200
_TRIAL_LINES, _TRIAL_CHARACTERS_ABOVE, _TRIAL_CHARACTERS_BELOW = 300, 2**11, 2**18

# A line and the next, if their first characters are equal or both digits.
_ALIKE_LINES = re.compile(
    r" *+(?=(?P<first>\D)|)(?P<line>.{1,400}+).*+\s++(?=(?(first)(?P=first)|\d))(?P<next>.{1,400})"
)
_END_OF_WORD = re.compile(r"\S(?=\s|$)|[]:|]")
_WITHOUT_HEX_DIGITS = str.maketrans("", "", "0123456789abcdef")


def hidden_results(text: Text, markers: set[str], read: ReadFigures) -> Iterator[Problem]:
    """A warning for each prefix that hides results, at the first marked line that has it."""
    reported: list[re.Pattern[str]] = []
    for start, beginning in islice(_beginnings(text.content, markers), _MOST_TRIED_BEGINNINGS):
        prefix = re.compile("^ *" + "".join(word_patterns(beginning)) + "[ \t]?", re.MULTILINE)
        is_new = not any(earlier.match(text.content, start) for earlier in reported)
        if is_new and _hides_results(prefix, beginning, _excerpt(text.content, start), read):
            reported.append(prefix)
            yield Problem(
                text.number(text.content.count("\n", 0, start) + 1),
                f"results behind '{beginning}' are lost or misnamed, as only some lines have "
                "that prefix: remove it, or give those lines a file of their own",
            )


def _beginnings(content: str, markers: set[str]) -> Iterator[tuple[int, str]]:
    """The words before a marker that the next line begins with too, and where their line starts.

    The longest comes first. Of pairs of lines that differ only in numbers, one is looked at.
    """
    seen: set[str] = set()
    for start, _ in search_for(frozenset(markers)).marked_lines(content) if markers else ():
        pair = _ALIKE_LINES.match(content, start)
        if not pair or (suspect := pair[0].translate(_WITHOUT_HEX_DIGITS)) in seen:
            continue
        if len(seen) == _MOST_SUSPECTS:
            return
        seen.add(suspect)
        line = pair["line"]
        before = before_marker(line, markers)
        if before.startswith("|") and " | " not in before:  # a box's row, not a logger's columns
            continue
        next_words = word_patterns(pair["next"])
        ends = [end.end() for end in _END_OF_WORD.finditer(line) if end.end() <= len(before)]
        for end in reversed(ends):
            words = word_patterns(line[:end])
            if next_words[: len(words)] == words and line[:end] != "|":
                yield start, line[:end]


def _excerpt(content: str, start: int) -> str:
    return content[max(start - _TRIAL_CHARACTERS_ABOVE, 0) : start + _TRIAL_CHARACTERS_BELOW]


def _hides_results(prefix: re.Pattern[str], example: str, excerpt: str, read: ReadFigures) -> bool:
    matches = re.finditer(f"{prefix.pattern}(.*)", excerpt, re.MULTILINE)
    lines = list(islice(matches, _TRIAL_LINES))
    bare = _measured(read("".join(f"{line[1]}\n" for line in lines)))
    if not bare:
        return False
    prefixed = _measured(read("".join(f"{line[0]}\n" for line in lines)))
    if len(bare) > len(prefixed):
        return True
    # Free names, such as Phoronix's, take a prefix in, but may also share a first word of their
    # own. Only a prefix stands alone on what was a blank line.
    return bare != prefixed and not example.isalpha() and any(not line[1] for line in lines)


def _measured(figures: list[Figure]) -> list[tuple[object, ...]]:
    return [(f.run.system, f.case, f.value) for f in figures if f.value is not None]
