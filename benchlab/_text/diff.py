"""A log shown as a diff: its new side, and its old one."""

import re
from collections.abc import Iterator
from itertools import compress

from .lines import Stream, Text, from_lines

_SIGNED = re.compile(r"\n( *)[-+](?![-+])")


def sides(text: Text, markers: list[str]) -> Iterator[Stream]:
    """The text as it is, if it is no diff."""
    if not (indents := _SIGNED.findall("\n" + text.content)):
        yield Stream(text)
        return
    lines, margin = list(text.lines()), min(map(len, indents))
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
