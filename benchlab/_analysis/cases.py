"""Which figures stand for a case, so that one event is counted once."""

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from .grouping import Flags, Integers, group_ids, ids_by, is_on_both_sides
from .rows import BLAS, Rows, best_of, each_distinct, is_among


def deciding(rows: Rows, figures: pd.DataFrame, is_new: Flags | None = None) -> Flags:
    """All but the lesser figures of a BLAS case: time decides it, else rate, else bandwidth.

    Of two sides, one that both have comes first.
    """
    order = each_distinct(figures["metric"], lambda name: BLAS.index(name) if name in BLAS else -1)
    is_blas = order >= 0
    kept: Flags = ~is_blas
    if is_blas.any():
        codes, order = figures["key"].to_numpy()[is_blas], order[is_blas]
        if is_new is not None:
            order += len(BLAS) * ~is_on_both_sides(codes, is_new[is_blas])
        names = pc.replace_substring_regex(rows.case_keys, "^[^/]*/", "")
        cases = names.dictionary_encode().indices.to_numpy()[codes]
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
    return pd.concat([figures[~is_lt], best_of(tried, ids_by(tried, "run", "key"))])


def subjects(figures: pd.DataFrame) -> Integers:
    """A number for each peak metric, and for each workload's test."""
    is_workload = figures["metric"].isna().to_numpy() | is_among(figures["metric"], BLAS)
    return group_ids(figures["metric"], figures["test"].where(is_workload))
