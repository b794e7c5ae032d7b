"""What each line of nvbandwidth's text says, with a method for each rule of nvbandwidth.lark."""

from typing import NamedTuple

from lark import Token, Transformer, v_args

from ..fields import collapse, split_bracket
from ..logs import Noise, Unread, count_rows, line_of, lines_below
from .invocation import Cell, Gpu, Options

_PARTS = {"Read1": 0, "Write1": 0, "Read2": 1, "Write2": 1, "Total": 2}


class Command(NamedTuple):
    line: int
    options: Options


class Banner(NamedTuple):
    line: int
    version: str


class Fact(NamedTuple):
    line: int
    key: str
    value: str | None


class Host(NamedTuple):
    line: int
    name: str


class Device(NamedTuple):
    line: int
    gpu: Gpu
    rank: int | None = None


class Running(NamedTuple):
    line: int
    test: str


class Waived(NamedTuple):
    line: int
    test: str | None
    reason: str | None


class Error(NamedTuple):
    line: int
    message: str
    is_own: bool  # no other program words it so


class PerfCell(NamedTuple):
    line: int
    test: str
    unit: str
    cell: Cell


class Caption(NamedTuple):
    line: int
    title: str
    unit: str | None
    part: int | None  # which of a bidirectional test's three matrices follows


class Columns(NamedTuple):
    line: int
    numbers: list[int]


class Row(NamedTuple):
    line: int
    number: int
    peer: int | None
    cells: list[str]  # none, where the line only begins like a row
    lines_below: int = 0  # that also only begin so


class Sum(NamedTuple):
    line: int
    test: str
    total: str


class Closing(NamedTuple):
    line: int


Header = Banner | Fact | Host | Device
Result = Running | Waived | Error | PerfCell | Caption | Columns | Row | Sum
Line = Command | Header | Result | Closing | Noise | Unread


def _gpu(host: str | None, index: Token, name: Token, pci: Token | None) -> Gpu:
    return Gpu(host, int(index), collapse(name.lstrip(":")), pci and pci.strip(" ()"))


@v_args(inline=True)
class ToLines(Transformer[Token, list[Line]]):
    def start(self, *children: Line | Token) -> list[Line]:
        return [child for child in children if not isinstance(child, Token)]

    def command(self, program: Token, *options: Token) -> Command:
        given = {option.type: str(option) for option in options}
        return Command(line_of(program), Options(given.get("BUFFER_MIB"), "USE_MEAN" in given))

    def banner(self, version: Token) -> Banner:
        return Banner(line_of(version), version.strip())

    def fact(self, key: Token, value: Token | None) -> Fact:
        return Fact(line_of(key), str(key), collapse(value))

    def host(self, name: Token) -> Host:
        return Host(line_of(name), str(name))

    def device(self, index: Token, name: Token, pci: Token | None) -> Device:
        return Device(line_of(index), _gpu(None, index, name, pci))

    def process(
        self, rank: Token, host: Token, index: Token, name: Token, pci: Token | None
    ) -> Device:
        return Device(line_of(rank), _gpu(str(host), index, name, pci), int(rank))

    def running(self, test: Token) -> Running:
        return Running(line_of(test), str(test))

    def waived(self, word: Token, test: Token | None, reason: Token | None) -> Waived:
        return Waived(line_of(word), test and str(test), collapse(reason))

    def error(self, message: Token) -> Error:
        return Error(line_of(message), str(message), is_own=True)

    def any_error(self, message: Token) -> Error:
        return Error(line_of(message), str(message), is_own=False)

    def perf_cell(
        self, test: Token, row: Token, column: Token, figure: Token, unit: Token
    ) -> PerfCell:
        count_rows(figures_each=1)
        cell = Cell(int(row), int(column), figure.strip(), line_of(test))
        return PerfCell(line_of(test), str(test), unit.lstrip(" +-"), cell)

    def caption(self, text: Token) -> Caption:
        title, unit = split_bracket(" ".join(text.rstrip(":").split()))
        part = next((_PARTS[word] for word in title.split() if word in _PARTS), None)
        return Caption(line_of(text), title, unit, part)

    def columns(self, numbers: Token) -> Columns:
        return Columns(line_of(numbers), list(map(int, numbers.split())))

    def row(self, number: Token, peer: Token | None, *cells: Token) -> Row:
        count_rows(figures_each=len(cells))
        partner = None if peer is None else int(peer.lstrip("->"))
        return Row(line_of(number), int(number), partner, [cell.strip() for cell in cells])

    def broken_row(self, text: Token) -> Row:
        return Row(line_of(text), 0, None, [], lines_below(text))

    def sum(self, test: Token, _part: Token | None, total: Token, *_unit: Token) -> Sum:
        return Sum(line_of(test), str(test), total.strip())

    def closing(self, text: Token) -> Closing:
        return Closing(line_of(text))

    def decoration(self, text: Token) -> Noise:
        return Noise(line_of(text))

    def unread(self, text: Token) -> Unread:
        return Unread(line_of(text), f"'{collapse(text)}' is no whole result")
