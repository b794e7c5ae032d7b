"""Cards that are slower than the others of their model."""

import numpy as np
import pandas as pd

from benchlab._normalize.rules import Rule

from .cases import deciding, subjects
from .grouping import Flags, Integers, firsts, group_ids, highest, ids_by, medians
from .rows import LIKE_CARDS, Rows, best_of, each_distinct

FEWEST_CARDS = 3
DEVIATIONS = 4
FLOOR = 0.05
LINK_FLOOR = 0.2  # the host has its share in a transfer, and a degraded link loses half
MODEL = ("tool", "tool_version", *LIKE_CARDS, "compute_units")
_A_FLEET = 8
_MAD_TO_DEVIATION = 1.4826
# These measure the host and the driver more than the card.
_NOT_JUDGED = ("latency.", "transfer.map", "transfer.unmap", "transfer.host_copy")

STRAGGLER = Rule(
    "straggler",
    "suspect",
    f"Among {FEWEST_CARDS} or more cards of one model, a run is worse than the median by over "
    f"{FLOOR:.0%} ({LINK_FLOOR:.0%} for a transfer) and by over {DEVIATIONS} robust standard "
    "deviations, in at least half of a test's cases.",
)


def stragglers(rows: Rows, is_flagged: Flags) -> pd.DataFrame:
    """The worst figure of each slow card and test, with its `shortfall`, `median` and `peers`.

    `is_flagged` marks the table's rows that another rule has found fault with.
    """
    figures = rows.figures
    is_judged = (
        figures["ok"].to_numpy()
        & (figures["value"].to_numpy() > 0)
        & figures["sign"].notna().to_numpy()
        & (each_distinct(figures["metric"], lambda name: name.startswith(_NOT_JUDGED)) != 1)
        & (rows.table["device"].is_valid().to_numpy() & ~is_flagged)[figures.index]
        & deciding(rows, figures)
    )
    figures = figures[is_judged]
    figures = best_of(figures, group_ids(figures["run"].to_numpy(), figures["key"]))
    versions = rows.cells(figures, "test_version")["test_version"]
    peers = group_ids(rows.run_groups(figures, *MODEL), figures["key"], versions)
    # Among a few, one name is as likely to cover unlike chips, as "QUALCOMM Adreno(TM)" does.
    is_few = np.bincount(peers)[peers] < _A_FLEET
    peers = group_ids(peers, np.where(is_few, rows.run_groups(figures, "clock_mhz"), -1))
    values = figures["value"].to_numpy()
    median, count = medians(peers, values)[peers], np.bincount(peers)[peers]
    shortfall = (1 - values / median) * figures["sign"].to_numpy()
    deviation = _MAD_TO_DEVIATION * medians(peers, abs(shortfall))[peers]
    is_link = each_distinct(figures["metric"], lambda name: name.startswith("transfer.")) == 1
    limit = np.maximum(np.where(is_link, LINK_FLOOR, FLOOR), DEVIATIONS * deviation)
    cards = group_ids(peers, _cards(rows.runs)[figures["run"].to_numpy()])
    has_peers = np.bincount(peers[firsts(cards)])[peers] >= FEWEST_CARDS
    is_slow = has_peers & (shortfall > limit)
    # One slow width among five is a hiccup of the timer, not a slow card.
    tests = group_ids(figures["run"].to_numpy(), subjects(figures))
    slow, judged = np.bincount(tests, is_slow), np.bincount(tests, has_peers)
    worst = highest(tests, np.where(is_slow, shortfall, np.nan))[(slow > 0) & (slow * 2 >= judged)]
    return figures.take(worst).assign(
        shortfall=shortfall[worst], median=median[worst], peers=count[worst]
    )


def _cards(runs: pd.DataFrame) -> Integers:
    """A number for each run's card: what a machine measures again at another time is no other."""
    slots = ids_by(runs, "system", "device_index", *MODEL)
    turns = runs.groupby(group_ids(slots, runs["measured_at"])).cumcount()
    return group_ids(slots, np.where(runs["system"].isna(), -1 - np.arange(len(runs)), turns))
