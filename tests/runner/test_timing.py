"""Sampling, timers and tuning, with a clock of our own."""

from itertools import cycle

import pytest

from benchlab._runner.opencl import BuildError
from benchlab._runner.timing import QUICK, THOROUGH, Cycles, Launch, measure
from benchlab._runner.tuning import Shape, tune


class Fake:
    """A billion operations, which take `seconds(half)`."""

    work = 10**9

    def __init__(self, seconds, event=lambda host: host * 0.8, width=None):
        self.seconds, self.event, self.width = seconds, event, width
        self.context = {}

    def launch(self, *, half=False):
        host = self.seconds(half)
        return Launch(host, self.event(host))

    def clear(self):
        pass

    def is_correct(self):
        return True


def proportional(half):
    return 0.005 if half else 0.01


@pytest.mark.parametrize(
    ("event", "timer", "rate"),
    [
        pytest.param(lambda host: host * 0.8, "events", 125, id="sound"),
        pytest.param(lambda host: 0.0, "host", 100, id="zero"),
        pytest.param(lambda host: -host, "host", 100, id="backwards"),
        pytest.param(lambda host: host * 2, "host", 100, id="longer than the host's"),
        pytest.param(lambda host: host / 41.7, "host", 100, id="ticks for nanoseconds"),
    ],
)
def test_events_are_believed_only_if_the_host_agrees(event, timer, rate):
    outcome = measure(Fake(proportional, event), THOROUGH)
    assert (outcome.status, outcome.note, outcome.context["timer"]) == ("ok", None, timer)
    assert outcome.samples == pytest.approx([rate] * 5)


@pytest.mark.parametrize(
    ("cycles", "facts"),
    [
        pytest.param(Cycles(8e6, 1000), ("1000.0", "62.5"), id="throttled"),
        pytest.param(Cycles(16e6, 2000), ("2000.0", "31.25"), id="broken"),
    ],
)
def test_cycles_tell_apart_two_cards_of_one_rate(cycles, facts):
    card = Fake(proportional)
    card.launch = lambda half=False: Fake.launch(card, half=half)._replace(cycles=cycles)
    outcome = measure(card, QUICK, units=2)
    assert outcome.samples == pytest.approx([125] * 3)
    assert (outcome.context["real_clock_mhz"], outcome.context["ops_per_cycle_per_unit"]) == facts


def test_a_time_that_ignores_the_work_is_invalid():
    outcome = measure(Fake(lambda half: 0.01), THOROUGH)
    assert (outcome.status, outcome.finding) == ("invalid", "time_not_proportional")
    assert outcome.note == "twice the work took 1.00 times as long"


def test_a_machine_that_gets_busy_does_not_make_a_figure_invalid():
    loads = iter([1] * 4 + [3] * 100)
    assert measure(Fake(lambda half: proportional(half) * next(loads)), QUICK).status == "ok"


def test_noise_brings_more_samples_and_then_a_mark():
    loads = cycle([0.1, 0.13, 0.16])
    outcome = measure(Fake(lambda half: proportional(half) * next(loads)), THOROUGH)
    assert outcome.status == "ok"
    assert len(outcome.samples) > 40
    assert outcome.is_noisy


@pytest.mark.parametrize(
    ("rates", "best", "tried"),
    [
        ({1: 1, 2: 2, 4: 4, 8: 8, 16: 3}, 8, [4, 8, 16]),
        ({1: 5, 2: 9, 4: 4, 8: 2, 16: 1}, 2, [4, 8, 2, 1]),
        ({1: 1, 2: 2, 4: 4, 8: None, 16: 9}, 4, [4, 8, 2]),
        ({1: 9, 2: 9, 4: 9, 8: 9, 16: 9}, 4, [4, 8]),
    ],
)
def test_tuning_climbs_to_the_best_width(rates, best, tried):
    prepared = []

    def prepare(shape):
        prepared.append(shape.width)
        if rates[shape.width] is None:
            raise BuildError("too many registers")
        return Fake(lambda half: 1 / rates[shape.width], width=shape.width)

    assert tune(prepare, [Shape(4, 256)], {"width": tuple(rates)}, THOROUGH).width == best
    assert prepared == tried


def test_only_the_first_start_must_build():
    def prepare(shape):
        if shape.ahead:
            raise BuildError("no such builtin")
        return Fake(proportional, width=shape.width)

    plain, prefetching = Shape(4, 256), Shape(16, 256, ahead=2048)
    assert tune(prepare, [plain, prefetching], {}, THOROUGH).width == 4
    with pytest.raises(BuildError):
        tune(prepare, [prefetching, plain], {}, THOROUGH)
