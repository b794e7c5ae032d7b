"""Which runs are one card, and what tells identical cards apart."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .grouping import Integers, firsts, group_ids, ids_by, turns
from .rows import BLAS, LIKE_CARDS, Rows, is_among

# A path that was overwritten, or read under other labels, is another source.
ONE_SOURCE = ("source", "source_sha256", "tags", "system", "tool", *LIKE_CARDS)


def cards_of(rows: Rows, figures: pd.DataFrame) -> Integers:
    """A number for each card. A BLAS sweep prints many banners, and so has many runs."""
    sweeps = rows.run_groups(figures, *ONE_SOURCE, "device_index")
    is_sweep = is_among(figures["metric"], BLAS)
    return group_ids(np.where(is_sweep, -1 - sweeps, figures["run"].to_numpy()))


def card_marks(rows: Rows, figures: pd.DataFrame) -> NDArray[np.object_]:
    """`#2` for one of several identical cards: its stated index, or else its place in its log."""
    runs = rows.runs
    stated = runs["device_index"].to_numpy(float, na_value=np.nan)
    is_counted = np.isnan(stated)
    is_counted[figures.loc[is_among(figures["metric"], BLAS), "run"]] = False
    logs = runs["source"].where(np.isnan(stated) | runs["system"].isna())
    twins = group_ids(ids_by(runs, "system", "measured_at", "tool", *LIKE_CARDS), logs)
    numbers = np.where(is_counted, turns(twins), stated)
    has_twin = np.bincount(twins[firsts(group_ids(twins, numbers))])[twins] > 1
    is_marked = has_twin & ~np.isnan(numbers)
    marks = [f"#{numbers[run]:.0f}" if is_marked[run] else None for run in figures["run"]]
    return np.array(marks, object)
