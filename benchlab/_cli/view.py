"""An answer as headings, tables and notes, which a terminal and Markdown both can show."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import zip_longest
from textwrap import wrap
from typing import TYPE_CHECKING, NamedTuple

from rich.cells import cell_len, chop_cells

from benchlab._tables.escape import for_markdown, printable
from benchlab._wording import counted, digits, rescaled

from . import terminal
from .destination import Destination
from .options import Form

if TYPE_CHECKING:
    import pandas as pd

GAP = 2
_NARROWEST = 12


class Text(NamedTuple):
    text: str
    style: str | None = None


class Heading(NamedTuple):
    text: str
    style: str = "bold"


class Line(NamedTuple):
    """A terminal puts `detail` below the cells, and Markdown in a column of its own."""

    cells: Sequence[str]
    detail: str = ""
    style: str | None = None


class Table(NamedTuple):
    """`align` has a `<` or `>` for each column. A string among the lines heads those below it."""

    head: Sequence[str]
    align: str
    lines: Sequence[Line | str]


class Notes(NamedTuple):
    notes: Sequence[str]


Block = Text | Heading | Table | Notes


def deliver(
    destination: Destination,
    view: Callable[[], Iterable[Block]],
    frame: Callable[[], "pd.DataFrame"],
    notes: Iterable[str],
) -> None:
    """People get the view. Programs get the frame, and the notes go to stderr."""
    if destination.form is Form.table:
        print_view(view())
    elif destination.form is Form.markdown:
        text = _paragraphs(map(_markdown, view()))
        with destination.open() as sink:
            sink.write(f"{text}\n".encode())
    else:
        from benchlab._analysis.rows import for_users

        destination.write_frame(for_users(frame()))
        for note in notes:
            terminal.say(note)


def print_view(blocks: Iterable[Block]) -> None:
    print(_paragraphs(map(_terminal, blocks)))


def _paragraphs(blocks: Iterable[Iterable[str]]) -> str:
    return "\n\n".join(filter(None, map("\n".join, blocks)))


def number(value: float, unit: str | None) -> str:
    """Rates with the two decimals that the tools print, so that a column lines up."""
    is_rate = unit in ("GFLOP/s", "GOP/s", "GB/s")
    return f"{value:,.2f}" if is_rate and 0.1 <= abs(value) < 1e12 else digits(value)


def quantity(value: float, unit: str | None) -> str:
    value, unit = rescaled(value, unit)
    return f"{number(value, unit)} {unit or ''}".rstrip()


def more(count: int, noun: str, advice: str = "") -> Iterator[Block]:
    if count > 0:
        yield Text(f"And {counted(count, f'more {noun}')}: {advice}--to csv has all.", "dim")


def _paint(text: str, style: str | None) -> str:
    return terminal.styled(text, style, sys.stdout)


def _wrapped(text: str, width: int, indent: str = "", hang: str = "") -> list[str]:
    text = printable(text)
    if len(indent) + cell_len(text) <= width:
        return [indent + text]
    lines = wrap(
        text, width, initial_indent=indent, subsequent_indent=indent + hang, break_on_hyphens=False
    )
    return [piece for line in lines for piece in chop_cells(line, width)]


def _terminal(block: Block) -> Iterator[str]:
    width = terminal.width()
    if isinstance(block, Table):
        yield from _terminal_table(block, width)
    elif isinstance(block, Notes):
        yield from (line for note in block.notes for line in _wrapped(note, width, hang="  "))
    else:
        yield from (_paint(line, block.style) for line in _wrapped(block.text, width))


def _terminal_table(table: Table, width: int) -> Iterator[str]:
    indent = "  " * any(isinstance(line, str) for line in table.lines)
    widths = _widths(table, width - len(indent))

    def laid_out(cells: Sequence[list[str]]) -> Iterator[str]:
        for pieces in zip_longest(*cells, fillvalue=""):
            padded = (
                " " * (room - cell_len(piece)) + piece
                if side == ">"
                else piece + " " * (room - cell_len(piece))
                for piece, room, side in zip(pieces, widths, table.align, strict=True)
            )
            yield (indent + (" " * GAP).join(padded)).rstrip()

    heads = (head.split("\n") for head in table.head)
    yield from (_paint(line, "bold") for line in laid_out(list(heads)))
    first_text = max(table.align.find("<"), 0)
    hang = indent + " " * (sum(widths[:first_text]) + GAP * first_text + 2)
    for line in table.lines:
        if isinstance(line, str):
            yield from (_paint(piece, "dim") for piece in _wrapped(line, width, hang="    "))
            continue
        cells = [_wrapped(c, room, hang=" ") for c, room in zip(line.cells, widths, strict=True)]
        yield from (_paint(piece, line.style) for piece in laid_out(cells))
        if line.detail:
            yield from (_paint(piece, "dim") for piece in _wrapped(line.detail, width, hang))


def _widths(table: Table, room: int) -> list[int]:
    """Text wraps where the table is too wide, the widest column first. Nothing is cut."""
    least = [max(map(cell_len, head.split("\n"))) for head in table.head]
    widths = list(least)
    for line in table.lines:
        if isinstance(line, Line):
            widths = list(map(max, widths, (cell_len(printable(cell)) for cell in line.cells)))
    for _ in range(sum(widths) + GAP * (len(widths) - 1) - room):
        slack = [
            (width, at)
            for at, width in enumerate(widths)
            if width > max(least[at], _NARROWEST if table.align[at] == "<" else 2 * _NARROWEST)
        ]
        if not slack:
            break
        widths[max(slack)[1]] -= 1
    return widths


def _markdown(block: Block) -> Iterator[str]:
    if isinstance(block, Heading):
        yield f"### {for_markdown(block.text)}"
    elif isinstance(block, Text):
        yield for_markdown(block.text)
    elif isinstance(block, Notes):
        yield from (f"- {for_markdown(note)}" for note in block.notes)
    else:
        yield from _markdown_table(block)


def _markdown_table(table: Table) -> Iterator[str]:
    has_detail = any(isinstance(line, Line) and line.detail for line in table.lines)
    head = [*(name.replace("\n", " ") for name in table.head), *["Details"] * has_detail]

    def row(cells: Iterable[str]) -> str:
        return f"| {' | '.join(cells)} |"

    yield row(map(for_markdown, head))
    yield row("--:" if side == ">" else "---" for side in table.align + "<" * has_detail)
    for line in table.lines:
        if isinstance(line, str):
            yield row([f"**{for_markdown(line)}**", *[""] * (len(head) - 1)])
        else:
            yield row(map(for_markdown, [*line.cells, *[line.detail] * has_detail]))
