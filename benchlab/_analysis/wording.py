"""Names and phrases that the terminal, Markdown and the report share."""

import json
import os
import re
from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Any

from benchlab._normalize.metrics import METRICS

SEPARATOR = re.compile(r"[/\\]")

_SIZES = ("m", "n", "k")


def listed(names: Iterable[str], most: int = 4) -> str:
    names = list(names)
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def joined(*parts: object, by: str = ", ") -> str:
    """The parts that are there, each once."""
    return by.join(dict.fromkeys(str(part) for part in parts if part))


class Places:
    """Sources without the folder that all of them share."""

    def __init__(self, sources: Iterable[str | None]) -> None:
        paths = [source for source in sources if source and os.path.isabs(source)]
        # Whatever the first and the last in order begin with, all of them do.
        first, last = min(paths, default=""), max(paths, default="")
        ends = [match.end() for match in SEPARATOR.finditer(first)]
        self._folder = first[
            : max((end for end in ends if last.startswith(first[:end])), default=0)
        ]

    def __call__(self, source: str | None, line: int | None = None) -> str:
        return (source or "").removeprefix(self._folder) + (f":{line}" if line else "")


def case_title(figure: Mapping[str, Any]) -> str:
    """What a figure measured, in the words of its tool."""
    if (figure["metric"] or "").startswith("blas."):
        return joined(figure["test"] or "BLAS", figure["data_type"], by=" ")
    return joined(figure["test"], figure["variant"], by=": ") or str(figure["case_key"])


def size_title(figure: Mapping[str, Any]) -> str:
    return " ".join(f"{name}={size}" for name, size in sizes(figure["params"]).items())


def sized_title(figure: Mapping[str, Any]) -> str:
    """The title of one case: that of a BLAS case has its sizes too."""
    is_blas = (figure["metric"] or "").startswith("blas.")
    return joined(case_title(figure), is_blas and size_title(figure), by=" ")


def moment(time: datetime | None) -> str | None:
    return f"{time:%Y-%m-%d %H:%M}".removesuffix(" 00:00") if time else None


def metric_title(name: str) -> str:
    return METRICS[name].title if name in METRICS else name


def sizes(params: str | None) -> dict[str, int]:
    """A BLAS case's M, N and K, under their printed names."""
    arguments = json.loads(params or "{}").items()
    return {
        name: int(text) for name, text in arguments if name.lower() in _SIZES and text.isdecimal()
    }
