"""The heat maps of links: from each card to its host, and between cards."""

import json
from collections.abc import Iterator
from typing import Any

import pandas as pd

from benchlab._analysis.cards import pair_of
from benchlab._analysis.idioms import best_of, by_run, group_numbers, grouped, matches, records
from benchlab._analysis.rows import Rows
from benchlab._normalize.metrics import METRICS, PAIRWISE_METRICS
from benchlab._views.names import Places, case_title, metric_title, moment
from benchlab._wording import joined, scale_of

from .material import Material
from .section import Chart, Section, present

_HEAT = {
    "half the median's speed, or less": "var(--slow)",
    "the median": "var(--usual)",
    "half as fast again, or more": "var(--fast)",
    "no figure": "var(--blank)",
}
_MOST_MAPS = 300
_MOST_LABELLED = 12  # columns; narrower cells have no room for their figures


def pairs(material: Material) -> Section:
    rows = material.rows
    is_pairwise = rows.figures["metric"].isin(PAIRWISE_METRICS)
    return Section(
        "Links between cards",
        "The row's card reads from or writes to the column's. Each cell is set against the median "
        "of its matrix, and the matrices with the slowest cells come first.",
        "pairs",
        _pair_charts(material, rows.figures[is_pairwise]),
        shown=6,
        legend=_HEAT,
        prompt="Find a system or a test",
    )


def cards(material: Material) -> Section:
    rows = material.rows
    links = [m.name for m in METRICS.values() if m.family == "transfer" and not m.is_pairwise]
    is_numbered = by_run(rows.figures, rows.runs["device_index"].notna())
    return Section(
        "Links of each card",
        "A machine's cards side by side. Each cell is set against the median of its row, and the "
        "machines with the slowest cells come first.",
        "cards",
        _card_charts(material, rows.figures[rows.figures["metric"].isin(links) & is_numbered]),
        shown=2,
        legend=_HEAT,
        prompt="Find a system or a test",
    )


def _pair_charts(material: Material, figures: pd.DataFrame) -> Iterator[Chart]:
    rows, place = material.rows, material.place
    figures = figures[matches(figures["params"], pair_of)]
    if figures.empty:
        return
    ends = {params: pair_of(params) for params in figures["params"].unique()}
    cells = figures.join(pd.DataFrame(ends, ["gpu", "peer"]).T, on="params")
    cells["map"] = _matrix_numbers(rows, cells)
    cells["share"] = _shares(cells, "map")
    for matrix in _slowest_first(rows, cells, cells["share"]):
        (first,) = records(matrix.iloc[:1])
        title, owner = metric_title(first["metric"]), _owner(matrix, place)
        matrix = matrix.sort_values("gpu", kind="stable")
        named = matrix.assign(row=matrix["gpu"].astype(str), column=matrix["peer"])
        yield _heat_map(material, named, title, joined(case_title(first), owner, by=" · "))


def _matrix_numbers(rows: Rows, cells: pd.DataFrame) -> "pd.Series[int]":
    """A number for each matrix. In one log, a test's next matrix begins where its cells go back."""
    cells = rows.with_facts(cells, "source", "system", "device_index")
    test = ("source", "test", "variant")
    # The cards of several hosts are in one matrix only if they go by their ranks.
    cells["is_rank"] = cells["gpu"].ne(cells["device_index"]).fillna(False).astype(bool)
    cells["host"] = cells["system"].mask(grouped(cells, *test)["is_rank"].transform("any"))
    cells["place"] = cells.groupby(["gpu", "peer"]).ngroup()
    cells["goes_back"] = grouped(cells, *test, "host")["place"].diff() <= 0
    cells["repeat"] = grouped(cells, *test, "host")["goes_back"].cumsum()
    return group_numbers(cells, *test, "host", "repeat")


def _card_charts(material: Material, figures: pd.DataFrame) -> Iterator[Chart]:
    rows, place = material.rows, material.place
    cells = rows.with_facts(figures, "source", "system", "tool", "device_index")
    cells["map"] = group_numbers(cells, "source", "system", "tool")
    cells = best_of(cells, "map", "case", "device_index")
    cells = cells[grouped(cells, "map", "case")["run"].transform("size") > 1]
    if cells.empty:
        return
    cells = cells.assign(share=_shares(cells, "map", "case"))
    # Figures that the host limits differ on any machine, so they do not decide the order.
    is_telling = matches(cells["metric"], lambda m: m in METRICS and not METRICS[m].measures_host)
    for machine in _slowest_first(rows, cells, cells["share"].where(is_telling)):
        own = records(machine)
        title = joined(own[0]["system"] or place(own[0]["source"]), own[0]["tool"])
        named = machine.assign(row=list(map(_test_title, own)), column=machine["device_index"])
        yield _heat_map(material, named, title, _owner(machine, place))


def _test_title(figure: dict[str, Any]) -> str:
    arguments = json.loads(figure["params"] or "{}")
    return joined(case_title(figure), *map("=".join, arguments.items()))


def _shares(cells: pd.DataFrame, *group: str) -> "pd.Series[float]":
    """Each figure over its group's median, or for a time the inverse."""
    cells = cells.assign(value=cells["value"].where(cells["ok"]))
    median = grouped(cells, *group)["value"].transform("median")
    shares: pd.Series[float] = (cells["value"] / median) ** cells["sign"]
    return shares.clip(upper=2).round(2)


def _slowest_first(
    rows: Rows, cells: pd.DataFrame, shares: "pd.Series[float]"
) -> Iterator[pd.DataFrame]:
    """Each map's cells. Maps that are within a tenth of each other keep the order of the input."""
    worst = shares.groupby(cells["map"]).min().round(1).sort_values(kind="stable")
    maps = cells.groupby("map")
    return (rows.described(maps.get_group(at)) for at in worst.index[:_MOST_MAPS])


def _owner(cells: pd.DataFrame, place: Places) -> str:
    (first,), systems = records(cells.iloc[:1]), cells["system"].unique()
    return joined(
        cells["device"].nunique() == 1 and first["device"],
        first["system"] if len(systems) == 1 else f"{len(systems)} hosts",
        moment(first["measured_at"]),
        place(first["source"], first["line"]),
        by=" · ",
    )


def _heat_map(material: Material, cells: pd.DataFrame, title: str, caption: str) -> Chart:
    """A map of the cells by their `row` and `column`."""
    figures, columns = records(material.marks.added(cells)), sorted(cells["column"].unique())
    largest = max((figure["value"] for figure in figures if figure["ok"]), default=0)
    factor, unit = scale_of(figures[0]["unit"], largest)
    rows: dict[str, dict[int, dict[str, Any]]] = {}
    for figure in figures:
        cell = _cell(figure, factor, is_labelled=len(columns) <= _MOST_LABELLED)
        rows.setdefault(figure["row"], {})[figure["column"]] = cell
    return Chart(
        title,
        joined(unit, caption, by=" · "),
        [{"name": row, "cells": [own.get(at, {}) for at in columns]} for row, own in rows.items()],
        notes=material.marks.notes(cells),
        columns=list(map(str, columns)),
    )


def _cell(figure: dict[str, Any], factor: float, is_labelled: bool) -> dict[str, Any]:
    if not figure["ok"]:
        return present(tip=figure["status"], text="-" if is_labelled else None, mark=figure["mark"])
    value = figure["value"] * factor
    text = f"{value:.0f}" if value >= 100 else f"{value:.3g}"
    return present(
        share=figure["share"],
        tip=f"{value:.6g}",
        text=text if is_labelled else None,
        mark=figure["mark"],
    )
