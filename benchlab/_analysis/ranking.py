"""Devices in the order of one metric."""

from difflib import get_close_matches
from typing import NamedTuple

import numpy as np
import pandas as pd

from benchlab._errors import BenchlabError
from benchlab._normalize.metrics import METRICS
from benchlab._wording import counted

from .cards import ONE_SOURCE, cards_of
from .grouping import Integers, group_ids, highest
from .overview import COLUMNS, left_out, table_of
from .rows import BLAS, Rows, best_of, is_among
from .wording import listed


class Ranking(NamedTuple):
    """`figures` are those of `rows`, best first, with `rank`, `count` and `spread`."""

    rows: Rows
    subject: str
    figures: pd.DataFrame
    notes: list[str]

    def frame(self) -> pd.DataFrame:
        columns = ["rank", *COLUMNS[:4], "count", "spread", *COLUMNS[4:]]
        return table_of(self.rows, self.figures)[columns]


def ranking(rows: Rows, subject: str, top: int | None = None, each: bool = False) -> Ranking:
    """`subject` is a metric, a `case_key`, or the title of a test that has one case."""
    if top is not None and top < 1:
        raise BenchlabError(f"--top must be at least 1, not {top}")
    subject, figures = _figures_of(rows, subject)
    cards = best_of(figures, cards_of(rows, figures))
    best = cards[cards["ok"]]
    if each:
        ranked = folded(best, np.arange(len(best)))
    else:  # one log may hold a card under two drivers, or in a 32-bit and a 64-bit build
        ranked = folded(best, rows.run_groups(best, *ONE_SOURCE, "driver", "os", "compute_units"))
    notes = left_out(figures)
    if len(blanks := cards.loc[~cards["ok"], "status"].astype(str).value_counts()):
        notes.append(f"Not ranked: {', '.join(f'{n:,} {why}' for why, n in blanks.items())}.")
    if lacking := len(rows.runs) - figures["run"].nunique():
        notes.append(f"Not measured in {counted(lacking, 'run')}.")
    if subject in BLAS and figures["key"].nunique() > 1:
        notes.append("These are workloads, not peaks: each line is its best case. See --where.")
    if best["sign"].isna().any():
        notes.append("The source does not say whether more is better: the highest is first.")
    if top is not None and top < len(ranked):
        notes.append(f"The first {top:,} of {len(ranked):,}.")
    return Ranking(rows, subject, ranked.iloc[:top], notes)


def folded(best: pd.DataFrame, cards: Integers) -> pd.DataFrame:
    """The best of each group of cards, best first. `spread` is (max - min) / max."""
    ids, values = group_ids(cards), best["value"].to_numpy()
    high, low = values[highest(ids, values)], values[highest(ids, -values)]
    count = np.bincount(ids)
    with np.errstate(invalid="ignore", divide="ignore"):
        spread = np.where(count > 1, np.where(high == low, 0, (high - low) / abs(high)), np.nan)
    lines = best_of(best, ids).assign(count=count, spread=spread)
    lines = lines.sort_values("score", ascending=False, kind="stable")
    return lines.assign(rank=np.arange(1, len(lines) + 1))


def _figures_of(rows: Rows, subject: str) -> tuple[str, pd.DataFrame]:
    figures = rows.figures
    subject = f"compute.{subject.lower()}" if f"compute.{subject.lower()}" in METRICS else subject
    chosen = figures[is_among(figures["metric"], [subject])]
    if not len(chosen):
        chosen = figures[figures["key"] == rows.case_keys.index(subject).as_py()]
    if not len(chosen):
        chosen = figures[is_among(figures["test"], [subject])]
        if len(cases := rows.keys_of(chosen).unique()) > 1:
            choice = listed(f"'{case}'" for case in cases)
            raise BenchlabError(f"'{subject}' has several cases: rank one of {choice}")
    if not len(chosen):
        raise _unknown(rows, subject)
    if len(units := chosen.loc[chosen["ok"], "unit"].dropna().unique()) > 1:
        raise BenchlabError(f"{subject} comes in {listed(units)}: add --where unit={units[0]}")
    return subject, chosen


def _unknown(rows: Rows, subject: str) -> BenchlabError:
    figures = rows.figures
    present = list(figures["metric"].dropna().unique())
    names = present or list(rows.keys_of(figures).unique())
    hint = f"There is {listed(names, 20)}" if names else "There are no figures"
    if subject in METRICS:
        return BenchlabError(f"nothing here measured {subject}. {hint}")
    known = [*METRICS, *names[:1000], *figures["test"].dropna().unique()[:1000]]
    spellings = {name.lower(): name for name in reversed(known)}
    if close := get_close_matches(subject.lower(), spellings, n=1):
        hint = f"Did you mean '{spellings[close[0]]}'?"
    return BenchlabError(f"unknown metric '{subject}'. {hint}")
