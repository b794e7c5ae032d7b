"""Finding the vector width and work size that suit a device."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import NamedTuple

import pyopencl as cl

from benchlab._runner.opencl import BuildError
from benchlab._runner.timing import Effort, Workload, trial


class Shape(NamedTuple):
    width: int  # lanes to a vector
    group: int  # items to a work-group
    depth: int = 1  # memory accesses to an item


def tune(
    prepare: Callable[[Shape], Workload],
    starts: Sequence[Shape],
    choices: Mapping[str, Sequence[int]],
    effort: Effort,
) -> Workload:
    """Climb from the best of `starts`, one of the shape's fields at a time, while the rate gains.

    `choices` holds each field's values in rising order. Each new shape may cost a build, which
    takes far longer than measuring it: hence no full grid.
    """
    if not effort.trials:
        return prepare(starts[0])
    prepared = cache(prepare)

    @cache
    def rate(shape: Shape) -> float:
        workload = prepared(shape)
        return workload.work / trial(workload.launch, effort.trials)

    def climb(shape: Shape, field: str, values: Sequence[int]) -> tuple[Shape, float]:
        """The best shape in one direction, and the share of its rate that the next one had."""
        for value in values:
            candidate = shape._replace(**{field: value})
            so_far = rate(shape)
            try:
                share = rate(candidate) / so_far
            except (BuildError, cl.Error):  # too much for this device
                share = 0.0
            if share <= 1 + effort.least_gain:
                return shape, share
            shape = candidate
        return shape, 0.0

    best = max(starts, key=rate)
    for field, values in choices.items():
        here = getattr(best, field)
        best, share = climb(best, field, [value for value in values if value > here])
        # Where more made no difference, the device is at its limit and less will not help.
        if getattr(best, field) == here and share < 1 - effort.least_gain:
            best, _ = climb(best, field, [value for value in reversed(values) if value < here])
    return prepared(best)
