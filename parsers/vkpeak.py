"""vkpeak's console text."""

from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from lark import Token, Transformer, v_args

from .fields import collapse
from .logs import (
    Unread,
    agreed,
    are_interleaved,
    count_rows,
    cut_line,
    line_of,
    parse_log,
    unread_figures,
)
from .records import Case, Figure, Parsed, Run

_TOOL = "vkpeak"
# These need no optional feature of Vulkan, so their 0.00 can only be a failure.
_ON_EVERY_DEVICE = ("fp32-scalar", "fp32-vec4", "int32-scalar", "int32-vec4", "copy-")


class Result(NamedTuple):
    line: int
    label: str
    value: str
    unit: str


@dataclass
class Call:
    """A header, and the results below it. A redirected stdout has no header."""

    lines: tuple[int, ...] = ()
    device: str | None = None
    driver: str | None = None
    results: list[Result] = field(default_factory=list)

    @property
    def labels(self) -> list[str]:
        return [result.label for result in self.results]


class NoDevice(NamedTuple):
    lines: range
    message: str


Item = Call | Result | NoDevice | Unread
Names = tuple[str | None, str | None]  # the device and its driver


@v_args(inline=True)
class _ToItems(Transformer[Token, list[Item]]):
    """A method for each rule of vkpeak.lark."""

    def start(self, *children: list[Item] | Token) -> list[Item]:
        return [item for child in children if isinstance(child, list) for item in child]

    def header(
        self, cut: Token | None, key: Token, name: Token, below: Token | None, driver: Token | None
    ) -> list[Item]:
        lines = tuple(line_of(token) for token in (key, below) if token)
        return [*unread_figures(cut), Call(lines, collapse(name), collapse(driver))]

    def result(
        self, cut: Token | None, label: Token, figure: Token, unit: Token, remark: Token | None
    ) -> list[Item]:
        count_rows()
        result = Result(line_of(label), str(label), str(figure), unit.strip())
        return [*unread_figures(cut), result, *unread_figures(remark)]

    def broken_result(self, text: Token) -> list[Item]:
        return [Unread(line_of(text), f"'{collapse(text)}' is no whole result of a known test")]

    def no_device(self, message: Token, devices: Token | None) -> list[Item]:
        last = devices.end_line if devices else None
        return [NoDevice(range(line_of(message), (last or line_of(message)) + 1), str(message))]


def parse(text: str) -> Parsed:
    parsed, calls, last_line = Parsed(), [Call()], cut_line(text)
    for item in parse_log("vkpeak", _ToItems, text):
        match item:
            case Call(lines):
                if lines[-1] == last_line:  # the name on that line may be cut short
                    item = Call(lines, item.device if item.driver else None)
                calls.append(item)
                parsed.facts += lines
            case Result():
                calls[-1].results.append(item)
            case NoDevice(lines, message):
                parsed.runs.append(Run(_TOOL, lines[0], backend="Vulkan"))
                parsed.noise += lines
                parsed.warn(lines[0], f"vkpeak stopped: {message}")
            case Unread(line) if line == last_line:
                parsed.warn_cut(line)
            case Unread(line, reason):
                parsed.warn(line, f"not read: {reason}")
    _add_calls(parsed, calls)
    return parsed


def _add_calls(parsed: Parsed, calls: list[Call]) -> None:
    """Each call is a run. Where calls wrote at once, only what all headers agree on is kept."""
    devices: set[str | None] = set()
    drivers: set[str | None] = set()
    for earlier, call in pairwise([Call(), *calls]):
        if call.lines:
            devices.add(call.device)
            drivers.add(call.driver)
        if earlier.lines and are_interleaved(earlier.labels, call.labels):
            parsed.warn(call.results[0].line, "runs wrote here at once, so their rows may be mixed")
            known = agreed(devices), agreed(drivers)
            _add_runs(parsed, call, first=known, later=known)
        elif call.results:
            _add_runs(parsed, call, first=(call.device, call.driver), later=(None, None))
        elif call.lines:
            parsed.runs.append(_run(call.lines[0], call.device, call.driver))
            parsed.warn(call.lines[0], "no result follows this device")


def _add_runs(parsed: Parsed, call: Call, first: Names, later: Names) -> None:
    """A label that comes again begins a later run, whose header is missing."""
    for place, results in enumerate(_split_at_repeats(call.results)):
        line = call.lines[0] if call.lines and not place else results[0].line
        parsed.runs.append(run := _run(line, *(later if place else first)))
        parsed.figures += (_figure(run, result) for result in results)


def _split_at_repeats(results: list[Result]) -> list[list[Result]]:
    parts: list[dict[str, Result]] = []
    for result in results:
        if not parts or result.label in parts[-1]:
            parts.append({})
        parts[-1][result.label] = result
    return [list(part.values()) for part in parts]


def _run(line: int, device: str | None, driver: str | None) -> Run:
    return Run(_TOOL, line, device=device, driver=driver, backend="Vulkan")


def _figure(run: Run, result: Result) -> Figure:
    case = Case(result.label, None, result.unit, statistic="best")
    if result.value.strip("0."):
        return Figure(run, case, result.value, result.line)
    if result.label.startswith(_ON_EVERY_DEVICE):
        return Figure(
            run, case, None, result.line, "failed", "0.00, for a test that any device has"
        )
    note = "0.00: the device lacks the feature, or the test failed"
    return Figure(run, case, None, result.line, "unsupported", note)
