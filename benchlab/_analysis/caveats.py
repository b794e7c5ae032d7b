"""What a comparison's medians hide, and what differs between its sides."""

from typing import NamedTuple

import pandas as pd

from .arguments import Difference
from .cards import card_numbers
from .idioms import distinct, grouped, in_parts, is_on_both_sides, scores
from .pairing import CASE
from .rows import Rows
from .scatter import MOST_NOISE
from .sides import Sides

_RUN_FACTS = ("device", "backend", "platform", "driver", "tool", "tool_version")
_MATTER_IF_UNKNOWN = ("device", "driver", "tool_version")


class Caveats(NamedTuple):
    false_alarms: float  # how many cases noise alone marks as slower, on average
    most_cards_pooled: int  # as repeats, on one side of a pair
    cards_lacking: int  # how many fewer new has than base, of the like cards that both have
    far_behind: pd.DataFrame  # a run of each pooled card of new that is far worse than all of base
    gone_systems: list[str]  # in base only, though like cards are on both sides
    lone_cards: Difference  # those without a partner on the other side
    differences: list[Difference]  # by column
    unknown: dict[str, list[str]]  # for a column, the sides that do not always state it
    shared_runs: int
    pooled_cases: int  # in which ignoring an argument made repeats of unlike cases
    invalid_figures: int
    invalid_cases: int  # left out
    blank_cases: int  # left out
    newly_failing: pd.DataFrame  # a run of each card that fails a test more often than in base
    old_failures: int  # of a card and case, as in base, where new has a figure all the same
    unnamed_logs: int  # that a side pools by card, since they name no system
    overdue: pd.DataFrame  # each `system` whose new results' `time` is as early as most of base's


def caveats(
    sides: Sides, figures: pd.DataFrame, cases: pd.DataFrame, failures: pd.DataFrame
) -> Caveats:
    """Gather the caveats from the paired `figures` and all `cases`, also those left out."""
    rows = sides.rows
    compared_pairs = cases.loc[cases["method"].notna(), "pair"].unique()
    runs = distinct(figures[["run", "ok", "pair", "is_new", "is_workload"]], "run", "ok")
    runs = rows.with_facts(runs, "system", "label", *_RUN_FACTS)
    compared = runs[runs["pair"].isin(compared_pairs)]
    valid = compared[compared["ok"]]
    kinds = [*CASE, "is_new", "ok", "whole_case", "test_version"]
    kinds_of_figures = distinct(figures[[*kinds, "by_metric"]], *kinds)
    valid_kinds = kinds_of_figures[kinds_of_figures["ok"]]
    differences = [_difference(valid, fact, "pair") for fact in _RUN_FACTS]
    differences.append(_difference(valid_kinds, "test_version", *CASE))
    lacking = {fact: _sides_lacking(valid, fact) for fact in _MATTER_IF_UNKNOWN}
    left_out = cases[cases["is_left_out"]]
    of_cards = failures[failures["is_worse"]].drop_duplicates("card")
    old = failures[~failures["is_worse"]]
    cards = _cards_pooled(rows, compared)
    most_cards = max(cards.max(axis=1), default=0)
    return Caveats(
        # Half of the chance that two sides do not overlap is that of the new one being worse.
        false_alarms=cases.loc[cases["method"] == "rank_test", "least_p"].sum() / 2,
        most_cards_pooled=int(most_cards),
        cards_lacking=int((cards[False] - cards[True]).clip(lower=0).sum()),
        far_behind=_far_behind(rows, figures if most_cards > 1 else figures.iloc[:0]),
        gone_systems=_gone_systems(compared),
        lone_cards=_values(runs[~is_on_both_sides(runs, "pair")].drop_duplicates("pair"), "label"),
        differences=[difference for difference in differences if difference.base],
        unknown={fact: sides for fact, sides in lacking.items() if sides},
        shared_runs=int(rows.runs["run_id"].duplicated().sum()),
        pooled_cases=_pooled_cases(valid_kinds[~valid_kinds["by_metric"]]),
        invalid_figures=int((figures["status"] == "invalid").sum()),
        invalid_cases=int(left_out["is_invalid"].sum()),
        blank_cases=int((~left_out["is_invalid"]).sum()),
        newly_failing=rows.runs.loc[of_cards["run"]],
        old_failures=len(old.merge(cases.loc[cases["new"].notna(), CASE], on=CASE)),
        unnamed_logs=_unnamed_logs(rows, compared),
        overdue=_overdue(rows.runs),
    )


