"""How each tool came by its peaks, for a table in which several tools stand side by side."""

from typing import NamedTuple

import pandas as pd

from benchlab._normalize.tools import tool_named

from .idioms import distinct, is_first
from .rows import Rows

METHOD_COLUMNS = ("vector_width", "statistic")
BEST_COLUMNS = ("tool", "metric", "test", "ok", "is_peak")  # that `methods` reads of `best`


class Method(NamedTuple):
    stated: str | None  # by the tool's record
    tries_widths: bool
    is_scalar: bool
    statistics: list[str]
    suite_tests: list[str]  # the programs that gave a suite's figures


def examples(figures: pd.DataFrame) -> "pd.Series[bool]":
    """Mark one figure of each case and method. An analysis that drops figures must keep these."""
    return is_first(figures, "tool", "metric", "test", "case_key", *METHOD_COLUMNS)


def methods(rows: Rows, best: pd.DataFrame) -> dict[str, Method]:
    """Each tool's method, for the peaks among `best`. Empty if one tool measured them all."""
    best = distinct(best, *BEST_COLUMNS)
    best = best[best["ok"] & best["is_peak"]]
    tools = best["tool"].dropna().unique()
    if len(tools) < 2:
        return {}
    kinds = distinct(rows.figures, "tool", "metric", *METHOD_COLUMNS)
    kinds = kinds[kinds["metric"].isin(best["metric"].unique())]
    return {
        tool: _method(tool, kinds[kinds["tool"] == tool], best[best["tool"] == tool])
        for tool in tools
    }


def _method(name: str, kinds: pd.DataFrame, best: pd.DataFrame) -> Method:
    tool = tool_named(name)
    widths = kinds.dropna(subset="vector_width").drop_duplicates(["metric", "vector_width"])
    return Method(
        stated=tool.method,
        tries_widths=bool(widths["metric"].duplicated().any()),
        is_scalar=set(widths["vector_width"]) == {1},
        statistics=list(kinds["statistic"].dropna().unique()),
        suite_tests=sorted(best["test"].dropna().unique()) if tool.is_suite else [],
    )
