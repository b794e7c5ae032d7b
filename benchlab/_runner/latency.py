"""The latency tests: how long an empty kernel takes to start, and to be seen finished."""

import pyopencl as cl

from benchlab._runner.messages import Outcome
from benchlab._runner.opencl import Bench, Unsupported, build_options, event_seconds, set_arguments

_WARM_UP_LAUNCHES = 20
_MOST_LAUNCHES = 300
_TIME_LIMIT = 0.2


def measure_latency(bench: Bench, test: str) -> Outcome:
    kernel = bench.kernel("latency", "nothing", build_options(WIDTH=1))
    unused = bench.allocate(4)
    set_arguments(kernel, unused)
    for _ in range(_WARM_UP_LAUNCHES):
        bench.launch(kernel, 1, 1)
    round_trips: list[float] = []
    events: list[cl.Event] = []
    while len(round_trips) < _MOST_LAUNCHES and sum(round_trips) < _TIME_LIMIT:
        seconds, event = bench.launch_event(kernel, 1, 1)
        round_trips.append(seconds)
        events.append(event)
    if test == "roundtrip":
        note = "includes the calls from Python"
        return Outcome(samples=round_trips, note=note, context={"timer": "host"})
    dispatches = [event_seconds(event, "queued", "start") for event in events]
    possible = [
        part for part, whole in zip(dispatches, round_trips, strict=True) if 0 < part < whole
    ]
    # Some drivers count ticks as nanoseconds: by their clock, the launches took next to no time.
    runs_slow = 0 < event_seconds(events[0], "queued", "end", events[-1]) < sum(round_trips) / 4
    if runs_slow or len(possible) <= len(dispatches) / 2:
        raise Unsupported("the driver's event times disagree with the host's clock")
    outcome = Outcome(samples=possible, context={"timer": "events"})
    if dropped := len(dispatches) - len(possible):
        outcome.context["impossible_samples"] = str(dropped)
    return outcome
