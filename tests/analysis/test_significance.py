from itertools import combinations

import numpy as np
import pytest

from benchlab._analysis.significance import LEVEL, least_p, p_values, significant


def p_of(base, new):
    values = np.array([*base, *new], float)
    is_new = np.arange(len(values)) >= len(base)
    return p_values(np.zeros(len(values), int), is_new, values, 1)[0]


@pytest.mark.parametrize(("size", "count"), [(8, 4), (9, 3), (10, 1)])
def test_the_p_value_is_the_share_of_orders_as_extreme(size, count):
    splits = list(combinations(range(size), count))
    distances = np.array([abs(sum(split) - count * (size - 1) / 2) for split in splits])
    for split, distance in zip(splits, distances, strict=True):
        rest = set(range(size)) - set(split)
        assert p_of(rest, split) == pytest.approx((distances >= distance).mean())


def test_the_normal_curve_takes_over_smoothly():
    base, new = np.arange(50.0), np.arange(50.0) + 7.5
    assert p_of([*base, 28.2], new) == pytest.approx(p_of(base, new), rel=0.1)
    assert p_of([1] * 60, [1] * 60) == 1


def test_which_counts_reach_the_level():
    reach = least_p(np.array([3, 3, 3, 4, 1]), np.array([3, 4, 5, 4, 9])) <= LEVEL
    assert reach.tolist() == [False, False, True, True, False]


@pytest.mark.parametrize(("cases", "repeats"), [(1, 5), (30, 10), (10, 60)])
def test_noise_alone_is_significant_no_more_often_than_the_level(cases, repeats):
    trials, noise = 1000, np.random.default_rng(0)
    ids = np.repeat(np.arange(trials * cases), 2 * repeats)
    p = p_values(ids, np.arange(len(ids)) % 2 == 0, noise.normal(size=len(ids)), trials * cases)
    least = least_p(*[np.full(cases, repeats)] * 2)
    alarms = sum(significant(trial, least).any() for trial in p.reshape(trials, cases))
    assert 0.015 < alarms / trials < LEVEL + 0.014  # two standard errors
