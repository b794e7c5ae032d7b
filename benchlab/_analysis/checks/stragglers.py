"""Cards that are slower than the others of their model, and drivers that are."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from benchlab._normalize.metrics import BUS_BANDWIDTH, COLLECTIVE_METRICS, METRICS, PAIRWISE_METRICS

from ..cards import card_runs
from ..cases import is_deciding
from ..idioms import best_of, by_run, group_numbers, grouped, in_parts, matches, records, with_facts
from ..significance import MAD_TO_DEVIATION
from .evidence import DriverShortfall, Finding, Shortfall
from .fleet import Fleet
from .pairs import blamed_pairs
from .peers import run_facts, with_peers
from .rules import DEVIATIONS, FLOOR, LINK_FLOOR, MAJORITY_FLOOR, SLOW_DRIVER, STRAGGLER

_FEWEST_FOR_ONE_FLOOR = 8
_DECIMAL = re.compile(r"\d{1,20}\.\d{1,20}")
_MEASURED = ["run", "case", "metric", "test_version", "value", "sign", "ok"]
_OF_DRIVERS = ["run", "model", "owner", "driver", "driver_shortfall", "better_driver"]


class Slowness(NamedTuple):
    findings: list[Finding]
    compared_runs: "pd.Index[int]"  # those that had enough peers


def slowness(fleet: Fleet) -> Slowness:
    """A finding on the worst figure of each slow card and test, and on each slow driver."""
    figures = fleet.rows.figures
    measured = figures[_MEASURED].assign(card_run=card_runs(fleet.rows, figures))
    facts = run_facts(fleet.runs)
    has_peers, slow_parts, of_drivers = pd.Series(False, figures.index), [], []
    for part in in_parts(measured, figures["case"].cat.codes, only=_is_judged(figures)):
        # pandas looks rows up much faster when they are numbered from 0.
        best = best_of(part, "card_run", "case").reset_index(names="figure")
        best["score"] = best["value"] * best["sign"]
        best["floor"] = np.where(matches(best["metric"], _is_host_link), LINK_FLOOR, FLOOR)
        best = with_peers(best, facts)
        has_peers.loc[best["figure"]] = True
        slow_parts.append(_slow(best, facts))
        mixed = best[best["better_driver"].notna()].set_index("figure")
        of_drivers.append(with_facts(mixed[fleet.is_current(mixed)], facts, "owner")[_OF_DRIVERS])
    slow = pd.concat(slow_parts).sort_index()
    slow = figures.loc[slow.index].join(slow)
    slow = slow[_is_beyond_rounding(slow, figures)]
    is_compared = has_peers & measured["card_run"].isin(slow["card_run"])
    compared = figures[is_compared].assign(card_run=measured.loc[is_compared, "card_run"])
    worst = _worst_of_slow_tests(fleet, slow, compared)
    worst = worst.sort_values("share", ascending=False, kind="stable")
    findings = [
        Finding(STRAGGLER.name, Shortfall(*evidence), run, figure)
        for figure, run, *evidence in worst[["run", *Shortfall._fields]].itertuples()
    ]
    findings += _slow_drivers(fleet, pd.concat(of_drivers))
    return Slowness(findings, fleet.runs.index[fleet.rows.has_any(has_peers)])


def _is_host_link(metric: str) -> bool:
    return metric.startswith("transfer.") and metric not in PAIRWISE_METRICS


def _is_judged(figures: pd.DataFrame) -> "pd.Series[bool]":
    """Of a collective, only the sizes that load the links count: a slow link spares the rest."""
    busbw = figures[(figures["metric"] == BUS_BANDWIDTH) & figures["ok"]]
    best = grouped(busbw, "run", "test", "data_type")["value"].transform("max")
    counts = is_deciding(figures) & ~figures["metric"].isin(COLLECTIVE_METRICS)
    counts[busbw.index[busbw["value"] >= best / 2]] = True
    return (
        counts
        & figures["ok"]
        & figures["on_device"]
        & (figures["value"] >= 0)
        & figures["sign"].notna()
        & ~figures["metric"].isin([name for name in METRICS if METRICS[name].measures_host])
    )


def _slow(figures: pd.DataFrame, facts: pd.DataFrame) -> pd.DataFrame:
    """By `figure`, those that fall short of their peers, each with the fields of a `Shortfall`.

    The more cards are slow, the less their median says. So three yardsticks are tried in turn.
    """
    groups = grouped(figures, "group")
    figures = figures.assign(
        peers=groups["score"].transform("size"),
        median=groups["score"].transform("median"),
        best=groups["score"].transform("max"),
    )
    levels = {
        "median": _median(figures),
        "better half": _better_half(figures),
        "second best": _second_best_twin(figures, facts),
    }
    missed = pd.concat(levels, names=["of"]).rename("level").reset_index("of")
    slow = missed[~missed.index.duplicated()]
    slow = slow.join(figures[["figure", "card_run", "group", "odd_driver", "score", "peers"]])
    largest = slow["group"].map(groups["value"].idxmax())
    return slow.assign(
        share=_share_short(slow, slow["level"]),
        level=slow["level"].abs(),
        largest=figures["figure"].loc[largest].to_numpy(),
    ).set_index("figure")


def _share_short(figures: pd.DataFrame, level: "pd.Series[float]") -> "pd.Series[float]":
    return ((level - figures["score"]) / level.abs()).where(level != 0, 0)


def _median(figures: pd.DataFrame) -> "pd.Series[float]":
    """The group's median, for the figures that miss it by more than the group's scatter."""
    share = _share_short(figures, figures["median"])
    deviation = MAD_TO_DEVIATION * share.abs().groupby(figures["group"]).transform("median")
    return figures["median"][share > np.maximum(figures["floor"], DEVIATIONS * deviation)]


def _better_half(figures: pd.DataFrame) -> "pd.Series[float]":
    """The better half's median, for the figures that miss it by more than that half's scatter.

    Where half of the cards are slow, the median lies between the halves and the scatter is the gap.
    A half understates a healthy group's scatter, so the slow must be many, and stand apart.
    """
    # In most groups, few figures are far even from the best of all.
    figures = figures[_are_many(_is_far_from_best(figures, figures["floor"]), figures["group"])]
    group, score, peers = figures["group"], figures["score"], figures["peers"]
    is_better = score >= figures["median"]
    level = score.where(is_better).groupby(group).transform("median")
    share = _share_short(figures, level)
    deviation = MAD_TO_DEVIATION * share.abs().where(is_better).groupby(group).transform("median")
    floor = figures["floor"].where(peers >= _FEWEST_FOR_ONE_FLOOR, 2 * figures["floor"])
    is_short = share > np.maximum(floor, DEVIATIONS * deviation)
    typical = share.where(is_short).groupby(group).transform("median")
    is_between = share.between(typical / 3, 2 * typical / 3)
    are_apart = is_between.groupby(group).transform("mean") < 0.15
    return level[is_short & _are_many(is_short, group) & are_apart & (peers > 3)]


def _are_many(is_marked: "pd.Series[bool]", group: "pd.Series[int]") -> "pd.Series[bool]":
    return is_marked.groupby(group).transform("mean") > 0.25


def _is_far_from_best(
    figures: pd.DataFrame, share: "float | pd.Series[float]"
) -> "pd.Series[bool]":
    """Only these figures can be short of any of their peers by that share."""
    return figures["score"] <= figures["best"] - share * figures["best"].abs()


def _second_best_twin(figures: pd.DataFrame, facts: pd.DataFrame) -> "pd.Series[float]":
    """The second best card of a system, for the figures that are far behind it.

    The best alone may be a fault of the timer. Links to the host differ with a card's place.
    """
    is_card = figures["floor"] < LINK_FLOOR
    behind = by_run(figures[is_card & _is_far_from_best(figures, MAJORITY_FLOOR)], facts["twins"])
    figures = figures[is_card & by_run(figures, facts["twins"].isin(behind))]
    figures = with_facts(figures, facts, "twins", "owner")
    figures["twins"] = group_numbers(figures, "group", "twins")
    cards = best_of(figures, "twins", "owner").sort_values("score", ascending=False, kind="stable")
    seconds = cards[cards.groupby("twins").cumcount() == 1].set_index("twins")["score"]
    second = figures["twins"].map(seconds).astype(float)
    return second[_share_short(figures, second) > MAJORITY_FLOOR]


def _is_beyond_rounding(slow: pd.DataFrame, figures: pd.DataFrame) -> "pd.Series[bool]":
    """Mark the figures that are over one step of the last printed digit from their peers'.

    One step, as from 0.012 to 0.011 TFLOP/s, may be no more than rounding.
    """
    largest = figures.loc[slow["largest"].unique(), ["value", "reported_value"]]
    steps = largest["value"] * [last_digit(text) for text in largest["reported_value"]]
    return (slow["value"] - slow["level"]).abs() > slow["largest"].map(steps) * 1.001


def last_digit(printed: object) -> float:
    """The share of a figure that its last printed decimal is worth, or 0 without decimals."""
    text = str(printed)
    digits = int(text.replace(".", "")) if _DECIMAL.fullmatch(text) else 0
    return 1 / digits if digits else 0


def _tests(figures: pd.DataFrame, *owner: str) -> "pd.Series[int]":
    """All of a peak metric's cases are one test, under whatever titles."""
    titled = figures.assign(title=figures["test"].mask(figures["is_peak"]))
    return group_numbers(titled, *owner, "metric", "title")


