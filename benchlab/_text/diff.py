"""A log shown as a diff: its new side, and its old one."""

import re
from array import array
from bisect import bisect_right
from collections.abc import Iterator
from itertools import compress, count

from .lines import Text

_Place = tuple[int, int]  # a line's number in the content, and where it begins

_SIGN = re.compile(r"( *)[-+](?![-+])")
_BULLET = re.compile(r"- \S")
_SIGN_ON_A_LATER_LINE = re.compile("\n" + _SIGN.pattern)


def sides(text: Text, marked: list[tuple[int, int]]) -> Iterator[Text]:
    """The new side, and the old one if lines were removed. Any other text is its own new side.

    `marked` says where each line with a format's marker begins and ends.
    """
    signs = _signs(text.content, marked)
    if not signs:
        yield text
        return
    yield _side(text, signs, without="-")
    if removed := frozenset(text.number(line) for (line, _), sign in signs.items() if sign == "-"):
        yield _side(text, signs, without="+")._replace(removed=removed)


def _signs(content: str, marked: list[tuple[int, int]]) -> dict[_Place, str]:
    """The sign of each added or removed line."""
    first = _SIGN.match(content)
    signed = [*([first] if first else []), *_SIGN_ON_A_LATER_LINE.finditer(content)]
    if not signed:
        return {}
    margin = min(len(match[1]) for match in signed)
    # In a diff every line has a sign or a blank at the margin, so the marked line above a signed
    # one tells whether that is part of a diff. A `+` line is also part of one if the next marked
    # line has a `+`, as where a diff follows a plain log.
    starts = [start for start, _ in marked]
    edges = [content[start : min(end, start + margin + 1)] for start, end in marked]
    signs, line, counted, are_bullets = {}, 1, 0, True
    for start in (match.start(1) for match in signed if len(match[1]) == margin):
        below = bisect_right(starts, start)
        is_added = content[start + margin] == "+" and edges[below : below + 1] == ["+"]
        if is_added or edges[max(below - 1, 0)].lstrip(" ") in ("", "+", "-"):
            line, counted = line + content.count("\n", counted, start), start
            signs[line, start] = content[start + margin]
            are_bullets = are_bullets and _BULLET.match(content, start + margin) is not None
    if "+" not in signs.values() and {edge.lstrip(" ") for edge in edges} == {"-"}:
        return dict.fromkeys(signs, "+")  # the log is written as a list
    return {} if are_bullets else signs  # or a list stands beside it


def _side(text: Text, signs: dict[_Place, str], without: str) -> Text:
    """The text without the lines of one sign, and with a blank in place of each other sign."""
    content, parts, done = text.content, [], 0
    is_kept = bytearray([True]) * (content.count("\n") + 1)
    for (line, start), sign in signs.items():
        end = len(content) if (end := content.find("\n", start)) < 0 else end
        parts.append(content[done:start])
        if sign == without:
            is_kept[line - 1], done = False, end + 1
        else:
            signed = content[start:end]
            parts.append(signed.replace(signed.lstrip(" ")[0], " ", 1).rstrip())
            done = end
    is_kept[-1] = True  # if the last line is dropped, an empty one is left
    numbers = array("I", map(text.number, compress(count(1), is_kept)))
    return Text("".join([*parts, content[done:]]), numbers, text.label)
