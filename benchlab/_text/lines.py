"""Text that remembers where its lines came from."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from typing import NamedTuple


class Text(NamedTuple):
    """`numbers` holds each line's number in the original, once that is no longer its own.

    Where `content` does not end in a newline, neither did the original: its end may be cut.
    """

    content: str
    numbers: Sequence[int] | None = None

    def lines(self) -> Iterator[tuple[int, str]]:
        """Every line, and after a final newline an empty one."""
        return zip(self.numbers or count(1), self.content.split("\n"), strict=False)

    def number(self, line: int) -> int:
        return line if self.numbers is None else self.numbers[min(line, len(self.numbers)) - 1]

    def rewritten(self, content: str) -> "Text":
        """Other content in as many lines."""
        return Text(content, self.numbers)


class Stream(NamedTuple):
    """One program's lines. If `superseded` is given, it is a diff's old side, with these lines."""

    text: Text
    label: str | None = None
    superseded: frozenset[int] | None = None


def from_lines(lines: Iterable[tuple[int, str]]) -> Text:
    pairs = list(lines) or [(1, "")]
    return Text("\n".join(line for _, line in pairs), [number for number, _ in pairs])
