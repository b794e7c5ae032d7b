"""What the sections share on devices: their order, their names and their tooltips."""

from collections import Counter
from typing import Any

import pandas as pd

from benchlab._analysis.idioms import by_run, group_numbers, matches, records
from benchlab._analysis.overview import Overview
from benchlab._analysis.ranking import folded
from benchlab._normalize.tools import tool_named
from benchlab._tables.frames import file_name
from benchlab._views.names import Places
from benchlab._wording import counted, joined

from .material import Material

RANKED = ("run", "metric", "value", "sign", "ok")  # the columns by which figures are ranked


def in_order(overview: Overview) -> list[str]:
    """The overview's metrics, led by the two that people look for first."""
    return sorted(overview.metrics, key=lambda name: name not in ("compute.fp32", "memory.read"))


def leaders(material: Material, best: pd.DataFrame, most: int) -> tuple[list[dict[str, Any]], int]:
    """The best setups by these figures, and how many there are.

    Each has a `name`, a `detail` that tells it from its namesakes, its `mark`, and the `device`
    as printed.
    """
    rows = material.rows
    lines = folded(best[list(RANKED)], by_run(best, material.setups))
    shown = material.whole(lines.iloc[:most]).join(lines[["rank", "count"]])
    shown = material.marks.added(rows.described(rows.with_facts(shown, "compute_units", "os")))
    shown = rows.with_facts(shown.assign(name=shown["device"]), "device")
    figures = records(shown.reset_index(names="figure"))
    namesakes: dict[str, list[dict[str, Any]]] = {}
    for figure in figures:
        namesakes.setdefault(figure["name"], []).append(figure)
    for own in namesakes.values():
        for figure, detail in zip(own, telling_facts(list(map(_facts, own))), strict=True):
            figure["detail"] = detail
    return figures, len(lines)


def setups(runs: pd.DataFrame) -> "pd.Series[int]":
    """For each run, the number of its model of card under one runtime, on whatever machine."""
    is_suite = matches(runs["tool"], lambda name: tool_named(name).is_suite)
    facts = runs[["label", "tool", "backend", "platform", "driver", "os", "compute_units"]].assign(
        system=runs["system"].where(is_suite), source=runs["source"].where(runs["device"].isna())
    )
    return group_numbers(facts, *facts.columns)


def _facts(figure: dict[str, Any]) -> list[str | None]:
    return [
        figure["system"] if tool_named(figure["tool"]).is_suite else None,
        *(figure[name] for name in ("tool", "backend", "platform")),
        figure["compute_units"] and counted(figure["compute_units"], "compute unit"),
        figure["driver"] and f"driver {figure['driver']}",
        figure["os"],
        file_name(figure["source"]),
    ]


def telling_facts(namesakes: list[list[str | None]]) -> list[str]:
    """Of each namesake's facts, those that tell it from others that the facts before did not."""
    told: list[tuple[str | None, ...]] = [()] * len(namesakes)
    for fact in zip(*namesakes, strict=True):
        kinds = Counter(earlier for earlier, _ in set(zip(told, fact, strict=True)))
        told = [(*e, new if kinds[e] > 1 else None) for e, new in zip(told, fact, strict=True)]
    return [joined(*facts) for facts in told]


def tip(figure: dict[str, Any], place: Places) -> str:
    return joined(
        figure["device"],
        f"{figure['value']:,.10g} {figure['unit'] or ''}",
        figure["variant"],
        figure["count"] > 1 and f"best of {figure['count']:,} runs",
        *(figure[name] for name in ("system", "tool", "platform")),
        figure["driver"] and f"driver {figure['driver']}",
        place(figure["source"], figure["line"]),
        by=" · ",
    )
