"""What the catalogue says of a case."""

import json
from typing import NamedTuple

from benchlab.parsers.records import Case


class Meaning(NamedTuple):
    """`key` names the work; the case key adds the unit to it, unless that is the metric's own."""

    metric: str | None
    key: str
    data_type: str | None = None  # the metric's own, if not given
    vector_width: int | None = None
    unit: str | None = None  # what the figure is really in, where the printed unit is not it
    note: str | None = None
    uses_device: bool = True  # False: the run's device took no part, and the row names none
    unit_tells_direction: bool = True  # False: a time, say, may be one that should be long


def join_key(*parts: str | None) -> str:
    return "/".join(part for part in parts if part) or "unnamed"


def as_stated(case: Case) -> Meaning:
    """The meaning of a case that states its own metric, or that the catalogue does not know."""
    params = ",".join(map("=".join, sorted(json.loads(case.params or "{}").items())))
    data_type = (
        case.data_type if case.data_type and case.data_type not in (case.metric or "") else ""
    )
    key = join_key(case.metric or case.test, case.variant, data_type, params)
    return Meaning(case.metric, key, case.data_type, case.vector_width)
