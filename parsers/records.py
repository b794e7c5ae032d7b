"""What a parser returns: everything as printed, with nothing converted or judged."""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal, NamedTuple

Status = Literal["ok", "unsupported", "skipped", "failed", "superseded", "invalid"]
Statistic = Literal["mean", "median", "best"]

UNFINISHED = "the run ended before the figure was printed"  # the note of a label with no figure


@dataclass(slots=True, eq=False)
class Run:
    """One device, or one Phoronix system, measured once. Its facts are held once."""

    tool: str
    line: int | None = None
    system: str | None = None
    device: str | None = None
    tool_version: str | None = None
    backend: str | None = None
    platform: str | None = None
    vendor: str | None = None
    driver: str | None = None
    os: str | None = None
    device_index: int | None = None
    compute_units: int | None = None
    clock_mhz: int | None = None
    memory_bytes: int | None = None
    measured_at: datetime | None = None
    context: dict[str, str] = field(default_factory=dict)


class Case(NamedTuple):
    """What was measured. It is hashable, so that each case is looked up only once."""

    test: str | None
    variant: str | None
    unit: str | None
    params: str | None = None  # made by `flat_json`
    statistic: Statistic | None = None
    higher_is_better: bool | None = None
    test_version: str | None = None
    test_id: str | None = None  # the tool's own name for the test, where `test` is not enough
    data_type: str | None = None
    vector_width: int | None = None
    metric: str | None = None  # for a tool that the catalogue does not know


@dataclass(slots=True)
class Figure:
    """One row. `value` is a number as printed, `PASS`, or None where the test gave none."""

    run: Run
    case: Case
    value: str | None
    line: int | None
    status: Status = "ok"
    note: str | None = None
    samples: tuple[str, ...] | None = None  # numbers, in the case's unit
    context: dict[str, str] | None = None  # facts of this figure alone
    finding: str | None = None  # a plausibility rule whose evidence only the source has


class Problem(NamedTuple):
    line: int | None
    message: str


@dataclass(slots=True)
class Parsed:
    """A text's records. A line that is no figure, fact or noise counts as unread."""

    runs: list[Run] = field(default_factory=list)
    figures: list[Figure] = field(default_factory=list)  # in the order of the input
    facts: list[int] = field(default_factory=list)  # lines that describe a run or a test
    noise: list[int] = field(default_factory=list)  # the tool's own lines that say nothing new
    problems: list[Problem] = field(default_factory=list)

    def warn(self, line: int | None, message: str) -> None:
        """Report a line. The warning is dropped if another format reads that line."""
        self.problems.append(Problem(line, message))

    def warn_cut(self, line: int | None) -> None:
        self.warn(line, "the log ends here, and this figure may be cut short")


class ParseError(Exception):
    """The text is of this format, but must be refused as a whole."""

    def __init__(self, message: str, line: int | None = None) -> None:
        super().__init__(message)
        self.line = line


@dataclass(frozen=True, kw_only=True, eq=False)
class Format:
    """One form of one tool's output.

    A console log may share its file with anything else: it is parsed wherever one of its
    `markers` occurs, and recognised if that gives a run. A document (XML, JSON, CSV) has its
    file to itself, and is recognised by `claims`, which should look at the beginning only.

    Markers are a few literal strings that stand on the form's headings. They also show where
    results lie in a huge log, and what has been put in front of every line. `hints` serve
    only to recognise a log, so may stand on lines that begin with free text.
    """

    name: str
    description: str
    markers: tuple[str, ...]
    parse: Callable[[str], Parsed]
    claims: Callable[[str], bool] | None = None
    hints: tuple[str, ...] = ()
    revision: int = 1  # raise it when the same text gives other rows: stores then parse it again


_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


def flat_json(pairs: Iterable[tuple[str, str]]) -> str | None:
    """One flat JSON object, or None if empty. A repeated name becomes `lda_2`."""
    members = dict(listed := list(pairs))
    if len(members) < len(listed):
        members = {}
        for name, value in listed:
            key, count = name, 1
            while key in members:
                count += 1
                key = f"{name}_{count}"
            members[key] = value
    return _encode(members) if members else None
