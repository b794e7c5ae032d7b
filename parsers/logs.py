"""Running a grammar and its Transformer over a console log."""

from collections import Counter
from collections.abc import Collection, Hashable, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, NamedTuple

from lark import Token, Transformer

from ..grammars import load
from .fields import collapse
from .records import check_figure_count


class Noise(NamedTuple):
    """A line of the tool's own that says nothing new."""

    line: int


class Unread(NamedTuple):
    """A line that looks like a result, but is in no form that the tool prints."""

    line: int
    reason: str


@dataclass(slots=True)
class _Count:
    figures: int = 0
    in_a_row: int = 1


_count: ContextVar[_Count] = ContextVar("count")  # of the parse that is under way


def parse_log(grammar: str, transformer: type[Transformer[Token, Any]], text: str) -> Any:
    """What the transformer makes of the start rule. Grammars expect a newline after each line."""
    _count.set(_Count())
    return load(grammar, transformer).parse(text if text.endswith("\n") else text + "\n")


def count_rows(rows: int = 1, figures_each: int | None = None) -> None:
    """For a transformer's rows, so that a log with too many is refused without being read whole.

    `figures_each` holds for later rows too.
    """
    count = _count.get()
    count.in_a_row = figures_each or count.in_a_row
    count.figures += rows * count.in_a_row
    check_figure_count(count.figures)


def cut_line(text: str) -> int | None:
    """The last line's number if no newline ends it, which means that its end may be lost."""
    return None if text.endswith("\n") else text.count("\n") + 1


def line_of(token: Token) -> int:
    return token.line or 1


def lines_below(token: Token) -> int:
    """How many lines the token has below its first."""
    return token.rstrip().count("\n")


def with_lines_below(count: int) -> str:
    """For a warning that stands for further lines."""
    return f", with the {count} lines below" if count else ""


def unread_figures(text: Token | None) -> list[Unread]:
    """Other text on a line of the tool's is reported if a figure may be in it."""
    has_digits = text and any(map(str.isdigit, text))
    return [Unread(line_of(text), f"'{collapse(text)}'")] if text and has_digits else []


def agreed(values: Collection[str | None]) -> str | None:
    """What all of several jobs' headers state, which holds whichever job printed a row."""
    return next(iter(values)) if len(set(values)) == 1 else None


def are_interleaved(earlier: Sequence[Hashable], later: Sequence[Hashable]) -> bool:
    """Whether two jobs wrote to one log at once, given the tests under two successive headers.

    The second header then stands above the rest of the first job too: tests that the first
    lacks come twice. A further run that merely lost its header would begin with the first test.
    """
    repeated = {test for test, count in Counter(later).items() if count > 1}
    return not repeated.issubset(earlier) and repeated.isdisjoint(earlier[:1])
