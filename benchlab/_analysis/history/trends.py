"""The steps and drifts of all series.

Each series is searched alone. A step that some cards show may be lost in the noise of the others,
so those are then asked together, and searched again where they share it.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from .causes import NO_CAUSE
from .moments import moments
from .shapes import Change, Scale, changes, without_spikes

# The standard error of the median of n moves is this many times the noise over the root of n.
_MEDIAN_ERROR = 1.25 * np.sqrt(2)
# In standard errors. It is low, because cards are asked together only where one has a sure step.
SHARED_BAR = 3.5


class Trends(NamedTuple):
    """`changes` has the fields of `Change`, with `first` and `last` as labels of the points."""

    changes: pd.DataFrame
    spikes: list[int]  # the points that are off by more than the threshold, for one round only


def trends(points: pd.DataFrame, series: pd.DataFrame, threshold: float) -> Trends:
    """`points` all have a `level`, and are numbered from 0. `series` has each one's noise."""
    levels = points.groupby("series")["level"]
    spread, count = levels.max() - levels.min(), levels.size()
    # Skip a series whose whole range would not count even as a step in its middle.
    least = np.fmax(series["bar"] * series["noise"] * 2 / np.sqrt(count), np.log1p(threshold) / 2)
    search = _Search(points, series, threshold)
    steps = search.run(series.index[spread > least], known=points.iloc[:0])
    steps = steps[steps["kind"] == "step"]
    steps = points.loc[steps["first"]].assign(shift=steps["shift"].to_numpy())
    shared = _sharing(steps, points, series)
    again = shared.loc[~shared.index.isin(steps.index), "series"].unique()
    found = search.run(pd.Index(again), known=shared)
    return Trends(found, [point for own in search.spikes.values() for point in own])


class _Search:
    """Holds what was last found in each series."""

    def __init__(self, points: pd.DataFrame, series: pd.DataFrame, threshold: float) -> None:
        self.spikes: dict[int, list[int]] = {}
        self._changes: dict[int, list[Change]] = {}
        self._levels, self._numbers = points["level"].to_numpy(), points["series"].to_numpy()
        self._series, self._threshold = series, threshold

    def run(self, numbers: pd.Index, known: pd.DataFrame) -> pd.DataFrame:
        """Search these series, which step at the `known` points. Gives the changes of all."""
        steps = known.index.to_numpy()
        scales = self._series.loc[numbers]
        for number, noise, bar in zip(numbers, scales["noise"], scales["bar"], strict=True):
            start, end = self._numbers.searchsorted(np.array([number, number + 1], np.int32))
            own = (steps[slice(*steps.searchsorted([start, end]))] - start).tolist()
            levels = without_spikes(self._levels[start:end], noise, own)
            is_spike = np.abs(np.expm1(self._levels[start:end] - levels))
            is_spike = is_spike > max(self._threshold, bar * noise)
            self.spikes[number] = (np.flatnonzero(is_spike) + start).tolist()
            self._changes[number] = [
                change._replace(first=change.first + start, last=change.last + start)
                for change in changes(levels, Scale(noise, bar, self._threshold), own)
            ]
        found = [change for own in self._changes.values() for change in own]
        return pd.DataFrame(found, columns=Change._fields).astype(Change.__annotations__)


def _sharing(steps: pd.DataFrame, points: pd.DataFrame, series: pd.DataFrame) -> pd.DataFrame:
    """The points that moved with some of the steps: by one cause, at one time or in one round."""
    has_move = points["since"].notna() & points["peers"].isin(steps["peers"])
    points = points.assign(move=points["level"].diff())[has_move]
    steps = steps.assign(moment=moments(steps.join(series["machine"], on="series"), "peers"))
    at_moments = [
        points[
            (points["since"] < time) & (time <= points["at"]) & points["peers"].isin(own)
        ].assign(moment=time)
        for time, own in steps.groupby("moment")["peers"]
    ]
    occasions = [("cause", points[points["cause"] != NO_CAUSE]), ("round", points)]
    occasions += [("moment", witnesses) for witnesses in at_moments]
    shared = [_agreeing(steps, own, series, ["peers", occasion]) for occasion, own in occasions]
    return points.loc[np.unique(np.concatenate(shared))]


def _agreeing(
    steps: pd.DataFrame, points: pd.DataFrame, series: pd.DataFrame, keys: list[str]
) -> "pd.Series[int]":
    """The points of each group whose median move is real, and over half that of its steps."""
    shifts = steps.groupby(keys, as_index=False)["shift"].median()
    points = points[[*keys, "series", "move"]].reset_index(names="point").merge(shifts, on=keys)
    points = points.join(series["noise"], on="series")
    points["move"] *= np.sign(points["shift"])
    by_group = points.groupby(keys)
    move = by_group["move"].transform("quantile", 0.5, interpolation="lower")
    error = by_group["noise"].transform("median") / np.sqrt(by_group["move"].transform("size"))
    least = np.maximum(points["shift"].abs() / 2, SHARED_BAR * _MEDIAN_ERROR * error)
    agreeing: pd.Series[int] = points["point"][move > least]
    return agreeing