def _worst_of_slow_tests(fleet: Fleet, slow: pd.DataFrame, compared: pd.DataFrame) -> pd.DataFrame:
    """The worst figure of each card's test in which at least half of the figures are slow.

    One slow width among five is only a hiccup of the timer. One slow pair of cards is a bad link.
    """
    tests = _tests(compared, "card_run")
    is_slow = pd.Series(compared.index.isin(slow.index), compared.index)
    is_mostly_slow = (is_slow.groupby(tests).transform("mean") >= 0.5).loc[slow.index]
    is_slow_pair = slow["metric"].isin(PAIRWISE_METRICS) & (slow["share"] > LINK_FLOOR)
    pairs, slow = slow[is_slow_pair & ~is_mostly_slow], slow[is_mostly_slow]
    pairs = blamed_pairs(fleet, pairs, slow).sort_values("share", ascending=False, kind="stable")
    worst = slow.loc[slow["share"].groupby(tests.loc[slow.index]).idxmax()]
    return pd.concat([worst, pairs.drop_duplicates(["run", "metric", "test"])])


def _slow_drivers(fleet: Fleet, compared: pd.DataFrame) -> Iterator[Finding]:
    """One finding for each model and driver that falls short in at least half of a test's cases."""
    compared = compared.join(fleet.rows.figures[["metric", "test", "is_peak"]])
    shortfalls = compared["driver_shortfall"]
    tests = _tests(compared, "model", "driver")
    is_slow = shortfalls.notna() & (shortfalls.notna().groupby(tests).transform("mean") >= 0.5)
    slow = compared.assign(share=shortfalls.groupby(tests).transform("median"), number=tests)
    slow = slow[is_slow].sort_values("share", ascending=False, kind="stable")
    for _, own in grouped(slow, "model", "driver"):
        firsts = records(own.drop_duplicates("number"))
        evidence = DriverShortfall(
            {test["metric"] if test["is_peak"] else test["test"]: test["share"] for test in firsts},
            own["owner"].nunique(),
            fleet.runs["driver"].cat.categories[int(firsts[0]["better_driver"])],
            own["run"].unique().tolist(),
        )
        yield Finding(SLOW_DRIVER.name, evidence, firsts[0]["run"], own.index[0], is_of_card=False)
