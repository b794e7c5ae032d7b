"""Grouping by integer codes, in which null is a value like any other.

pandas is several times slower on many keys, and its releases disagree on null categories.
"""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Integers = NDArray[np.intp]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]


def group_ids(*keys: "pd.Series[Any] | NDArray[Any]") -> Integers:
    """A number for each row's combination of keys, from 0, in order of first appearance."""
    ids, span = np.zeros(len(keys[0]), np.int64), 1
    for key in keys:
        codes = _codes(key)
        size = int(codes.max(initial=0)) + 1
        if span * size >= 2**62:
            ids, span = pd.factorize(ids)[0], len(ids)
        ids, span = ids * size + codes, span * size
    return pd.factorize(ids)[0]


def _codes(key: "pd.Series[Any] | NDArray[Any]") -> Integers:
    if isinstance(key.dtype, np.dtype) and key.dtype.kind in "ib":
        codes = np.asarray(key, np.intp)
        return codes - int(codes.min(initial=0))
    if isinstance(key, pd.Series) and isinstance(key.dtype, pd.CategoricalDtype):
        return np.asarray(key.cat.codes, np.intp) + 1
    return np.asarray(pd.factorize(key)[0] + 1, np.intp)


def ids_by(frame: pd.DataFrame, *columns: str) -> Integers:
    return group_ids(*(frame[column] for column in columns))


def firsts(ids: Integers, among: Flags | None = None, count: int | None = None) -> Integers:
    """The position of each group's first row, and -1 for a group with none `among` those."""
    positions = np.arange(len(ids)) if among is None else np.flatnonzero(among)
    first = np.full(ids.max(initial=-1) + 1 if count is None else count, len(ids))
    np.minimum.at(first, ids[positions], positions)
    return np.where(first < len(ids), first, -1)


def is_on_both_sides(ids: Integers, is_new: Flags) -> Flags:
    """For each row, whether its group has rows of both sides."""
    new = np.bincount(ids, is_new)
    flags: Flags = ((new > 0) & (new < np.bincount(ids)))[ids]
    return flags


def turns(ids: Integers) -> Integers:
    """Each row's place in its group, from 0."""
    return np.asarray(pd.Series(ids).groupby(ids, sort=False).cumcount(), np.intp)


def highest(ids: Integers, scores: Floats) -> Integers:
    """The position of each group's highest score. The earlier of two wins, and NaN is lowest."""
    scores = np.where(np.isnan(scores), -np.inf, scores)
    tops = np.full(ids.max(initial=-1) + 1, -np.inf)
    np.maximum.at(tops, ids, scores)
    return firsts(ids, scores == tops[ids])


def medians(ids: Integers, values: Floats, count: int | None = None) -> Floats:
    """NaN for a group without values."""
    groups = pd.RangeIndex(ids.max(initial=-1) + 1 if count is None else count)
    by = pd.CategoricalIndex(pd.Categorical.from_codes(ids, groups))
    return np.asarray(pd.Series(values).groupby(by, observed=False).median(), np.float64)
