"""OpenCL-Benchmark's console text."""

from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from lark import Token, Transformer, v_args

from .fields import collapse, integer, size_in_bytes, split_bracket
from .logs import Noise, Unread, are_interleaved, count_rows, cut_line, line_of, parse_log
from .records import Case, Figure, Parsed, Run, Status

_TOOL = "opencl-benchmark"
_SYSTEMS = ("Windows", "Linux", "macOS")
_UNKNOWN_SYSTEM = "unknown operating system"


class Fact(NamedTuple):
    line: int
    key: str
    value: str


class Row(NamedTuple):
    line: int
    case: Case
    value: str | None
    remark: str | None  # what someone added after the row
    status: Status = "ok"
    note: str | None = None

    @property
    def label(self) -> tuple[str | None, str | None]:
        return self.case.test, self.case.variant


class UnknownRow(NamedTuple):
    """A boxed figure of no known test. Away from the tool's rows, it is someone else's table."""

    line: int
    text: str


class Error(NamedTuple):
    line: int
    message: str


Item = Fact | Row | UnknownRow | Error | Unread | Noise


def _plain(token: Token) -> str:
    return " ".join(token.strip("|() ").split())


def _case(test: Token, variant: Token | None, unit: str | None) -> Case:
    return Case(_plain(test), variant and _plain(variant), unit, statistic="best")


@v_args(inline=True)
class _ToItems(Transformer[Token, list[Item]]):
    """A method for each rule of opencl_benchmark.lark."""

    def start(self, *children: list[Fact] | Item | Token) -> list[Item]:
        items: list[Item] = []
        for child in children:
            if isinstance(child, list):
                items += child
            elif not isinstance(child, Token):
                items.append(child)
        return items

    def header(self, *facts: Fact) -> list[Fact]:
        return list(facts)

    def fact(self, key: Token, value: Token) -> Fact:
        return Fact(line_of(key), _plain(key), " ".join(value.split()))

    def figure(
        self, test: Token, variant: Token | None, figure: Token, unit: Token, remark: Token | None
    ) -> Row:
        count_rows()
        case = _case(test, variant, unit.partition("(")[0].strip())
        return Row(line_of(test), case, str(figure), remark)

    def unsupported(self, test: Token, variant: Token | None, remark: Token | None) -> Row:
        case = _case(test, variant, None)
        return Row(line_of(test), case, None, remark, "unsupported", "not supported")

    def broken_row(self, text: Token) -> Unread:
        return Unread(line_of(text), f"'{collapse(text.lstrip('|'))}' is no whole row")

    def unknown_row(self, text: Token) -> UnknownRow:
        return UnknownRow(line_of(text), " ".join(text.lstrip("|").split()))

    def error(self, message: Token) -> Error:
        return Error(line_of(message), str(message))

    def decoration(self, text: Token) -> Noise:
        return Noise(line_of(text))


@dataclass
class _Device:
    """A header, and the rows below it. Either may be missing."""

    facts: dict[str, Fact] = field(default_factory=dict)
    rows: list[Row] = field(default_factory=list)
    is_mixed: bool = False  # another job's rows stand between the lines of the header


def parse(text: str) -> Parsed:
    parsed = Parsed()
    devices = _devices(parse_log("opencl_benchmark", _ToItems, text), cut_line(text), parsed)
    for earlier, device in pairwise([_Device(), *devices]):
        _add_device(parsed, device, earlier)
    return parsed


def _devices(items: list[Item], last_line: int | None, parsed: Parsed) -> list[_Device]:
    """Group the facts and rows by device, and account for the other lines in `parsed`."""
    devices = [_Device()]
    for item in items:
        device = devices[-1]
        match item:
            case Fact(line) if line != last_line:
                _add_fact(devices, item)
                parsed.facts.append(line)
            case Row(line, remark=remark):
                device.rows.append(item)
                if remark and any(map(str.isdigit, remark)):
                    parsed.warn(line, f"not read: '{collapse(remark.lstrip('| '))}'")
            case UnknownRow(line, words) if device.rows or device.facts:
                parsed.warn(line, f"not read: '{words}' is no known row")
            case Unread(line) if line == last_line:
                parsed.warn_cut(line)
            case Unread(line, reason):
                parsed.warn(line, f"not read: {reason}")
            case Error(line, message):
                parsed.noise.append(line)
                parsed.warn(line, f"OpenCL-Benchmark stopped: {message}")
                if not parsed.runs and not device.facts and not device.rows:
                    parsed.runs.append(_new_run(line))
            case Noise(line):
                parsed.noise.append(line)
    return devices


def _add_fact(devices: list[_Device], fact: Fact) -> None:
    """A key that comes again begins the next header. A new one below rows goes on with the last."""
    last = devices[-1]
    is_next = fact.key in last.facts or fact.key == "Device ID"
    if is_next or (last.rows and "Device ID" not in last.facts):
        devices.append(_Device())
    elif last.rows:
        last.is_mixed = True
    devices[-1].facts[fact.key] = fact


def _add_device(parsed: Parsed, device: _Device, earlier: _Device) -> None:
    run = None
    if device.facts and (device.rows or device.facts.keys() & {"Device ID", "Device Name"}):
        run = _described_run(list(device.facts.values()))
        parsed.runs.append(run)
    labels = [row.label for row in device.rows]
    earlier_labels = [row.label for row in earlier.rows]
    if device.is_mixed or (earlier.facts and are_interleaved(earlier_labels, labels)):
        parsed.warn(device.rows[0].line, "two runs wrote here at once, so the rows name no device")
        run = None
    for rows in _split_runs(device.rows):
        if run is None:
            run = _new_run(rows[0].line)
            parsed.runs.append(run)
        parsed.figures += (Figure(run, r.case, r.value, r.line, r.status, r.note) for r in rows)
        run = None


def _split_runs(rows: list[Row]) -> list[list[Row]]:
    """The rows of each run under one header: a paste may leave out the later headers.

    A run ends where a label comes again, or where FP64, the first test, follows a gap.
    """
    runs: list[dict[tuple[str | None, str | None], Row]] = []
    previous_line = 0
    for row in rows:
        restarts = (row.case.test or "").startswith("FP64") and row.line - previous_line > 2
        if not runs or restarts or row.label in runs[-1]:
            runs.append({})
        runs[-1][row.label] = row
        previous_line = row.line
    return [list(run.values()) for run in runs]


def _new_run(line: int) -> Run:
    return Run(_TOOL, line, backend="OpenCL")


def _described_run(facts: list[Fact]) -> Run:
    run = _new_run(facts[0].line)
    values = {fact.key: fact.value for fact in facts}
    run.device_index = integer(values.pop("Device ID", None))
    run.device = values.pop("Device Name", None)
    run.vendor = values.pop("Device Vendor", None)
    run.driver = values.pop("Device Driver", None)
    version, system = split_bracket(run.driver or "")
    if system in (*_SYSTEMS, _UNKNOWN_SYSTEM):
        run.driver, run.os = version or None, system if system in _SYSTEMS else None
    count, _, clock = values.get("Compute Units", "").partition(" at ")
    run.compute_units = integer(count) or None
    run.clock_mhz = integer(clock.partition(" ")[0]) or None
    run.memory_bytes = size_in_bytes(values.get("Memory, Cache", ""))
    run.context = values
    return run
