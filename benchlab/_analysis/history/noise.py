"""How much each series scatters from round to round, and how far a change must stand out."""

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from ..idioms import group_numbers

FALSE_ALARMS = 0.001  # the chance aimed at that noise alone gives an event, anywhere in the input

_FEWEST_MOVES = 6  # from which a series, or a measure, has a noise of its own
_FEWEST_BENDS = 3
_FEWEST_PEERS = 8
_UNSTEADY = 4  # times the peers' noise
_OUTLIER = 5  # times the typical move
_LEAST_NOISE = 1e-4
_HIGHEST_BAR = 10  # a cap: with three runs, Student's t asks for hundreds of deviations


def noise_of(points: pd.DataFrame, series: pd.DataFrame) -> pd.DataFrame:
    """By series: the standard deviation `noise`, the `bar` in standard errors, and `is_unsteady`.

    Noise is taken from the moves between neighbours, which a step or a drift hardly enlarges.
    A series is held to be at least as noisy as its peers, since its own few points may be lucky.
    """
    # A series' first point has no move.
    moves = points[["series"]].assign(move=points["level"].diff().where(points["since"].notna()))
    moves["peers"] = moves["series"].map(series["peers"])
    # A card's own noise is in how its moves differ, so that a steep drift is not taken for noise.
    alone = _scatter(moves["move"].diff().abs() / np.sqrt(3), moves["series"]).reindex(series.index)
    own = alone["noise"].where(alone["count"] >= _FEWEST_MOVES)

    moves["move"] = (moves["move"] - _common_move(moves, own)).abs()
    # In a short series one step bends too many of the moves, so their sizes may overrule that.
    short = moves[moves["series"].map(own.isna() & (alone["count"] >= _FEWEST_BENDS))]
    own = own.fillna(_scatter(short["move"], short["series"])["noise"].clip(upper=alone["noise"]))
    peers = _scatter(moves["move"], moves["peers"])
    peers = peers.reindex(series["peers"]).set_axis(series.index)
    # A short history of one card knows its noise only from the metric's other cases.
    has_few = ~(peers["count"] >= _FEWEST_MOVES)
    metrics = group_numbers(series, "tool", "metric", "model")
    few = moves[moves["series"].map(has_few)]
    wider = _scatter(few["move"], few["series"].map(metrics))
    peers = peers.astype(float).mask(has_few, wider.reindex(metrics).set_axis(series.index), axis=0)

    # Where most cards swing between two levels, as transfers may, a calm one has only been lucky.
    peers["noise"] = np.fmax(peers["noise"], own.groupby(series["peers"]).transform("median"))

    noise = np.fmax(own, peers["noise"].where(peers["count"] > 1))
    # Neighbouring moves share a point, so three of them are worth two degrees of freedom.
    bar = -stdtrit(peers["count"].fillna(1) * 2 / 3, FALSE_ALARMS / 2 / max(len(points), 1))
    return pd.DataFrame(
        {
            "noise": np.fmax(noise, _LEAST_NOISE),
            "bar": np.fmin(bar, _HIGHEST_BAR),
            "is_unsteady": own > _UNSTEADY * peers["noise"],
        }
    )


def _common_move(moves: pd.DataFrame, own: "pd.Series[float]") -> "pd.Series[float]":
    """What most peers did at once, in series so short that one shared step would pass for noise."""
    short = moves[moves["series"].isin(own.index[own.isna()])].dropna(subset="move")
    at_once = short.groupby(["peers", short.groupby("series").cumcount(ascending=False)])
    common = at_once["move"].transform("quantile", 0.5, interpolation="lower")
    is_only_move = ~short["series"].duplicated(keep=False)
    common = common.where(is_only_move | (at_once["move"].transform("size") >= _FEWEST_PEERS), 0)
    return common.reindex(moves.index, fill_value=0)


def _scatter(sizes: "pd.Series[float]", by: "pd.Series[int]") -> pd.DataFrame:
    """Each group's `noise` and `count` of moves. Those far beyond its median are no noise."""
    by_group = sizes.groupby(by)
    typical = by.map(by_group.quantile(0.5, interpolation="lower"))
    variance = (sizes**2 / 2).where(sizes <= _OUTLIER * typical).groupby(by).mean()
    scatter = pd.DataFrame({"noise": np.sqrt(variance), "count": by_group.count()})
    return scatter[scatter["count"] > 0]
