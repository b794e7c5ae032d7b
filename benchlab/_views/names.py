"""What files, cards and cases are called, in the terminal, in Markdown and in the report."""

import json
import os
import re
from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Any

import pandas as pd

from benchlab._analysis.cards import card_numbers, pair_of
from benchlab._analysis.rows import Rows
from benchlab._normalize.metrics import ARRAY_SIZE, COLLECTIVE_METRICS, METRICS
from benchlab._tables.collectives import scale_of, size_of
from benchlab._wording import joined

_SEPARATOR = re.compile(r"[/\\]")

SHIFTED = "a card is missing, so the numbers of the cards after it may have shifted"

_BYTES = ("B", "KiB", "MiB", "GiB", "TiB")
SIZES = ("m", "n", "k")


class Places:
    """Sources without the folder that all of them share."""

    def __init__(self, sources: Iterable[str | None]) -> None:
        paths = sorted(filter(None, sources))
        # Whatever the first and the last in order begin with, all of them do.
        first, last = (next(filter(os.path.isabs, end), "") for end in (paths, reversed(paths)))
        ends = [match.end() for match in _SEPARATOR.finditer(first)]
        self._folder = first[
            : max((end for end in ends if last.startswith(first[:end])), default=0)
        ]

    @classmethod
    def of(cls, rows: Rows, *others: str) -> "Places":
        return cls([*rows.runs["source"].dropna().unique().astype(object), *others])

    def __call__(self, source: str | None, line: int | None = None) -> str:
        return (source or "").removeprefix(self._folder) + (f":{line}" if line else "")


def card_marks(rows: Rows, figures: pd.DataFrame) -> "pd.Series[str]":
    """`#2` for a figure of one of several identical cards, and null for any other."""
    return "#" + card_numbers(rows, figures).astype("string")


def card_name(run: Mapping[str, Any], place: Places) -> str:
    """Such as `node07 card 3 (0000:4b:00.0)`. A run without a `system` goes by its file."""
    card = run["card"] is not None and f"card {run['card']}"
    address = card and run["address"] and f"({run['address']})"
    return joined(run["system"] or place(run["source"]), card, address, by=" ")


def is_swept(figure: Mapping[str, Any]) -> bool:
    """Whether a figure is one of a workload's many sizes, as a BLAS figure is."""
    return bool(figure["is_workload"]) and figure["metric"] in METRICS


def case_title(figure: Mapping[str, Any]) -> str:
    """What a figure measured, in the words of its tool."""
    if figure["metric"] in COLLECTIVE_METRICS:
        return joined(collective_title(figure), scale_of(figure["params"]))
    if is_swept(figure):
        return joined(figure["test"] or "BLAS", figure["data_type"], by=" ")
    return joined(figure["test"], figure["variant"], by=": ") or str(figure["case_key"])


def collective_title(figure: Mapping[str, Any]) -> str:
    return joined(figure["test"] or "unnamed collective", figure["data_type"], by=" ")


def bytes_title(size: int | None) -> str:
    """Such as `512 MiB`, and nothing for an unknown size."""
    if size is None:
        return ""
    amount = float(size)
    for unit in _BYTES:
        if amount < 1000 or unit == _BYTES[-1]:
            break
        amount /= 1024
    return f"{amount:.3g} {unit}"


def size_title(figure: Mapping[str, Any]) -> str:
    if figure["metric"] in COLLECTIVE_METRICS:
        size = bytes_title(size_of(figure["params"]))
        return joined(size and f"at {size}", figure["variant"], by=", ")
    return " ".join(f"{name}={size}" for name, size in sizes(figure["params"]).items())


def sized_title(figure: Mapping[str, Any]) -> str:
    """The title of one case: that of a workload has its sizes too, and a link's its cards."""
    metric = METRICS.get(figure["metric"])
    if metric and metric.is_pairwise and (pair := pair_of(figure["params"])):
        return f"{case_title(figure)} gpu={pair[0]} peer={pair[1]}"
    size = size_title(figure) if is_swept(figure) else array_title(figure)
    return joined(case_title(figure), size, by=" ")


def array_title(figure: Mapping[str, Any]) -> str | None:
    """Such as `fp64 268.4 MB`, for a test of memory that states its arrays."""
    size = json.loads(figure["params"] or "{}").get(ARRAY_SIZE)
    return joined(figure["data_type"], f"{size} MB", by=" ") if size else None


def moment(time: datetime | None) -> str | None:
    return f"{time:%Y-%m-%d %H:%M}".removesuffix(" 00:00") if time else None


def metric_title(name: str) -> str:
    return METRICS[name].title if name in METRICS else name


def sizes(params: str | None) -> dict[str, int]:
    """A case's M, N and K, under their printed names."""
    arguments = json.loads(params or "{}").items()
    return {
        name: int(text) for name, text in arguments if name.lower() in SIZES and text.isdecimal()
    }