def _cards_pooled(rows: Rows, runs: pd.DataFrame) -> pd.DataFrame:
    """How many cards each pair (a row) has on each side (a column, by `is_new`)."""
    runs = runs[["run", "pair", "is_new", "system", "is_workload"]].drop_duplicates("run")
    cards = runs.assign(number=card_numbers(rows, runs))
    cards = cards.drop_duplicates(["pair", "is_new", "system", "number"])
    counts = cards.groupby(["pair", "is_new"]).size()
    return counts.unstack().reindex(columns=[False, True])


def _far_behind(rows: Rows, figures: pd.DataFrame) -> pd.DataFrame:
    """The cards of new that are further behind base's worst than noise could take them."""
    behind: set[int] = set()
    columns = [*CASE, "run", "is_new", "ok", "value", "sign"]
    for part in in_parts(figures[columns], figures["case"].cat.codes):
        part = part[part["ok"] & part["sign"].notna()]
        score = scores(part)
        worst = grouped(part.assign(base=score.mask(part["is_new"])), *CASE)["base"].transform(
            "min"
        )
        behind.update(part.loc[score < worst - MOST_NOISE * worst.abs(), "run"])
    runs = rows.runs.loc[sorted(behind)]
    log = runs["source"].where(runs["system"].isna())
    return runs[~runs.assign(log=log).duplicated(["system", "log", "card"])]


def _gone_systems(runs: pd.DataFrame) -> list[str]:
    """The systems that only base has, among the pairs of cards that are a fleet."""
    systems = distinct(runs, "pair", "is_new", "system").dropna(subset="system")
    stayed = is_on_both_sides(systems, "pair", "system")
    # Where no system is on both sides, the labels name the sides and not a fleet.
    is_of_fleet = systems["pair"].isin(systems.loc[stayed, "pair"])
    return list(systems.loc[is_of_fleet & ~stayed & ~systems["is_new"], "system"].unique())


def _difference(frame: pd.DataFrame, fact: str, *within: str) -> Difference:
    """The sides' values of a fact, in the groups where both state it and they are not equal."""
    stated = distinct(frame[[*within, "is_new", fact]], *within, "is_new", fact).dropna(subset=fact)
    stated = stated[is_on_both_sides(stated, *within)]
    stated = stated.assign(differs=~is_on_both_sides(stated, *within, fact))
    return _values(stated[grouped(stated, *within)["differs"].transform("any").astype(bool)], fact)


def _values(frame: pd.DataFrame, column: str) -> Difference:
    values, is_new = frame[column], frame["is_new"]
    return Difference(column, list(values[~is_new].unique()), list(values[is_new].unique()))


def _sides_lacking(runs: pd.DataFrame, fact: str) -> list[str]:
    sides = runs.loc[runs[fact].isna(), "is_new"].unique()
    return ["new" if is_new else "base" for is_new in sides]


def _pooled_cases(kinds: pd.DataFrame) -> int:
    whole = kinds.drop_duplicates([*CASE, "is_new", "whole_case"])
    return len(whole[whole.duplicated([*CASE, "is_new"])].drop_duplicates(CASE))


def _unnamed_logs(rows: Rows, runs: pd.DataFrame) -> int:
    """How many logs name no system. A sweep's are left out: they are usually one machine's."""
    unnamed = rows.with_facts(runs[runs["system"].isna() & ~runs["is_workload"]], "source")
    return max(grouped(unnamed, "pair", "is_new")["source"].nunique(), default=0)


def _overdue(runs: pd.DataFrame) -> pd.DataFrame:
    runs = runs[["is_new", "system", "time"]].dropna()
    base, new = runs[~runs["is_new"]], runs[runs["is_new"]]
    newest = new.sort_values("time", kind="stable").drop_duplicates("system", keep="last")
    return newest.loc[newest["time"].le(base["time"].median())]
