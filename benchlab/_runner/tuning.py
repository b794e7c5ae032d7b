"""Finding the vector width and work size that suit a device."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from benchlab._runner.timing import Workload, shortest

_LAUNCHES = 3


class Shape(NamedTuple):
    width: int  # lanes to a vector
    group: int  # items to a work-group
    depth: int = 1  # memory accesses to an item


def tune(
    prepare: Callable[[Shape], Workload],
    start: Shape,
    choices: Mapping[str, Sequence[int]],
    least_gain: float,
) -> Workload:
    """Climb from `start`, one of the shape's fields at a time, while the rate gains.

    Each new shape may cost a build, which takes far longer than measuring it: hence no full grid.
    """
    prepared = cache(prepare)

    @cache
    def rate(shape: Shape) -> float:
        workload = prepared(shape)
        return workload.work / shortest(workload, _LAUNCHES)

    best = start
    for field, values in choices.items():
        here = getattr(best, field)
        larger = sorted(value for value in values if value > here)
        smaller = sorted((value for value in values if value < here), reverse=True)
        for direction in (larger, smaller):
            for value in direction:
                candidate = best._replace(**{field: value})
                if rate(best) * (1 + least_gain) >= rate(candidate):
                    break
                best = candidate
            if getattr(best, field) != here:
                break
    return prepared(best)
