"""Which figures a card's is set against: those of like cards, of its time and under its driver."""

import numpy as np
import pandas as pd

from ..cards import LIKE_CARDS
from ..idioms import by_run, distinct, group_numbers, grouped, matches, with_facts
from .rules import FEWEST_CARDS

MODEL = ("tool", "tool_version", *LIKE_CARDS, "compute_units")
_FEWEST_OF_ANY_CLOCK = 8
_FEWEST_SYSTEMS = 3
_BEST_FEW = 0.9  # the quantile that stands for a driver's best cards


def run_facts(runs: pd.DataFrame) -> pd.DataFrame:
    """What a figure needs of its run to find its peers."""
    return runs[["clock_mhz", "measured_at", "machine", "age", "night"]].assign(
        model=group_numbers(runs, *MODEL),
        slot=group_numbers(runs, "system", "card"),
        owner=group_numbers(runs, "machine", "card"),
        has_system=runs["system"].notna(),
        driver=runs["driver"].cat.codes,
        # Twins are the cards of one system's night. All runs on several nodes share one group.
        twins=runs["round"].mask(matches(runs["hosts"], lambda hosts: "," in hosts), -1),
    )


def with_peers(figures: pd.DataFrame, facts: pd.DataFrame) -> pd.DataFrame:
    """The figures that have enough cards to be set against, with the number of that `group`.

    `odd_driver` marks those whose driver is not their group's. `driver_shortfall` is the share by
    which all cards of a driver fall short of those under the `better_driver`.
    """
    figures = with_facts(_of_like_cards(figures, facts), facts, "night", "machine", "driver")
    figures["of_any_night"] = figures["group"]
    # A change to a whole fleet makes no card slow, so its nights are judged apart. Fewer systems
    # are no fleet, and their cards are set against their own past too.
    systems = grouped(figures, "group", "night")["machine"].transform("nunique")
    figures["night"] = figures["night"].where(systems >= _FEWEST_SYSTEMS, 0)
    figures["group"] = group_numbers(figures, "group", "night")
    drivers = grouped(figures, "group")["driver"]
    mixed = figures[drivers.transform("min") != drivers.transform("max")]
    mixed = mixed.join(_by_driver(with_facts(mixed, facts, "owner")))
    was_slow = _was_slow_before(mixed, figures, facts)
    mixed.loc[was_slow, "peers_driver"] = mixed.loc[was_slow, "better_driver"]
    mixed.loc[was_slow, "driver_shortfall"] = np.nan
    figures = figures.join(mixed[["driver_shortfall", "better_driver"]]).assign(odd_driver=False)
    # A group of several drivers falls into new ones, numbered after all the others.
    parts = len(figures) + group_numbers(mixed, "group", "peers_driver")
    figures.loc[mixed.index, "group"] = parts
    figures.loc[mixed.index, "odd_driver"] = mixed["peers_driver"] != mixed["driver"]
    return figures


def _of_like_cards(figures: pd.DataFrame, facts: pd.DataFrame) -> pd.DataFrame:
    figures = with_facts(figures, facts, "model", "slot")
    figures["group"] = group_numbers(figures, "model", "case", "test_version")
    # Among a few, one name is as likely to cover unlike chips, as "QUALCOMM Adreno(TM)" does.
    is_few = grouped(figures, "group")["value"].transform("size") < _FEWEST_OF_ANY_CLOCK
    few = with_facts(figures[is_few], facts, "clock_mhz")
    figures.loc[is_few, "group"] = len(figures) + group_numbers(few, "group", "clock_mhz")
    # One slot may hold several cards, but what it measures again at another time is the same card.
    alone = with_facts(figures[_has_too_few(figures, "slot")], facts, "measured_at", "has_system")
    place_in_slot = grouped(alone, "group", "slot", "measured_at").cumcount()
    alone["card"] = place_in_slot.where(alone["has_system"], alone["card_run"])
    lonely = alone.loc[_has_too_few(alone, "slot", "card"), "group"].unique()
    return figures[~figures["group"].isin(lonely)].reset_index(drop=True)


def _has_too_few(figures: pd.DataFrame, *card: str) -> "pd.Series[bool]":
    """Marks the groups that have too few cards, if these columns tell cards apart."""
    counts = distinct(figures[["group", *card]], "group", *card)["group"].value_counts()
    return figures["group"].isin(counts.index[counts < FEWEST_CARDS])


def _by_driver(figures: pd.DataFrame) -> pd.DataFrame:
    """For figures of groups that have several drivers: under which driver their peers are.

    A driver's cards are judged among themselves. If it has too few, they join the most common
    driver's. If most are slow but some keep up with the best driver's, it is not the cause, and
    they join those.
    """
    by_driver = figures.groupby(["group", "driver"])
    drivers = by_driver.agg(
        cards=("owner", "nunique"), level=("score", "median"), floor=("floor", "first")
    )
    drivers = drivers.assign(top=by_driver["score"].quantile(_BEST_FEW)).reset_index()
    is_enough = (drivers["cards"] >= FEWEST_CARDS) & (drivers["driver"] >= 0)

    def first_of_group(chosen: pd.DataFrame, by: str) -> pd.DataFrame:
        firsts = chosen.sort_values(by, ascending=False, kind="stable").drop_duplicates("group")
        return firsts.set_index("group").reindex(drivers["group"]).set_axis(drivers.index)

    common, best = first_of_group(drivers, "cards"), first_of_group(drivers[is_enough], "level")
    shortfall, top_shortfall = (
        (best["level"] - drivers[name]) / best["level"].abs() for name in ("level", "top")
    )
    is_slow = is_enough & (shortfall > drivers["floor"])
    is_cause = is_slow & (top_shortfall > drivers["floor"] / 2)
    drivers = drivers[["group", "driver"]].assign(
        peers_driver=np.select(
            [~is_enough, is_slow & ~is_cause], [common["driver"], best["driver"]], drivers["driver"]
        ),
        driver_shortfall=shortfall.where(is_cause),
        better_driver=best["driver"],
    )
    chosen = figures[["group", "driver"]].merge(drivers, "left").set_axis(figures.index)
    return chosen.drop(columns=["group", "driver"])


def _was_slow_before(
    mixed: pd.DataFrame, figures: pd.DataFrame, facts: pd.DataFrame
) -> "pd.Index[int]":
    """The figures that a slow driver does not excuse: when their cards last had the better driver,
    they were about as slow.
    """
    excused = with_facts(mixed[mixed["driver_shortfall"].notna()], facts, "owner")
    if excused.empty:
        return excused.index
    card = ["of_any_night", "owner"]
    past = figures[by_run(figures, facts["owner"].isin(excused["owner"]))]
    past = with_facts(past, facts, "owner", "age")[[*card, "driver", "age", "score"]]
    past = past.sort_values("age", kind="stable").drop_duplicates([*card, "driver"])
    past = past.drop(columns="age").rename(columns={"driver": "better_driver", "score": "before"})
    excused = excused.astype({"better_driver": past["better_driver"].dtype})
    excused = excused.merge(past, "left").set_axis(excused.index)
    excused["lost"] = (excused["before"] - excused["score"]) / excused["before"].abs()
    lost = grouped(excused, "group", "driver")["lost"].transform("median")
    was_slow: pd.Index[int] = excused.index[lost < excused["driver_shortfall"] / 2]
    return was_slow
