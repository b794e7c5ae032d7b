"""Turning launches into a figure that can be trusted. Nothing here knows of OpenCL."""

import math
from collections.abc import Callable, Sequence
from statistics import median
from typing import NamedTuple, Protocol

from .messages import StepOutcome

_LEAST_GROWTH = 1.5  # twice the work must take at least this many times as long
_GROWTH_ATTEMPTS = 10  # load can spoil some attempts, but a real fault fails them all
_STEADY_SPREAD = 0.01
_NOISY_SPREAD = 0.05
_FIRST_SECONDS = 3


class Effort(NamedTuple):
    """How long to measure. Times are in seconds."""

    warm_up: float = 0.35  # once for each device
    launch: float = 0.006  # the length that a launch is grown to
    least_samples: int = 5
    least_time: float = 0.02
    time_limit: float = 0.06  # for a test whose samples do not settle
    trials: int = 2  # launches of each shape that tuning tries; 0 for no tuning
    least_gain: float = 0.006  # the gain in rate for which tuning moves to another shape

    def for_cpu(self) -> "Effort":
        """Measure a CPU for longer: its threads wake slowly, and share cores with other work."""
        return self._replace(
            launch=2 * self.launch,
            least_time=4 * self.least_time,
            time_limit=3 * self.time_limit,
            trials=2 * self.trials,
            least_gain=0.05,
        )


THOROUGH = Effort()
QUICK = Effort(warm_up=0.05, least_samples=3, least_time=0, time_limit=0, trials=0)


class Cycles(NamedTuple):
    """What a kernel counted on the device."""

    per_unit: float  # for which a compute unit worked, on average
    clock_mhz: float


class Launch(NamedTuple):
    """A launch's seconds by the host's clock and by the driver's event, or 0 if it has none."""

    host: float
    event: float = 0.0
    cycles: Cycles | None = None


class Workload(Protocol):
    """A test that is set up, and can be launched many times."""

    work: int  # the operations or bytes of one launch
    width: int | None
    context: dict[str, str]

    def launch(self, *, half: bool = False) -> Launch:
        """Do the work, or half of it, and wait."""

    def clear(self) -> None:
        """Wipe the output, so that an earlier launch cannot pass for a later one."""

    def is_correct(self) -> bool:
        """Whether the output of a whole launch agrees with the host."""


def durations(launches: Sequence[Launch]) -> tuple[str, list[float]]:
    """The timer's name and its times: the events', if they agree with the host's clock."""
    possible = all(0 < launch.event <= launch.host * 1.01 for launch in launches)
    # Some drivers count ticks as nanoseconds. A busy host delays some launches, but not all.
    if possible and any(launch.event >= launch.host / 2 for launch in launches):
        return "events", [launch.event for launch in launches]
    return "host", [launch.host for launch in launches]


def trial_seconds(launch: Callable[..., Launch], times: int) -> float:
    """The best time of several half launches, enough to size a launch or to rank shapes."""
    return min(durations([launch(half=True) for _ in range(times)])[1])


def spread(samples: Sequence[float]) -> float:
    """The range of the middle half of the samples, as a share of their median."""
    ordered = sorted(samples)
    quarter = len(ordered) // 4
    return (ordered[-1 - quarter] - ordered[quarter]) / median(ordered)


def first_seconds(samples: Sequence[float]) -> float:
    """Where a sustained load began: the median of its first seconds, within its first third."""
    return median(samples[: min(_FIRST_SECONDS, math.ceil(len(samples) / 3))])


def last_third(samples: Sequence[float]) -> float:
    """Where a sustained load settled: the median of its last third."""
    return median(samples[-math.ceil(len(samples) / 3) :])


def measure(workload: Workload, effort: Effort, units: int = 1) -> StepOutcome:
    """Sample the workload's rate, in billions a second, and prove that it did its work.

    `units` are the compute units that share the work of a kernel that counts cycles.
    """
    workload.clear()
    workload.launch()
    launches = _sample(workload, effort)
    timer, times = durations(launches)
    rates = [workload.work / seconds / 1e9 for seconds in times]
    context = {**workload.context, "work_per_launch": str(workload.work), "timer": timer}
    if counts := [launch.cycles for launch in launches if launch.cycles]:
        context |= cycle_facts(workload.work / units, counts)
    outcome = StepOutcome(samples=rates, width=workload.width, context=context)
    if not workload.is_correct():
        outcome.status, outcome.finding = "invalid", "failed_verification"
        outcome.note = "the device's output differs from the host's"
        return outcome
    growth = _time_growth(workload, launches)
    context["time_growth"] = f"{growth:.2f}"
    if growth < _LEAST_GROWTH:
        outcome.status, outcome.finding = "invalid", "time_not_proportional"
        outcome.note = f"twice the work took {growth:.2f} times as long"
    else:
        outcome.is_noisy = spread(rates) > _NOISY_SPREAD
    return outcome


def cycle_facts(work_per_unit: float, counts: Sequence[Cycles]) -> dict[str, str]:
    """A rate's two factors. Throttling lowers the first, and a fault the second."""
    clock_mhz, cycles = median(c.clock_mhz for c in counts), median(c.per_unit for c in counts)
    return {
        "real_clock_mhz": f"{clock_mhz:.1f}",
        "ops_per_cycle_per_unit": f"{work_per_unit / cycles:.5g}",
    }


def _sample(workload: Workload, effort: Effort) -> list[Launch]:
    """Launch until the times are steady, or the time limit comes."""
    launches = [workload.launch() for _ in range(effort.least_samples)]
    while (spent := sum(launch.host for launch in launches)) < effort.time_limit:
        if spent >= effort.least_time and spread(durations(launches)[1]) <= _STEADY_SPREAD:
            break
        launches.append(workload.launch())
    return launches


def _time_growth(workload: Workload, whole: list[Launch]) -> float:
    """How many times as long the whole work takes as half of it."""
    for attempt in range(_GROWTH_ATTEMPTS):
        if attempt:  # the machine's load may have changed since
            whole = [workload.launch(), workload.launch()]
        _, times = durations([workload.launch(half=True), workload.launch(half=True), *whole])
        growth = min(times[2:]) / min(times[:2])
        if growth >= _LEAST_GROWTH:
            break
    return growth
