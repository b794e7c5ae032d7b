"""The host's check accepts any honest device, and no device that takes fewer steps."""

import numpy as np
import pytest

from benchlab._runner.recurrences import RECURRENCES

CHAINS = 8


def nearest(exact, dtype):
    return exact.astype(dtype)


def towards_zero(exact, dtype):
    rounded = exact.astype(dtype)
    return np.where(abs(rounded) > abs(exact), np.nextafter(rounded, dtype(0)), rounded)


@pytest.mark.parametrize("name", ["fp32", "fp16"])
@pytest.mark.parametrize("rounding", [nearest, towards_zero])
@pytest.mark.parametrize("fused", [True, False])
def test_any_rounding_passes(name, rounding, fused):
    recurrence = RECURRENCES[name]
    seeds = recurrence.seeds(1, CHAINS)
    x = seeds[:-1]
    for _ in range(recurrence.steps):
        square = x.astype(np.float64) ** 2
        if not fused:
            square = rounding(square, recurrence.dtype).astype(np.float64)
        x = rounding(square + seeds[-1], recurrence.dtype)
    assert recurrence.agrees(sum(x)[None], recurrence.expected(seeds), CHAINS)


@pytest.mark.parametrize("name", RECURRENCES)
def test_fewer_steps_fail(name):
    recurrence = RECURRENCES[name]
    seeds = recurrence.seeds(1, CHAINS)
    expected = recurrence.expected(seeds)
    for steps, passes in [(recurrence.steps, True), (recurrence.steps - 64, False), (0, False)]:
        results = recurrence._replace(steps=steps).expected(seeds).astype(recurrence.dtype)
        assert recurrence.agrees(results[None], expected, CHAINS) == passes


@pytest.mark.parametrize("name", RECURRENCES)
def test_one_wrong_item_fails(name):
    recurrence = RECURRENCES[name]
    expected = recurrence.expected(recurrence.seeds(1, CHAINS))
    results = np.tile(expected.astype(recurrence.dtype), (3, 1))
    results[2, 5:6] += 1
    assert not recurrence.agrees(results, expected, CHAINS)


def test_single_precision_does_not_pass_for_double():
    recurrence = RECURRENCES["fp64"]
    expected = recurrence.expected(recurrence.seeds(1, CHAINS))
    assert not recurrence.agrees(expected.astype(np.float32)[None], expected, CHAINS)
