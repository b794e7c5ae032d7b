"""What a reader must know to trust a comparison: how it was judged, and what differs."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from benchlab._wording import counted

from .cards import card_marks
from .grouping import firsts, group_ids, ids_by, is_on_both_sides
from .rows import Rows
from .sides import Sides
from .significance import LEVEL
from .wording import Places, listed

# A column, what to call it, and whether it is worth saying that neither side states it.
_FACTS = (
    ("device", "device", True),
    ("backend", "backend", False),
    ("platform", "platform", False),
    ("driver", "driver", True),
    ("tool", "tool", False),
    ("tool_version", "tool's version", True),
    ("test_version", "test's version", False),
)


def caveats(sides: Sides, figures: pd.DataFrame, cases: pd.DataFrame, percent: float) -> list[str]:
    compared = cases[cases["method"].notna()]
    is_compared = np.isin(figures["pair"], compared["pair"].unique())
    return [
        *_methods(compared, percent),
        *_pooling(sides.rows, figures[is_compared]),
        *_unpaired(sides.rows, figures),
        *_differences(sides.rows, figures[is_compared]),
        *_overlap(sides),
        *_omissions(sides, figures, cases),
        *sides.doubts,
    ]


def _methods(cases: pd.DataFrame, percent: float) -> Iterator[str]:
    yield f"Change is (new - base) / base, and counts beyond {percent:g}%."
    if (cases["metric"] == "blas.time").any():
        yield "Time decides a BLAS case."
    if cases["by_metric"].any():
        yield "Across tools, each metric's best figure is compared, and their methods differ."
    tested, plain = (cases[cases["method"] == method] for method in ("rank_test", "threshold"))
    has_repeats = (plain["base_count"] > 1) | (plain["new_count"] > 1)
    if single := int((~has_repeats).sum()):
        yield f"{counted(single, 'case')} with one figure a side: the threshold alone decides."
    if few := int(has_repeats.sum()):
        yield (
            f"{counted(few, 'case')} with too few repeats for a rank test (4 a side are enough): "
            "the threshold alone decides, on medians."
        )
    if len(tested):
        yield (
            f"{counted(len(tested), 'case')} with repeats: medians, and a Mann-Whitney rank test "
            f"at the {LEVEL:.0%} level over all of them."
        )
        # Half of the chance that two sides do not overlap is that of the new one being worse.
        if (expected := tested["least_p"].sum() / 2) > LEVEL:
            yield (
                "With so few repeats for so many cases, noise alone may still mark "
                f"{expected:.2g} of them as slower, on average."
            )
    if unjudged := int(cases["verdict"].isna().sum()):
        yield (
            f"No verdict for {counted(unjudged, 'changed case')}: the source does not say "
            "whether more is better."
        )


def _pooling(rows: Rows, figures: pd.DataFrame) -> Iterator[str]:
    """A median hides a card that slowed down by itself, and one that is gone."""
    runs = figures.take(firsts(ids_by(figures, "pair", "is_new", "run")))
    sided, systems = ids_by(runs, "pair", "is_new"), rows.run_groups(runs, "system")
    cards = group_ids(sided, systems, card_marks(rows, runs))
    if (most := int(np.bincount(sided[firsts(cards)]).max(initial=0))) > 1:
        yield (
            f"Like cards count as repeats: a side pools up to {most:,}. "
            "benchlab check names the slow ones among them."
        )
    named = runs.assign(system=rows.facts(runs, "system")["system"].array).dropna(subset="system")
    stayed = _is_on_both_sides(named, "pair", "system")
    # Where no system is on both sides, the labels name the sides and not a fleet.
    is_gone = ~stayed & ~named["is_new"] & named["pair"].isin(named.loc[stayed, "pair"])
    if len(gone := named.loc[is_gone, "system"].unique()):
        yield f"In base but not in new, though like cards are: {listed(gone, 10)}."


def _unpaired(rows: Rows, figures: pd.DataFrame) -> Iterator[str]:
    alone = figures[~_is_on_both_sides(figures, "pair")]
    alone = alone.take(firsts(ids_by(alone, "pair")))
    if alone["is_new"].nunique() == 2:
        names = rows.facts(alone, "label")["label"]
        base, new = (listed(names[alone["is_new"] == side].unique()) for side in (False, True))
        yield (
            f"Not compared, for want of a like card: {base} in base; {new} in new. "
            "--base device=NAME --new device=NAME pairs two."
        )


def _differences(rows: Rows, figures: pd.DataFrame) -> Iterator[str]:
    figures = figures[figures["ok"]]
    runs = figures.take(firsts(ids_by(figures, "pair", "is_new", "run")))
    unknown = []
    for column, name, matters in _FACTS:
        if column in rows.runs:
            stated = runs.assign(fact=rows.facts(runs, column)[column].array, group=runs["pair"])
        else:
            facts = rows.cells(figures, column)[column].array
            stated = figures.assign(fact=facts, group=figures["case"]).dropna(subset="fact")
        if matters and stated["fact"].isna().any():
            sides = stated.loc[stated["fact"].isna(), "is_new"].unique()
            unknown.append(name if len(sides) > 1 else f"{name} in {'new' if sides[0] else 'base'}")
        stated = stated.dropna(subset="fact")
        stated = stated[_is_on_both_sides(stated, "group")]
        differing = stated[~_is_on_both_sides(stated, "group", "fact")]
        if len(differing):
            stated = stated[stated["group"].isin(differing["group"])]
            base, new = (stated.loc[stated["is_new"] == s, "fact"].unique() for s in (False, True))
            yield f"The {name} differs: {listed(base)} in base; {listed(new)} in new."
    if unknown:
        yield f"Unknown, so it may differ: the {', the '.join(unknown)}."


def _is_on_both_sides(figures: pd.DataFrame, *columns: str) -> "pd.Series[bool]":
    flags = is_on_both_sides(ids_by(figures, *columns), figures["is_new"].to_numpy())
    return pd.Series(flags, figures.index)


def _overlap(sides: Sides) -> Iterator[str]:
    ids = group_ids(sides.rows.runs["run_id"])
    base, new = (ids[side["run"].unique()] for side in (sides.base, sides.new))
    if shared := len(np.intersect1d(base, new)):
        yield (
            f"On both sides: {counted(shared, 'run')}. "
            "Such a run counts only where a side has no other figure of the case."
        )


def _omissions(sides: Sides, figures: pd.DataFrame, cases: pd.DataFrame) -> Iterator[str]:
    if invalid := int((figures["status"] == "invalid").sum()):
        lost = int((cases["is_invalid"] & cases["is_left_out"]).sum())
        yield f"Left out as invalid: {counted(invalid, 'figure')}, and so {counted(lost, 'case')}."
    if blank := int((cases["is_left_out"] & ~cases["is_invalid"]).sum()):
        yield f"Left out, with no figure on either side: {counted(blank, 'case')}."
    sided = group_ids(figures["case"].to_numpy(), figures["is_new"].to_numpy())
    has_figure = np.bincount(sided, figures["ok"])[sided] > 0
    if hidden := int((has_figure & figures["is_new"] & (figures["status"] == "failed")).sum()):
        yield f"Failed in new, though a like card or a repeat did not: {counted(hidden, 'figure')}."
    if paths := sides.without_results:
        place = Places([*paths, *sides.rows.runs["source"].unique()])
        yield f"No results in {counted(len(paths), 'file')}: {listed(map(place, paths), 50)}."
