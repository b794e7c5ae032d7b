"""clpeak's console text: a method for each rule of clpeak.lark.

`layout` then says which rows are a test's, and `runs` which tests are a device's.
"""

from typing import NamedTuple

from lark import Token, Transformer, v_args

from ..fields import collapse, integer
from ..logs import Noise, Unread, count_rows, cut_line, line_of, parse_log
from ..records import Parsed, Status
from . import facts, layout, runs
from .printed import (
    Backend,
    Ending,
    Garbled,
    Header,
    OtherProgram,
    Part,
    Platform,
    Property,
    Row,
    Suspect,
    Title,
    Version,
)


class _Outcome(NamedTuple):
    """What follows a row's label: the rest of a `Row`."""

    line: int
    value: str | None
    unit: str | None = None
    status: Status = "ok"
    note: str | None = None


@v_args(inline=True)
class _ToParts(Transformer[Token, list[Part]]):
    def start(self, *children: Part | list[Part]) -> list[Part]:
        parts: list[Part] = []
        for child in children:
            parts += child if isinstance(child, list) else [child]
        return parts

    def backend(self, name: Token) -> Backend:
        return Backend(line_of(name), name.strip().removesuffix(" backend ==="))

    def platform(self, name: Token) -> Platform:
        return Platform(line_of(name), name.strip())

    def device(self, heading: Token, name: Token, *properties: Property) -> Header:
        backend, _, number = heading.removesuffix(":").partition("Device")
        return Header(
            line_of(heading), properties, name.strip(), collapse(backend), integer(number)
        )

    def headless_device(self, *properties: Property) -> Header:
        return Header(properties[0].line, properties)

    def property(self, key: Token, value: Token) -> Property:
        return Property(line_of(key), key.rstrip(" :"), value.strip())

    def test(self, title: Title, *body: layout.Line) -> list[Part]:
        count_rows(sum(isinstance(line, Row) and line.value is not None for line in body))
        return layout.tests_in(title, body)

    def untitled(self, *body: layout.Line) -> list[Part]:
        return layout.tests_in(None, body)

    def title(self, words: Token, qualifier: str | None, bracket: str = "") -> Title:
        unit, _, rest = bracket.lstrip(" (").partition(")")
        text, indent = words.lstrip("#*>_- ") + (qualifier or ""), layout.indent_of(words)
        return Title(words.type, text, unit or None, line_of(words), indent, "(continued)" in rest)

    def row(self, label: Token, outcome: Token | _Outcome | str) -> Row | Garbled:
        if isinstance(outcome, Token):
            return Row(label, line_of(label), outcome.strip())
        return Row(label, *outcome) if isinstance(outcome, _Outcome) else Garbled(label, outcome)

    def measure(self, amount: Token, unit: Token | None, comment: str = "") -> _Outcome:
        comment = comment.strip()
        note = None if comment.startswith("(was ") else comment.strip("()") or None
        return _Outcome(line_of(amount), amount.strip(), unit and unit.strip(), note=note)

    def displaced(self, figure: Token | _Outcome) -> _Outcome:
        return _Outcome(line_of(figure), figure.strip()) if isinstance(figure, Token) else figure

    def failure(self, reason: Token) -> _Outcome:
        return _Outcome(line_of(reason), None, None, *facts.verdict(reason.strip()))

    def garbled(self, words: Token) -> str:
        return " ".join(words.split())

    def verdict(self, words: Token) -> Row:
        return Row(words, line_of(words), None, None, *facts.verdict(" ".join(words.split())))

    def joined_lines(self, text: Token) -> Unread:
        return Unread(line_of(text), "several lines seem to have been joined or marked up")

    def fragment(self, text: Token) -> Suspect:
        return Suspect(line_of(text), f"'{collapse(text)}' is cut short by the next run")

    def other(self, lines: Token) -> Token:
        return lines

    def version(self, number: Token) -> Version:
        return Version(line_of(number), number.strip())

    def remark(self, text: Token) -> Noise:
        return Noise(line_of(text))

    def ending(self, text: Token) -> Ending:
        if text.type == "NO_PLATFORMS":
            return Ending(line_of(text), "clpeak found no OpenCL platform", is_whole_run=True)
        if text.type == "BUILD_LOG":
            return Ending(line_of(text), "clpeak could not build its kernels for this device")
        return Ending(line_of(text), None)

    def ze_peak(self, text: Token) -> OtherProgram:
        return OtherProgram(line_of(text), "ze_peak")


def parse(text: str) -> Parsed:
    return runs.assemble(parse_log("clpeak", _ToParts, text), cut_line(text))
