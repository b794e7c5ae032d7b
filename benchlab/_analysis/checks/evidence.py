"""What a rule found, as data. `_views/reasons.py` puts it into words."""

from collections.abc import Iterable
from datetime import datetime
from typing import Literal, NamedTuple

import pandas as pd

from ..published import Gap
from .requirements import Requirement


class Shortfall(NamedTuple):
    share: float
    level: float
    of: Literal["median", "better half", "second best"]  # which of the peers have that level
    peers: int
    odd_driver: bool  # the card's driver is not its peers'


class DriverShortfall(NamedTuple):
    shares: dict[str | None, float]  # by metric or test, the worst first. A sweep may name none
    cards: int
    better_driver: str
    runs: list[int]


class Failure(NamedTuple):
    kind: Literal["failed", "no_figure", "no_link"]


class AbsentMetrics(NamedTuple):
    metrics: list[str]


class AbsentCases(NamedTuple):
    cases: int
    usual: int


class Unlike(NamedTuple):
    column: str
    stated: int
    usual: int
    peers: int


class CardCount(NamedTuple):
    cards: int
    expected: int
    reference: Literal["had", "like", "required"]
    lost: tuple[str, ...] = ()  # the numbers or addresses of the cards, where they are known


class Age(NamedTuple):
    newest: datetime | None  # of the system's results; None if it has none, or they are undated
    has_results: bool


class Unmet(NamedTuple):
    requirement: Requirement
    kind: Literal["limit", "no_figure", "no_card"]


class SharedNode(NamedTuple):
    partners: list[str]  # of the runs that went wrong
    runs: int  # all that the node took part in
    worst: "Evidence"


Evidence = (
    Shortfall
    | DriverShortfall
    | Failure
    | AbsentMetrics
    | AbsentCases
    | Unlike
    | CardCount
    | Age
    | Unmet
    | SharedNode
    | Gap
    | None
)
NONE = -1


class Finding(NamedTuple):
    """A finding on a figure, else on a run, else on a system that has no run to point to."""

    rule: str
    evidence: Evidence
    run: int = NONE
    figure: int = NONE
    is_of_card: bool = True  # and not of the run's whole system
    system: str | None = None  # where it is not the run's
    source: str | None = None  # for a finding without a run
    time: datetime | None = None


def frame_of(findings: Iterable[Finding]) -> pd.DataFrame:
    frame = pd.DataFrame(list(findings), columns=list(Finding._fields), dtype=object)
    return frame.astype({"run": "int32", "figure": "int32", "is_of_card": bool})
