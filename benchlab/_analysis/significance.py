"""The Mann-Whitney rank test, on many cases at once."""

import math
from functools import lru_cache

import numpy as np
import pandas as pd

from .grouping import Flags, Floats, Integers, firsts, group_ids

LEVEL = 0.05
_EXACT_UP_TO = 2500  # pairs of repeats; beyond it the normal curve is as good


@lru_cache(maxsize=4096)
def _least_p(fewer: int, more: int) -> float:
    return 2 / math.comb(fewer + more, fewer) if fewer * more <= _EXACT_UP_TO else 0.0


def least_p(base_counts: Integers, new_counts: Integers) -> Floats:
    """The p-value of two sides that do not overlap: the lowest that these counts can give."""
    fewer, more = np.minimum(base_counts, new_counts), np.maximum(base_counts, new_counts)
    ids = group_ids(fewer, more)
    return np.array([_least_p(int(fewer[at]), int(more[at])) for at in firsts(ids)], float)[ids]


@lru_cache(maxsize=1024)
def _lower_tail(fewer: int, more: int) -> Floats:
    """P(U <= u) for each u, from the coefficients of the Gaussian binomial."""
    ways = np.zeros(fewer * more + 1, object)  # Python's integers, since the terms cancel
    ways[0] = 1
    for step in range(1, fewer + 1):
        ways[more + step :] -= ways[: max(len(ways) - more - step, 0)].copy()
        for start in range(step):
            ways[start::step] = np.cumsum(ways[start::step])
    return np.asarray(np.cumsum(ways) / math.comb(fewer + more, fewer), float)


def p_values(cases: Integers, is_new: Flags, values: Floats, count: int) -> Floats:
    """Two-sided, for each of `count` cases; NaN for one that lacks a side."""
    ranks = pd.Series(values).groupby(cases).rank().to_numpy()
    total = np.bincount(cases, minlength=count)
    new = np.bincount(cases[is_new], minlength=count)
    pairs = new * (total - new)
    u = np.bincount(cases[is_new], ranks[is_new], count) - new * (new + 1) / 2
    u = np.minimum(u, pairs - u)
    squares = np.bincount(cases, (ranks - (total[cases] + 1) / 2) ** 2, count)
    result = np.full(count, np.nan)
    for case in np.flatnonzero(pairs):
        size = int(total[case])
        if pairs[case] <= _EXACT_UP_TO:
            fewer = min(int(new[case]), size - int(new[case]))
            result[case] = 2 * _lower_tail(fewer, size - fewer)[math.ceil(u[case])]
        else:  # the ranks' own variance allows for ties
            variance = pairs[case] * squares[case] / (size * (size - 1))
            distance = max(pairs[case] / 2 - u[case] - 0.5, 0)
            result[case] = math.erfc(distance / math.sqrt(2 * variance)) if variance else 1
    return result.clip(max=1)


def significant(p: Floats, least: Floats) -> Flags:
    """Benjamini and Hochberg's rule: among many cases, some reach the level by chance.

    Sides that do not overlap always count, or with few repeats nothing ever would.
    """
    tested = np.sort(p[~np.isnan(p)])
    passing = tested[tested <= LEVEL * np.arange(1, len(tested) + 1) / max(len(tested), 1)]
    limit: Floats = np.maximum(passing.max(initial=0), least)
    return p <= limit * (1 + 1e-9)
