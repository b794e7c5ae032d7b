"""One event for a change that many cards share."""

import numpy as np
import pandas as pd

from ..idioms import group_numbers
from ..significance import MAD_TO_DEVIATION
from .causes import NO_CAUSE
from .moments import moments

_DEVIATIONS = 4
# Whose change it may be, and what ties its cards together. The first that fits takes them.
_SCOPES = (
    ((), "cause"),
    (("model",), "cause"),
    ((), "moment"),
    (("model",), "moment"),
    (("machine",), "round"),
)


def shared_events(changes: pd.DataFrame, spans: pd.DataFrame, threshold: float) -> "pd.Series[int]":
    """A number for each card's change, equal for those that are one event.

    That takes most cards of the fleet or of a model, on several systems, or all cards of one
    system. `spans` tells which cards there were, from their `first` time to their `last`.
    """
    events = pd.Series(np.arange(len(changes)), changes.index)
    # Cards that were lost together, and cannot be named, would be rows that differ in nothing.
    unnamed = changes["suspects"].notna()
    events[unnamed] = events[unnamed].groupby(changes["round"]).transform("min")
    rest = changes[changes["kind"] != "missing_card"].dropna(subset=["machine", "since", "at"])
    rest = rest.assign(cause=rest["cause"].mask(rest["cause"] == NO_CAUSE))
    for owner, tie in _SCOPES:
        keys = ["kind", "measure", *owner]
        ties = moments(rest, *keys) if tie == "moment" else rest[tie]
        # When a drift began is known only roughly, so those of one direction need no other tie.
        is_drift = rest["kind"] == "drift"
        tied = rest.assign(tie=ties.mask(is_drift), sign=np.sign(rest["shift"]).where(is_drift))
        tied = tied[ties.notna() | is_drift]
        tied["group"] = group_numbers(tied, *keys, "tie", "sign")
        members = _members(tied, spans, list(owner), threshold)
        events[members.index] = events[members.index].groupby(members["group"]).transform("min")
        rest = rest.drop(members.index)
    return events


def _members(
    changes: pd.DataFrame, spans: pd.DataFrame, owner: list[str], threshold: float
) -> pd.DataFrame:
    """The changes of each `group` that enough cards share, less those of another size."""
    is_of_system = owner == ["machine"]
    several = changes.groupby("group")["machine"].transform("size" if is_of_system else "nunique")
    changes = changes[several > 1]
    typical = changes.groupby("group")["shift"].transform("median")
    distance = (changes["shift"] - typical).abs().fillna(0)
    scatter = MAD_TO_DEVIATION * distance.groupby(changes["group"]).transform("median")
    noise = np.fmax(_DEVIATIONS * scatter, changes["bar"] * changes["error"])
    # A card that moved much further counts towards the majority, but stays an event of its own.
    takes_part = (distance <= noise) | (changes["shift"] / typical > 0.5)
    changes = changes[takes_part]
    share = changes.groupby("group").size() / _cards_present(changes, spans, owner)
    is_enough = changes["group"].map(share >= 1 if is_of_system else share > 0.5).astype(bool)
    # A shared change under the threshold is never told, so it must not take a larger one with it.
    is_told = np.expm1(typical).abs() > threshold
    is_alike: pd.Series[bool] = distance <= np.fmax(noise, threshold * is_told)
    return changes[is_enough & is_alike[takes_part]]


def _cards_present(
    changes: pd.DataFrame, spans: pd.DataFrame, owner: list[str]
) -> "pd.Series[int]":
    """For each group, how many cards were measured when its first one changed."""
    keys = ["measure", *owner]
    groups = changes.sort_values("at", kind="stable").drop_duplicates("group")
    cards = groups[["group", "since", "at", *keys]].merge(spans[[*keys, "first", "last"]], on=keys)
    is_present = (cards["first"] < cards["at"]) & (cards["last"] >= cards["since"])
    return cards["group"][is_present].value_counts()
