"""Which card is which, after one has vanished and the later ones have moved up a place.

Each card keeps the number that it had when the system was complete. The cards that remain are
still in their order, and each still has its own name, address and level of performance.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..idioms import matches
from ..rounds import Timeline

_ROUNDS = 9  # on each side of a change, from which a card's levels are taken
_USUAL_NOISE, _LEAST_NOISE = 0.005, 0.0005
_MEDIAN_ERROR = 1.25  # a median's standard error, as a multiple of a mean's
# Costs are negative logarithms of likelihoods.
_ONE_FAILED = 15  # about the cost of half the speed
_OTHER_CARD = 1000  # of another name or address
_SURE = 4  # how much more any other choice of the lost cards must cost

Costs = NDArray[np.float64]


class Identities(NamedTuple):
    cards: "pd.Series[str]"  # each run's, as numbered in the first round that had the most cards
    suspects: dict[int, list[int]]  # by round, if it is in doubt: the cards that may be lost


class _Profile(NamedTuple):
    """How each card of a system stood, in the order of their numbers."""

    levels: pd.DataFrame  # a column for each measure
    errors: pd.DataFrame  # their standard errors
    facts: pd.DataFrame


def identities(timeline: Timeline, points: pd.DataFrame) -> Identities:
    runs = timeline.runs
    found = Identities(runs["card"].copy(), {})
    is_numbered = matches(runs["card"], str.isdecimal) & runs["card_tag"].isna()
    runs = runs.loc[is_numbered, ["series", "round", "device", "address", "card"]]
    runs["card"] = runs["card"].cat.remove_unused_categories().astype(int)
    by_round = runs.groupby("round")["card"]
    runs["count"] = by_round.transform("nunique")
    runs["has_gap"] = by_round.transform("max") >= runs["count"]
    uneven = runs[runs.groupby("series")["count"].transform("nunique") > 1]
    for number, own in points.join(uneven["series"], on="run", how="inner").groupby("series"):
        for moved, suspects in _renumbered(uneven[uneven["series"] == number], own):
            found.cards[moved.index] = moved["card"].astype(str)
            found.suspects.update(dict.fromkeys(moved["round"] if suspects else (), suspects))
    return found


def _renumbered(
    runs: pd.DataFrame, points: pd.DataFrame
) -> Iterator[tuple[pd.DataFrame, list[int]]]:
    """Each stretch of one system's rounds that lacks a card, renumbered, and its suspects."""
    runs = runs.sort_values("round", kind="stable")
    stretches = [own for _, own in runs.groupby(runs["count"].diff().ne(0).cumsum())]
    full = int(np.argmax([own["count"].iloc[0] for own in stretches]))
    # Working away from the fullest stretch, each is matched with what the nearer ones showed.
    for outwards, direction in ((stretches[full + 1 :], 1), (stretches[:full][::-1], -1)):
        known = _profile(stretches[full], points, direction)
        for own in outwards:
            if own["count"].iloc[0] < len(known.facts) and not own["has_gap"].any():
                costs = _costs(_profile(own, points, -direction), known)
                places = _in_order(costs)
                own = own.assign(card=known.facts.index[places][own["card"].to_numpy()])
                yield own, known.facts.index[_suspects(costs, places)].tolist()
            known = _Profile(*map(_updated, known, _profile(own, points, direction)))


def _profile(runs: pd.DataFrame, points: pd.DataFrame, direction: int) -> _Profile:
    """Of the last few rounds, or with direction -1 of the first few."""
    rounds = runs["round"].unique()[::direction][-_ROUNDS:]
    runs = runs[runs["round"].isin(rounds)]
    facts = runs.groupby("card")[["device", "address"]].first().astype(object)
    points = points.join(runs[["card", "round"]], on="run", how="inner")
    by_test = points.groupby(["card", "measure"])["level"]
    works = points[points["round"] == rounds[-1]].groupby(["card", "measure"])["level"].count() > 0
    medians = by_test.median().where(works.reindex(by_test.size().index, fill_value=False))
    noise = by_test.std().groupby("measure").transform("median").fillna(_USUAL_NOISE)
    errors = noise.clip(lower=_LEAST_NOISE) * _MEDIAN_ERROR / np.sqrt(by_test.size())
    cards = facts.index
    return _Profile(medians.unstack().reindex(cards), errors.unstack().reindex(cards), facts)


def _updated(known: pd.DataFrame, seen: pd.DataFrame) -> pd.DataFrame:
    return pd.concat([known.drop(seen.index, errors="ignore"), seen]).sort_index()


def _costs(seen: _Profile, known: _Profile) -> Costs:
    """How unlike each card that is seen (a row) is to each that is known (a column).

    Differences follow Student's t, so that one metric that changed cannot outvote the rest.
    """
    measures = seen.levels.columns.intersection(known.levels.columns)
    ours, our_errors = (f[measures].to_numpy(float)[:, None] for f in (seen.levels, seen.errors))
    theirs, their_errors = (f[measures].to_numpy(float) for f in (known.levels, known.errors))
    distances = 2 * np.log1p(((ours - theirs) / np.hypot(our_errors, their_errors)) ** 2 / 3)
    one_failed = np.isnan(ours) != np.isnan(theirs)
    is_other = seen.facts.fillna("").to_numpy()[:, None] != known.facts.fillna("").to_numpy()
    costs: Costs = np.nansum(np.where(one_failed, _ONE_FAILED, distances), axis=2)
    costs += _OTHER_CARD * is_other.any(axis=2)
    return costs


def _suspects(costs: Costs, places: list[int]) -> list[int]:
    """The columns that can be left out at about the least cost. None if there is no choice."""
    rows, columns = np.arange(len(costs)), np.arange(costs.shape[1])
    limit = costs[rows, places].sum() + _SURE
    suspects = [
        int(column)
        for column in columns
        if costs[rows, _in_order(np.where(columns == column, np.inf, costs))].sum() < limit
    ]
    return suspects if len(suspects) > len(columns) - len(rows) else []


def _in_order(costs: Costs) -> list[int]:
    """A column for each row, each to the right of the one before, at the least total cost."""
    totals = costs.copy()
    for row in range(1, len(totals)):
        totals[row] += np.r_[np.inf, np.minimum.accumulate(totals[row - 1])[:-1]]
    columns = [totals.shape[1]]
    for row_totals in totals[::-1]:
        columns.append(int(row_totals[: columns[-1]].argmin()))
    return columns[:0:-1]
