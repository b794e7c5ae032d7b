"""What a reader must know to trust a comparison: how it was judged, and what differs."""

from collections.abc import Iterator

import pandas as pd

from benchlab._analysis.caveats import Caveats
from benchlab._analysis.comparison import Comparison
from benchlab._analysis.idioms import records
from benchlab._analysis.scatter import MOST_NOISE
from benchlab._analysis.significance import LEVEL
from benchlab._normalize.metrics import COLLECTIVE_TIME, WORKLOAD_TIME
from benchlab._wording import counted, listed

from .compare_cases import NO_RESULTS
from .names import SHIFTED, Places, card_name, moment

_FACT_NAMES = {"tool_version": "tool's version", "test_version": "test's version"}


def comparison_notes(comparison: Comparison) -> Iterator[str]:
    sides, caveats = comparison.sides, comparison.caveats
    yield from _methods(comparison)
    yield from _by_card(comparison) if sides.by_card else _pooling(comparison)
    if caveats.pooled_cases:
        yield (
            "Figures of one side that differ only in an ignored argument count as repeats: "
            f"{counted(caveats.pooled_cases, 'case')}. --where param_NAME=VALUE chooses one."
        )
    if changed := int(comparison.has_other_solution().sum()):
        yield f"The solution changed in {counted(changed, 'case')}."
    if comparison.hint:
        yield f"Cases that are on one side only {comparison.hint}."
    yield from _differences(caveats)
    yield from _omissions(caveats)
    if paths := sides.without_results:
        place = Places.of(sides.rows, *paths)
        yield f"No results in {counted(len(paths), 'file')}: {listed(map(place, paths), 50)}."
    for side, fate in (("base", "stand in for it"), ("new", "are left out")):
        names = listed(dict.fromkeys(log.system or log.source for log in sides.silent[side]), 10)
        if names and sides.choice.latest:
            yield f"With --latest, in {side}: {NO_RESULTS}, and the runs before {fate}: {names}."
    for side, doubt in sides.doubts.items():
        yield f"With --latest, in {side}: {doubt}."


def _methods(comparison: Comparison) -> Iterator[str]:
    cases = comparison.cases.dropna(subset="method")
    yield f"Change is (new - base) / base, and counts beyond {comparison.threshold:g}%."
    if (cases["metric"] == WORKLOAD_TIME).any():
        yield "Time decides a BLAS case."
    if len(collectives := cases[cases["metric"] == COLLECTIVE_TIME]):
        yield "Time decides a collective's case: its bandwidths follow from it."
        if unnamed := int(collectives["test"].isna().sum()):
            yield (
                f"In {counted(unnamed, 'case')} the logs do not name their collective, so unlike "
                "ones may be paired, or pooled as repeats. --where 'source=*NAME*' chooses files."
            )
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
    if alike := int((cases["method"] == "like_cards").sum()):
        yield (
            f"{counted(alike, 'case')} on like cards: a change of up to {MOST_NOISE:.0%} is noise "
            "if their scatter explains it."
        )
    if len(noisy := cases[cases["base_is_noisy"] | cases["new_is_noisy"]]):
        yield (
            f"Noted as noisy when measured, so the verdict is less sure: "
            f"{listed(noisy['case_key'].unique(), 10)}."
        )
    if comparison.caveats.false_alarms > LEVEL and not comparison.sides.by_card:
        yield (
            "With so few repeats for so many cases, noise alone may still mark "
            f"{comparison.caveats.false_alarms:.2g} of them as slower, on average."
        )
    if unjudged := int(cases["verdict"].isna().sum()):
        yield (
            f"No verdict for {counted(unjudged, 'changed case')}: the source does not say "
            "whether more is better."
        )


def _by_card(comparison: Comparison) -> Iterator[str]:
    cases, caveats = comparison.cases, comparison.caveats
    if caveats.unnamed_logs > 1 or (comparison.sides.choice.previous and caveats.unnamed_logs):
        yield "Logs that name no system count as one machine's; label machines with --tag-path."
    if systems := _systems(cases[cases["may_be_shifted"]]):
        yield f"On {systems}, {SHIFTED}."
    has_base = cases["base_status"].notna().groupby(cases["machine"]).transform("any")
    if systems := _systems(cases[~has_base]):
        yield f"Not compared, since there are no earlier results: {systems}."
    if comparison.sides.choice.previous and len(caveats.overdue):
        names = (f"{run['system']} ({moment(run['time'])})" for run in records(caveats.overdue))
        yield f"The newest results are older than those of most systems: {listed(names, 10)}."


def _systems(cases: pd.DataFrame) -> str:
    names = cases["system"].drop_duplicates().astype(object).fillna("the unnamed system")
    return listed(sorted(names), 10)


def _pooling(comparison: Comparison) -> Iterator[str]:
    caveats = comparison.caveats
    if caveats.most_cards_pooled > 1:
        yield (
            f"Like cards count as repeats: a side pools up to {caveats.most_cards_pooled:,}. "
            "--by card compares each with itself."
        )
        if lacking := caveats.cards_lacking:
            yield f"New has figures of {counted(lacking, 'like card')} fewer than base."
        place = Places.of(comparison.sides.rows)
        failing, behind = (
            listed([card_name(run, place) for run in records(runs)], 10)
            for runs in (caveats.newly_failing, caveats.far_behind)
        )
        if failing:
            yield f"Tests failed in new on {failing}."
        if behind:
            yield f"Over {MOST_NOISE:.0%} worse than all of base in some case: {behind}."
    if caveats.gone_systems:
        yield f"In base but not in new, though like cards are: {listed(caveats.gone_systems, 10)}."
    if (lone := caveats.lone_cards).base and lone.new:
        yield (
            f"Not compared, for want of a like card: {listed(lone.base)} in base; "
            f"{listed(lone.new)} in new. --base device=NAME --new device=NAME pairs two."
        )


def _differences(caveats: Caveats) -> Iterator[str]:
    for fact, base, new in caveats.differences:
        name = _FACT_NAMES.get(fact, fact)
        yield f"The {name} differs: {listed(base)} in base; {listed(new)} in new."
    if unknown := [
        _FACT_NAMES.get(fact, fact) + (f" in {sides[0]}" if len(sides) == 1 else "")
        for fact, sides in caveats.unknown.items()
    ]:
        yield f"Unknown, so it may differ: the {', the '.join(unknown)}."
    if caveats.shared_runs:
        yield (
            f"On both sides: {counted(caveats.shared_runs, 'run')}. "
            "Such a run counts only where a side has no other figure of the case."
        )


def _omissions(caveats: Caveats) -> Iterator[str]:
    if invalid := caveats.invalid_figures:
        cases = counted(caveats.invalid_cases, "case")
        yield f"Left out as invalid: {counted(invalid, 'figure')}, and so {cases}."
    if caveats.blank_cases:
        yield f"Left out, with no figure on either side: {counted(caveats.blank_cases, 'case')}."
    if old := caveats.old_failures:
        yield f"Failed on a card as often as in base, so no loss: {counted(old, 'figure')}."
