"""Which figures stand for a case, so that one event is counted once."""

import numpy as np
import pandas as pd

from .grouping import Flags, Integers, group_ids, ids_by
from .rows import BLAS, Rows, best_of, each_distinct, is_among


def deciding(figures: pd.DataFrame, is_new: Flags | None = None) -> Flags:
    """All but the lesser figures of a BLAS case: time decides it, else rate, else bandwidth.

    Of two sides, one that both have comes first.
    """
    order = each_distinct(figures["metric"], lambda name: BLAS.index(name) if name in BLAS else -1)
    is_blas = order >= 0
    kept: Flags = ~is_blas
    if is_blas.any():
        keys, order = figures["case_key"][is_blas], order[is_blas]
        codes = keys.cat.codes.to_numpy(np.intp)
        if is_new is not None:
            share_new = np.bincount(codes, is_new[is_blas])[codes] / np.bincount(codes)[codes]
            order += len(BLAS) * np.isin(share_new, (0, 1))
        names = np.array([key.partition("/")[2] for key in keys.cat.categories.tolist()], object)
        cases = pd.factorize(names)[0][codes]
        least = np.full(cases.max() + 1, np.inf)
        np.minimum.at(least, cases, order)
        kept[is_blas] = order == least[cases]
    return kept


def fastest_candidates(rows: Rows, figures: pd.DataFrame) -> pd.DataFrame:
    """hipblaslt tries several kernels on a case. Another tool's equal cases are repeats."""
    is_lt = is_among(rows.runs["tool"], ["hipblaslt-bench"])[figures["run"].to_numpy()]
    if not is_lt.any():
        return figures
    tried = figures[is_lt]
    return pd.concat([figures[~is_lt], best_of(tried, ids_by(tried, "run", "case_key"))])


def subjects(figures: pd.DataFrame) -> Integers:
    """A number for each peak metric, and for each workload's test."""
    is_workload = figures["metric"].isna().to_numpy() | is_among(figures["metric"], BLAS)
    return group_ids(figures["metric"], figures["test"].where(is_workload))
