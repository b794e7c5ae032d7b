"""An answer in its forms: a view for people, a table for programs, and a gate's test cases."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import pandas as pd

from .bars import Bars
from .blocks import Block
from .junit import JUnitCase

_PART_ROWS = 100_000


class Answer(NamedTuple):
    """Only the form that is asked for is made. The view ends in the `notes`."""

    view: Callable[[], Iterable[Block]]
    table: Callable[[], pd.DataFrame]
    notes: list[str]
    junit_cases: Callable[[], Iterable[JUnitCase]] | None = None
    bars: Callable[[], Bars] | None = None  # for a picture


def with_plain_texts(frame: pd.DataFrame) -> pd.DataFrame:
    """With nullable strings in place of categoricals, and with `with_fast_names` undone."""
    texts = [name for name in frame if frame[name].dtype.kind == "O"]
    frame = frame.astype(dict.fromkeys(texts, pd.StringDtype())).reset_index(drop=True)
    return frame.set_axis(list(frame.columns), axis=1)


def plain_parts(frame: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """`with_plain_texts` a part at a time, since strings take far more memory. At least one."""
    for start in range(0, max(len(frame), 1), _PART_ROWS):
        yield with_plain_texts(frame.iloc[start : start + _PART_ROWS])
