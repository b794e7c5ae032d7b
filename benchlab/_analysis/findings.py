"""Which figures and cards to distrust."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from benchlab._errors import BenchlabError
from benchlab._normalize import rules
from benchlab._normalize.rules import Rule
from benchlab._wording import counted, scale_of

from .cards import card_marks
from .rows import Rows, each_distinct, records
from .stragglers import FEWEST_CARDS, STRAGGLER, stragglers
from .wording import Places, joined, listed

RULES = {**rules.RULES, STRAGGLER.name: STRAGGLER}
COLUMNS = [
    *("rule", "level", "harmless", "device", "system", "metric", "case_key", "value", "unit"),
    *("evidence", "reported_value", "reported_unit", "test", "variant", "data_type", "tool"),
    *("device_index", "measured_at", "source", "line", "run_id"),
]


class Findings(NamedTuple):
    """`figures` are those of `rows`, once for each `rule`, with the gravest rules first."""

    rows: Rows
    figures: pd.DataFrame
    notes: list[str]

    def by_rule(self) -> Iterator[tuple[Rule, pd.DataFrame]]:
        for name, figures in self.figures.groupby("rule", observed=True):
            yield _rule(str(name)), figures

    def frame(self, figures: pd.DataFrame | None = None) -> pd.DataFrame:
        figures = self.figures if figures is None else figures
        cells = self.rows.cells(figures, "reported_value", "reported_unit", "note")
        frame = pd.concat([self.rows.described(figures), cells], axis=1)
        is_impossible = each_distinct(frame["rule"], lambda name: _rule(name).level == "impossible")
        frame["level"] = np.where(is_impossible, "impossible", "suspect")
        frame["harmless"] = each_distinct(frame["rule"], lambda name: _rule(name).harmless) == 1
        evidence = frame["note"].to_numpy(object, copy=True)
        is_slow = (frame["rule"] == STRAGGLER.name).to_numpy()
        slow = records(figures.loc[is_slow, ["shortfall", "peers", "median", "unit"]])
        evidence[is_slow] = [_evidence(**figure) for figure in slow]
        frame["evidence"] = evidence
        return frame[COLUMNS]

    def cards(self, figures: pd.DataFrame) -> list[str]:
        """Whose these figures are: each card once, by its machine or else its file."""
        place, figures = Places(self.rows.runs["source"].unique()), figures.drop_duplicates("run")
        runs = records(self.rows.facts(figures, "system", "source"))
        names = (
            joined(run["system"] or place(run["source"]), mark, by=" ")
            for run, mark in zip(runs, card_marks(self.rows, figures), strict=True)
        )
        return list(dict.fromkeys(names))

    def failing(self, fail_on: list[str]) -> list[str]:
        """The rules that fired and fail the gate: those named, or else all but the harmless."""
        fired = [_rule(name) for name in self.figures["rule"].unique()]
        return [r.name for r in fired if (r.name in fail_on if fail_on else not r.harmless)]


def rule_names(given: str | Iterable[str]) -> list[str]:
    texts = [given] if isinstance(given, str) else given
    names = [name.strip().replace("-", "_") for text in texts for name in text.split(",")]
    if unknown := [name for name in names if name not in RULES]:
        raise BenchlabError(f"unknown rule '{unknown[0]}': the rules are {', '.join(RULES)}")
    return names


def findings(rows: Rows, ignore: Iterable[str] = ()) -> Findings:
    lists = rows.table["findings"].combine_chunks()
    positions = pc.list_parent_indices(lists).to_numpy()
    fired = pc.list_flatten(lists).dictionary_encode()
    names = sorted({*fired.dictionary.to_pylist(), STRAGGLER.name}, key=_gravity)
    found_in = rows.figures.index.get_indexer(pd.Index(positions))
    rule = fired.to_pandas().cat.set_categories(names)[found_in >= 0]
    flagged = rows.figures.take(found_in[found_in >= 0]).assign(rule=rule.array)
    slow = stragglers(rows).sort_values("shortfall", ascending=False, kind="stable")
    slow["rule"] = pd.Categorical([STRAGGLER.name] * len(slow), names)
    figures = pd.concat([flagged, slow]).sort_values("rule", kind="stable")
    return Findings(rows, figures[~figures["rule"].isin(list(ignore))], list(_notes(rows)))


def _evidence(shortfall: float, peers: float, median: float, unit: str | None) -> str:
    factor, unit = scale_of(unit, median)
    return (
        f"{shortfall:.1%} worse than the median of {peers:,.0f} runs of this model, "
        f"{median * factor:,.6g} {unit}"
    ).rstrip()


def _rule(name: str) -> Rule:
    """A table from a later release, or another package's format, may bring its own."""
    return RULES.get(name) or Rule(name, "suspect", "This release does not know the rule.")


def _gravity(name: str) -> tuple[bool, str, str]:
    return _rule(name).harmless, _rule(name).level, name


def _notes(rows: Rows) -> Iterator[str]:
    failed = rows.figures[rows.figures["status"] == "failed"]
    if len(failed):
        place = Places(rows.runs["source"].unique())
        cells = records(rows.cells(failed.iloc[:1000], "source", "line"))
        places = listed(dict.fromkeys(place(cell["source"], cell["line"]) for cell in cells), 3)
        yield (
            f"{counted(len(failed), 'test')} failed and gave no figure to check: {places}. "
            "benchlab convert --where status=failed lists them."
        )
    if (unnamed := int(rows.runs["device"].isna().sum())) >= FEWEST_CARDS:
        yield (
            f"{unnamed:,} runs name no device, so no straggler was looked for among them. "
            "--tag device=NAME names it."
        )
