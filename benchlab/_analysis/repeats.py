"""From the figures of each case to two medians, and whether noise explains their difference."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from .grouping import Flags, Floats, Integers, medians
from .significance import LEVEL, least_p, p_values, significant


def measure(table: pa.Table, figures: pd.DataFrame, count: int) -> pd.DataFrame:
    """A row for each of `count` cases, from `ok` figures that have a `case` and `is_new`.

    The samples of one run share its luck, so whole runs are the repeats if there are enough.
    """
    cases, is_new = figures["case"].to_numpy(), figures["is_new"].to_numpy()
    values = figures["value"].to_numpy()
    owners, samples = _samples(table, figures.index.to_numpy())
    if len(samples):
        # A median on one side and the printed mean on the other would differ for that alone.
        on_both = np.minimum(*_counts(cases[owners], is_new[owners], count))[cases[owners]] > 0
        owners, samples = owners[on_both], samples[on_both]
        typical = medians(owners, samples, len(values))
        values = np.where(np.isnan(typical), values, typical)
        has_few_runs = least_p(*_counts(cases, is_new, count)) > LEVEL
        is_opened = has_few_runs[cases] & ~np.isnan(typical)
        is_used = is_opened[owners]
        kept = np.concatenate([np.flatnonzero(~is_opened), owners[is_used]])
        values = np.concatenate([values[~is_opened], samples[is_used]])
        cases, is_new = cases[kept], is_new[kept]
    base_count, new_count = _counts(cases, is_new, count)
    least = least_p(base_count, new_count)
    is_tested = (least <= LEVEL)[cases]
    p = p_values(cases[is_tested], is_new[is_tested], values[is_tested], count)
    middles = medians(cases * 2 + is_new, values, count * 2)
    return pd.DataFrame(
        {
            "base": middles[::2],
            "new": middles[1::2],
            "base_count": base_count,
            "new_count": new_count,
            "p_value": p,
            "least_p": least,
            "is_noise": ~np.isnan(p) & ~significant(p, least),
        }
    )


def _counts(cases: Integers, is_new: Flags, count: int) -> tuple[Integers, Integers]:
    both = np.bincount(cases * 2 + is_new, minlength=count * 2)
    return both[::2], both[1::2]


def _samples(table: pa.Table, positions: Integers) -> tuple[Integers, Floats]:
    """Every finite sample of these rows, and which of them it belongs to."""
    if table["samples"].null_count == table.num_rows:
        return np.zeros(0, np.intp), np.zeros(0)
    lists = table["samples"].combine_chunks().take(positions)
    values = pc.list_flatten(lists).to_numpy(zero_copy_only=False)
    is_finite = np.isfinite(values)
    return pc.list_parent_indices(lists).to_numpy()[is_finite], values[is_finite]
