"""Cards that are slower than the others of their model."""

import re

import numpy as np
import pandas as pd

from benchlab._normalize.rules import Rule

from .cards import cards_of
from .cases import deciding, subjects
from .grouping import Floats, Integers, firsts, group_ids, highest, ids_by, medians, turns
from .rows import LIKE_CARDS, Rows, best_of, each_distinct

FEWEST_CARDS = 3
DEVIATIONS = 4
FLOOR = 0.05
LINK_FLOOR = 0.2  # the host has its share in a transfer, and a degraded link loses half
MODEL = ("tool", "tool_version", *LIKE_CARDS, "compute_units")
_A_FLEET = 8
_MAD_TO_DEVIATION = 1.4826
_DECIMAL = re.compile(r"\d{1,20}\.\d{1,20}")
# These measure the host and the driver more than the card.
_NOT_JUDGED = ("latency.", "transfer.map", "transfer.unmap", "transfer.host_copy")

STRAGGLER = Rule(
    "straggler",
    "suspect",
    f"Among {FEWEST_CARDS} or more cards of one model, a run is worse than the median by over "
    f"{FLOOR:.0%} ({LINK_FLOOR:.0%} for a transfer) and by over {DEVIATIONS} robust standard "
    "deviations, in at least half of a test's cases.",
)


def stragglers(rows: Rows) -> pd.DataFrame:
    """The worst figure of each slow card and test, with its `shortfall`, `median` and `peers`."""
    figures = rows.figures
    is_judged = (
        figures["ok"].to_numpy()
        & (figures["value"].to_numpy() >= 0)
        & figures["sign"].notna().to_numpy()
        & (each_distinct(figures["metric"], lambda name: name.startswith(_NOT_JUDGED)) != 1)
        & rows.table["device"].is_valid().to_numpy()[figures.index]
        & deciding(rows, figures)
    )
    figures = figures[is_judged]
    figures = figures.assign(card=cards_of(rows, figures))
    figures = best_of(figures, ids_by(figures, "card", "key"))
    versions = rows.cells(figures, "test_version")["test_version"]
    peers = group_ids(rows.run_groups(figures, *MODEL), figures["key"], versions)
    # Among a few, one name is as likely to cover unlike chips, as "QUALCOMM Adreno(TM)" does.
    is_few = np.bincount(peers)[peers] < _A_FLEET
    peers = group_ids(peers, np.where(is_few, rows.run_groups(figures, "clock_mhz"), -1))
    values = figures["value"].to_numpy()
    median, count = medians(peers, values)[peers], np.bincount(peers)[peers]
    ratio = np.divide(values, median, out=np.ones(len(values)), where=median > 0)
    shortfall = (1 - ratio) * figures["sign"].to_numpy()
    deviation = _MAD_TO_DEVIATION * medians(peers, abs(shortfall))[peers]
    is_link = each_distinct(figures["metric"], lambda name: name.startswith("transfer.")) == 1
    limit = np.maximum(np.where(is_link, LINK_FLOOR, FLOOR), DEVIATIONS * deviation)
    has_peers = _count_cards(rows, figures, peers) >= FEWEST_CARDS
    is_slow = has_peers & (shortfall > limit)
    largest = figures.take(highest(peers, values)[peers[is_slow]])
    # One step of the last digit, as from 0.012 to 0.011 TFLOP/s, may be no more than rounding.
    is_slow[is_slow] = abs(values - median)[is_slow] > _last_digits(rows, largest) * 1.001
    # One slow width among five is a hiccup of the timer, not a slow card.
    tests = group_ids(figures["card"], subjects(figures))
    slow, judged = np.bincount(tests, is_slow), np.bincount(tests, has_peers)
    worst = highest(tests, np.where(is_slow, shortfall, np.nan))[(slow > 0) & (slow * 2 >= judged)]
    return figures.take(worst).assign(
        shortfall=shortfall[worst], median=median[worst], peers=count[worst]
    )


def _count_cards(rows: Rows, figures: pd.DataFrame, peers: Integers) -> Integers:
    """For each figure, among its peers. What a machine measures at another time is no other."""
    slots = group_ids(peers, rows.run_groups(figures, "system", "device_index"))
    turn = turns(group_ids(slots, rows.run_groups(figures, "measured_at")))
    has_system = rows.runs["system"].notna().to_numpy()[figures["run"].to_numpy()]
    cards = group_ids(slots, np.where(has_system, turn, figures["card"]))
    return np.bincount(peers[firsts(cards)])[peers]


def _last_digits(rows: Rows, figures: pd.DataFrame) -> Floats:
    """What the last printed decimal of each figure is worth in its unit, or 0 without decimals."""

    def share(printed: str) -> float:
        digits = int(printed.replace(".", "")) if _DECIMAL.fullmatch(printed) else 0
        return 1 / digits if digits else 0

    texts = rows.cells(figures, "reported_value")["reported_value"].cat.remove_unused_categories()
    steps: Floats = np.nan_to_num(each_distinct(texts, share)) * figures["value"].to_numpy()
    return steps
