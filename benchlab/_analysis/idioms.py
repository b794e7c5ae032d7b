"""Small pandas idioms that the analyses share."""

import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

_PART_ROWS = 500_000  # grouping needs about 100 bytes a row, so larger frames go in parts


def _keys(frame: pd.DataFrame, columns: Sequence[str]) -> list["pd.Series[Any]"]:
    """These columns as pandas groups by them fastest.

    A categorical is given by its codes: pandas would else check all of its texts each time.
    A column of one value is left out, and in a fleet of like machines that is most of them.
    """
    keys = [frame[name] for name in columns]
    keys = [key.cat.codes if key.dtype == "category" else key for key in keys]
    return [key for key in keys if not _is_one_number(key)] or keys[:1]


def _is_one_number(column: "pd.Series[Any]") -> bool:
    if column.dtype.kind not in "biuf" or column.empty:
        return False
    return bool(column.isna().all() if column.hasnans else column.min() == column.max())


def grouped(frame: pd.DataFrame, *columns: str) -> Any:
    """`groupby` in order of first appearance, in which null is a key like any other."""
    return frame.groupby(_keys(frame, columns), dropna=False, sort=False)


def group_numbers(frame: pd.DataFrame, *columns: str) -> "pd.Series[int]":
    """A number for each row, equal for the rows that agree in these columns."""
    numbers: pd.Series[int] = grouped(frame, *columns).ngroup().astype("int32")
    return numbers


def scores(figures: pd.DataFrame) -> "pd.Series[float]":
    """Each figure's value, signed so that the highest is the best. One not `ok` is the lowest."""
    return (figures["value"] * figures["sign"].fillna(1)).where(figures["ok"], -sys.float_info.max)


def best_of(figures: pd.DataFrame, *columns: str) -> pd.DataFrame:
    """Each group's best `ok` figure, or else its first row, which says why there is none."""
    scored = figures[list(columns)].assign(score=scores(figures)).reset_index(drop=True)
    return figures.take(grouped(scored, *columns)["score"].idxmax())


def is_best_of_run(
    figures: pd.DataFrame, among: "pd.Series[bool]", *columns: str
) -> "pd.Series[bool]":
    """Marks what `best_of` takes among some figures, by run and these columns, in little memory."""
    needed = figures[["run", *columns, "value", "sign", "ok"]].reset_index(drop=True)
    marks = np.zeros(len(figures), bool)
    for part in in_parts(needed, needed["run"], only=among.set_axis(needed.index)):
        marks[best_of(part, "run", *columns).index] = True
    return pd.Series(marks, figures.index, bool)


def is_first(frame: pd.DataFrame, *columns: str) -> "pd.Series[bool]":
    """Marks the first row of each group."""
    return ~pd.DataFrame(dict(enumerate(_keys(frame, columns))), copy=False).duplicated()


def distinct(frame: pd.DataFrame, *columns: str) -> pd.DataFrame:
    """`drop_duplicates` in little memory: the first row of each group."""
    parts = (frame.iloc[at : at + _PART_ROWS] for at in range(0, max(len(frame), 1), _PART_ROWS))
    firsts = frame[np.concatenate([is_first(part, *columns) for part in parts])]
    return firsts[is_first(firsts, *columns)]


def in_parts(
    figures: pd.DataFrame, by: "pd.Series[int]", only: "pd.Series[bool] | None" = None
) -> Iterator[pd.DataFrame]:
    """The figures, or `only` some, in parts of a modest size. Equal numbers in `by` share one."""
    if len(figures) <= _PART_ROWS:
        yield figures if only is None else figures[only]
        return
    parts = by // max(int(by.max()) * _PART_ROWS // len(figures), 1)
    for part in parts.unique():
        yield figures[parts == part if only is None else only & (parts == part)]


def is_on_both_sides(frame: pd.DataFrame, *columns: str) -> "pd.Series[bool]":
    """For each row, whether its group has rows with `is_new` and rows without."""
    share_of_new: pd.Series[float] = grouped(frame, *columns)["is_new"].transform("mean")
    return share_of_new.between(0, 1, inclusive="neither")


def matches(column: "pd.Series[Any]", test: Callable[[str], object]) -> "pd.Series[bool]":
    """Which cells of a categorical pass a test, which is made once for each text."""
    return column.isin([text for text in column.cat.categories.tolist() if test(text)])


def renamed(column: "pd.Series[Any]", rename: Callable[[str], str]) -> "pd.Series[Any]":
    """`rename_categories`, where several categories may get one name."""
    names = column.cat.categories.tolist()
    if (new_names := list(map(rename, names))) == names:
        return column
    return column.map(dict(zip(names, new_names, strict=True)), na_action="ignore").astype(
        "category"
    )


def by_run(figures: pd.DataFrame, of_runs: "pd.Series[Any]") -> "pd.Series[Any]":
    """Each figure's cell of a column of `Rows.runs`: `map`, in a fraction of the memory."""
    return pd.Series(of_runs.array[figures["run"].to_numpy()], figures.index, copy=False)


def with_facts(figures: pd.DataFrame, runs: pd.DataFrame, *columns: str) -> pd.DataFrame:
    """The figures, with these columns of their runs."""
    return figures.assign(**{name: by_run(figures, runs[name]) for name in columns})


def with_fast_names(frame: pd.DataFrame) -> pd.DataFrame:
    """The same frame, now with its column names as Python strings.

    pandas 3 holds them in Arrow, which doubles the time to add or choose a column.
    """
    frame.columns = frame.columns.astype(object)
    return frame


def records(frame: pd.DataFrame) -> list[dict[str, Any]]:
    """Rows as dictionaries, in which whatever is missing is None."""
    missing: Any = None  # pandas takes None here, though its declared types do not
    columns = [column.to_numpy(object, na_value=missing) for _, column in frame.items()]
    names = list(map(str, frame.columns))
    return [dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True)]
