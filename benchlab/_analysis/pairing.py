"""Which figures of the two sides are set against each other."""

import shlex
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from benchlab._errors import BenchlabError

from .cases import deciding, fastest_candidates
from .grouping import Integers, firsts, group_ids, ids_by, is_on_both_sides
from .rows import LIKE_CARDS, PEAKS, PHORONIX, Rows, best_of, is_among, records
from .wording import joined, listed


class Card(NamedTuple):
    """`system` is set only where it is all that tells the columns of a Phoronix file apart."""

    device: str | None
    backend: str | None
    platform: str | None
    system: str | None


# A driver's update may rename its platform, and a Phoronix run's label is often its date.
_MATCHES = (Card._fields, ("device", "backend", "system"), ("system",), LIKE_CARDS)
_UNNAMED = "unnamed"


def paired(rows: Rows, base: pd.DataFrame, new: pd.DataFrame) -> pd.DataFrame:
    """Both sides' deciding figures, with `is_new`, their `pair` of cards and their `case`."""
    sides = [fastest_candidates(rows, side) for side in (base, new)]
    both = pd.concat([sides[0].assign(is_new=False), sides[1].assign(is_new=True)])
    figures: pd.DataFrame = both[deciding(rows, both, both["is_new"].to_numpy())]
    tools, is_new = rows.run_groups(figures, "tool"), figures["is_new"].to_numpy()
    is_shared = np.isin(tools, np.intersect1d(_used(tools[is_new]), _used(tools[~is_new])))
    groups = [figures[tools == tool].assign(by_metric=False) for tool in _used(tools[is_shared])]
    groups.append(_by_metric(figures[~is_shared]))
    offset = 0
    for group in groups:
        group["pair"] = offset + _pairs(rows, group)
        offset += len(group) * 2
    united: pd.DataFrame = pd.concat([group for group in groups if len(group)] or groups)
    pairs = group_ids(united["pair"])
    return _each_once(rows, united.assign(pair=pairs, case=group_ids(pairs, _keys(united))))


def _each_once(rows: Rows, figures: pd.DataFrame) -> pd.DataFrame:
    """A run on both sides would draw them together, so it leaves a side that has another."""
    runs, is_new = rows.run_groups(figures, "run_id"), figures["is_new"].to_numpy()
    is_shared = is_on_both_sides(runs, is_new)
    sided = figures["case"].to_numpy() * 2 + is_new
    has_own = np.bincount(sided, ~is_shared)[sided] > 0
    if not (is_shared & has_own).any():
        return figures
    is_shared &= is_on_both_sides(group_ids(runs, figures["case"]), is_new)
    has_own = np.bincount(sided, ~is_shared)[sided] > 0
    kept: pd.DataFrame = figures[~(is_shared & has_own)]
    return kept


def _used(ids: Integers) -> Integers:
    return np.flatnonzero(np.bincount(ids))


def _by_metric(figures: pd.DataFrame) -> pd.DataFrame:
    """Tools that only one side has share no cases, so each run's best stands for a metric."""
    by_metric = is_among(figures["metric"], PEAKS) & (figures["is_new"].nunique() == 2)
    peaks = figures[by_metric]
    best = best_of(peaks, ids_by(peaks, "is_new", "run", "metric"))
    return pd.concat([best.assign(by_metric=True), figures[~by_metric].assign(by_metric=False)])


def _keys(figures: pd.DataFrame) -> Integers:
    metrics = figures["metric"].cat.codes.to_numpy(np.intp)
    return np.where(figures["by_metric"], -1 - metrics, figures["key"])


def _pairs(rows: Rows, figures: pd.DataFrame) -> Integers:
    """A number for each figure, equal for the cards that are compared with each other."""
    is_new = figures["is_new"].to_numpy()
    sided_runs = group_ids(is_new, figures["run"].to_numpy())
    runs = _cards(rows, figures.take(firsts(sided_runs)))
    card_of_run = ids_by(runs, "is_new", *Card._fields)
    cards = card_of_run[sided_runs]
    described = records(runs.take(firsts(card_of_run)))
    sides: tuple[dict[int, Card], ...] = ({}, {})
    for number, card in enumerate(described):
        sides[card["is_new"]][number] = Card(*(card[name] for name in Card._fields))
    if max(map(len, sides)) < 2:
        return np.zeros(len(figures), np.intp)
    cases = group_ids(is_new, _keys(figures))
    if (cards[firsts(cases)][cases] == cards).all():  # no case has a choice of cards
        return np.zeros(len(figures), np.intp)
    numbers = np.arange(len(described))
    matches = dict(_matches(dict(sides[0]), dict(sides[1])))
    if all(sides) and not matches:
        raise BenchlabError(_advice(*(list(side.values()) for side in sides)))
    numbers[list(matches)] = list(matches.values())
    return numbers[cards]


def _cards(rows: Rows, first_figures: pd.DataFrame) -> pd.DataFrame:
    runs = rows.facts(first_figures, *Card._fields, "tool", "source_sha256")
    runs["is_new"] = first_figures["is_new"].to_numpy()
    columns = runs[runs["tool"] == PHORONIX].drop_duplicates(["is_new", "source_sha256", "system"])
    are_apart = bool(columns.duplicated(["is_new", "source_sha256"]).any())
    runs["system"] = runs["system"].where((runs["tool"] == PHORONIX) & are_apart)
    return runs


def _matches(base: dict[int, Card], new: dict[int, Card]) -> Iterator[tuple[int, int]]:
    """Cards that agree in every respect, then those left that agree, alone, in fewer."""
    for fields in _MATCHES:
        alike: dict[tuple[str | None, ...], list[list[int]]] = defaultdict(lambda: [[], []])
        for side, cards in enumerate((base, new)):
            for number, card in cards.items():
                alike[tuple(getattr(card, name) for name in fields)][side].append(number)
        for key, (olds, news) in alike.items():
            if len(olds) == len(news) == 1 and (any(key) or fields == Card._fields):
                del base[olds[0]], new[news[0]]
                yield olds[0], news[0]


def _advice(base: list[Card], new: list[Card]) -> str:
    lines = ["the sides hold unlike devices, and none of them is on both"]
    flags = []
    for side, cards in (("base", base), ("new", new)):
        lines.append(f"{side} has {listed(f'[{joined(*card) or _UNNAMED}]' for card in cards)}")
        differing = [name for name in Card._fields if len({getattr(c, name) for c in cards}) > 1]
        flags += [
            f"--{side} " + shlex.quote(f"{name}={getattr(cards[0], name) or ''}")
            for name in differing
        ]
    lines.append(f"choose with --where, or for one side alone: {' '.join(flags)}")
    return "\n".join(lines)
