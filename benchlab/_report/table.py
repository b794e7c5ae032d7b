"""The rows of the table that can be sorted and searched."""

import math
from collections.abc import Callable, Iterable
from typing import Any

import pandas as pd

from benchlab._views.names import moment

from .material import Material
from .section import as_json, scaled

_MOST_ROWS = 40_000
_MOST_BYTES = 3_000_000
_TITLES = {
    "model": "Device",
    "device": "Device as printed",
    "system": "System",
    "card": "Card",
    "measured_at": "Measured",
    "case_key": "Case",
    "figure": "Value",
    "printed": "As printed",
    "status": "Status",
    "tool": "Tool",
    "driver": "Driver",
    "source": "Source",
    "line": "Line",
    "remark": "Remark",
}


def searchable(material: Material, cited: Iterable[int]) -> tuple[list[dict[str, Any]], str]:
    """The columns, and a sentence on the rows that they lack. The `cited` are the last to go."""
    figures = material.rows.figures
    total = len(figures)
    if total <= _MOST_ROWS and _fit(columns := _columns(material, figures)):
        return columns, ""
    chosen = _most_telling(material, cited)[:_MOST_ROWS]
    while not _fit(columns := _columns(material, figures.loc[chosen])):
        chosen = chosen[: len(chosen) * 3 // 4]
    return columns, (
        f"The page holds {len(chosen):,} of {total:,} rows: those that it ranks or distrusts, and "
        "then each run's headline figures, newest first. benchlab query reaches all of them."
    )


def _fit(columns: list[dict[str, Any]]) -> bool:
    return len(as_json(columns)) <= _MOST_BYTES


def _most_telling(material: Material, cited: Iterable[int]) -> "pd.Index[int]":
    overview, figures = material.overview, material.rows.figures
    parts = material.peaks, overview.sweeps, overview.collectives, overview.tests
    best = pd.concat([part[["run"]] for part in parts]).sort_index()
    dated = material.rows.with_facts(best, "measured_at")
    newest = dated["measured_at"].nlargest(_MOST_ROWS).index
    first = pd.Index([figure for figure in cited if figure in figures.index], dtype=int)
    return first.append(newest).append(figures.index[:_MOST_ROWS]).unique()


def _columns(material: Material, figures: pd.DataFrame) -> list[dict[str, Any]]:
    """A column lists each of its `texts` once, and its `cells` are positions in that list.

    Figures also have their `values`, by which they are sorted.
    """
    frame = _cells(material, figures)
    spellings: dict[str, Callable[[Any], str | None]] = {
        "source": material.place,
        "measured_at": moment,
    }
    columns = []
    for name, title in _TITLES.items():
        codes, distinct = pd.factorize(frame[name])
        if len(distinct):
            texts = list(map(spellings.get(name, str), distinct))
            columns.append({"name": name, "title": title, "cells": codes.tolist(), "texts": texts})
            if name == "figure":
                values = frame["value"].tolist()
                columns[-1]["values"] = [v if math.isfinite(v) else None for v in values]
    return columns


def _cells(material: Material, figures: pd.DataFrame) -> pd.DataFrame:
    rows = material.rows
    frame = material.marks.added(rows.with_facts(rows.described(figures), "device"))
    unit, status = frame["unit"].astype("string").fillna(""), frame["status"].astype(object)
    printed_unit = " " + frame["reported_unit"].astype("string")
    note = frame["note"].astype("string").where(status != "ok")
    return frame.assign(
        card=frame["card"].where(frame["system"].notna() | (frame["card"].nunique() > 1)),
        figure=pd.Series(map(scaled, frame["value"].tolist(), unit.tolist()), frame.index).mask(
            frame["value"].isna()
        ),
        printed=frame["reported_value"].astype("string") + printed_unit.fillna(""),
        status=status.mask((status == "ok") & frame["mark"].notna(), "suspect"),
        remark=frame["mark"].astype("string").fillna(note),
    )
