"""Dividing a log into the outputs of its jobs, and putting each row's pieces together."""

from dataclasses import dataclass, field

from ..logs import with_lines_below
from ..records import Parsed
from .jobs import PLACES, Half, Rank
from .transformer import (
    Command,
    Fact,
    FailureLine,
    Footer,
    Header,
    Item,
    Places,
    RankLine,
    RowStart,
    Statement,
    Stray,
)


@dataclass(slots=True)
class Output:
    """The lines of one job. A paste may lack any of them."""

    commands: list[str] = field(default_factory=list)
    line: int | None = None
    opening: int = -1  # the last that it has printed
    facts: dict[str, str] = field(default_factory=dict)
    is_rccl: bool = False
    ranks: list[Rank] = field(default_factory=list)
    places: tuple[str, ...] = ()
    header: Header | None = None
    rows: list[tuple[RowStart, list[Half]]] = field(default_factory=list)
    footers: dict[str, Footer] = field(default_factory=dict)
    failures: list[FailureLine] = field(default_factory=list)

    @property
    def has_begun(self) -> bool:
        return bool(self.opening >= 0 or self.ranks or self.header or self.rows)

    @property
    def has_ended(self) -> bool:
        return bool(self.footers or self.failures)

    def is_over_at(self, item: Statement | RowStart) -> bool:
        """Whether the item is one that this job cannot print after what it has printed."""
        has_table = bool(self.rows or self.footers)
        match item:
            case RowStart():
                return bool(self.footers)
            case Fact(opening=int(opening)):
                is_under_way = bool(has_table or self.ranks or self.header or self.failures)
                return is_under_way or opening <= self.opening
            case RankLine():
                return has_table or (self.header is not None and item.rank.number == 0)
            case Places() | Header():
                return has_table
            case Footer(name=name):
                return name in self.footers
            case FailureLine(is_trace=is_trace):
                return bool(self.footers) and not is_trace
        return False


def divided(items: list[Item], last_line: int | None, parsed: Parsed) -> list[Output]:
    """Group the items by job, and account for their lines in `parsed`."""
    outputs = [Output()]
    commands: list[str] = []  # echoed since the last job began
    halves: list[Half] | None = None  # of the row that further figures belong to
    for above, item in zip([None, *items], items, strict=False):
        match item:
            case Half() if halves is not None and len(halves) < len(PLACES):
                halves.append(item)
            case Half() | Stray():
                halves = None
                _report(item, outputs[-1], last_line, parsed)
            case RowStart(line) if above == Stray(line - 1, is_one_number=True):
                parsed.warn(line, "not read: the digits above may be the beginning of its size")
            case RowStart(line):
                _output_for(item, outputs, commands).rows.append((item, halves := []))
                parsed.facts.append(line)
            case range():
                parsed.noise += item
            case Command(line, program):
                commands.append(program)
                parsed.facts.append(line)
            case _:
                output = _output_for(item, outputs, commands)
                halves = halves if output.rows else None
                _add(output, item)
                parsed.facts.append(item.line)
    return outputs


def _output_for(item: Statement | RowStart, outputs: list[Output], commands: list[str]) -> Output:
    """The job that printed the item. One that it begins takes over the echoed commands."""
    last = outputs[-1]
    is_restarted = isinstance(item, FailureLine) and commands and last.has_ended
    if is_restarted or last.is_over_at(item):
        outputs.append(last := Output())
    if not last.has_begun:
        last.commands += commands
        commands.clear()
    last.line = last.line or item.line
    return last


def _add(output: Output, item: Statement) -> None:
    match item:
        case Fact(facts=facts, opening=opening, is_rccl=is_rccl) if not output.footers:
            output.facts = facts | output.facts if output.rows else output.facts | facts
            output.opening = output.opening if opening is None else opening
            output.is_rccl |= is_rccl
        case RankLine(rank=rank):
            output.ranks.append(rank)
        case Places(places=places):
            output.places = places
        case Header():
            output.header = item
        case Footer(name=name):
            output.footers[name] = item
        case FailureLine(message=message):
            output.failures.append(item)
            output.is_rccl |= "Test HIP" in message


def _report(item: Half | Stray, output: Output, last_line: int | None, parsed: Parsed) -> None:
    """Mere numbers are reported only inside a table, since any program prints them."""
    is_in_table = (output.header or output.rows) and not output.has_ended
    if item.line == last_line and output.rows:
        parsed.warn_cut(item.line)
    elif is_in_table or (isinstance(item, Stray) and item.is_row):
        more = with_lines_below(item.lines_below) if isinstance(item, Stray) else ""
        parsed.warn(item.line, f"not read{more}: these figures are in no whole row")
