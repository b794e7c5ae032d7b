"""What a section of the page is made of."""

import json
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import pandas as pd

from benchlab._wording import joined, scale_of

from .charts import PALETTE


class Chart(NamedTuple):
    title: str
    caption: str
    rows: list[dict[str, Any]]
    legend: dict[str, str] | None = None  # for colours that are its own
    notes: Sequence[str] = ()  # the reasons for its marks
    columns: Sequence[str] = ()  # the headings of its rows' cells
    kind: str | None = None  # where it is not the section's
    cited: Sequence[int] = ()  # figures that a table too small for all of them should still have


class Section(NamedTuple):
    """`charts` are made as they are asked for. The first `shown` are drawn when the page opens."""

    title: str
    introduction: str
    kind: str
    charts: Iterable[Chart]
    shown: int
    legend: dict[str, str] | None = None  # a colour for each name
    prompt: str = "Filter the charts"
    most_bytes: int = 500_000  # of its charts, so that a page of any store stays small

    def within_budget(self) -> tuple[list[Chart], bool]:
        """The first charts, and whether those are all."""
        kept: list[Chart] = []
        size = 0
        for chart in self.charts:
            size += len(as_json(chart))
            if kept and size > self.most_bytes:
                return kept, False
            kept.append(chart)
        return kept, True


def thinned(points: pd.DataFrame, line: str, most: int = 200) -> pd.DataFrame:
    """Each line's points in the order of their `size`: of a long line, only every nth."""
    by_line = points.groupby(line, sort=False, observed=True)
    lines = (own.sort_values("size", kind="stable") for _, own in by_line)
    return pd.concat([own.iloc[:: -(-len(own) // most)] for own in lines])


def present(**fields: object) -> dict[str, Any]:
    """The fields that have a value, so that the page does not carry the others."""
    return {name: value for name, value in fields.items() if value is not None}


def as_json(data: object) -> str:
    """JSON with `<` escaped, so that nothing in it can end the script element that holds it."""
    text = json.dumps(data, separators=(",", ":"), allow_nan=False)
    return text.replace("<", "\\u003c")


def colours(names: Iterable[str]) -> dict[str, str]:
    return {name: PALETTE[at % len(PALETTE)] for at, name in enumerate(dict.fromkeys(names))}


def short(value: float) -> str:
    """A figure for a chart: four significant digits, or the whole number from 1,000 up."""
    return f"{value:,.0f}" if 999.95 <= abs(value) < 1e12 else f"{value:.4g}"


def scaled(value: float, unit: str | None) -> str:
    """Such as `1.232 PFLOP/s`."""
    factor, unit = scale_of(unit, value)
    return joined(short(value * factor), unit, by=" ")
