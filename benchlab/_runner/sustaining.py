"""Holding a load on all devices at once, each from a child of its own."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, field, replace
from itertools import zip_longest
from statistics import median

from .messages import DeviceInfo, Second, StepOutcome, StepRequest
from .plan import Step, steps_for
from .processes import pause
from .supervisor import Measurement, Supervisor
from .timing import Cycles, cycle_facts, first_seconds, last_third
from .worker import Worker, WorkerLost


@dataclass
class Holding:
    """One load on one device, as far as it has come."""

    device: DeviceInfo
    step: Step
    peak: StepOutcome | None = None  # of the ordinary test, which comes first
    seconds: list[Second] = field(default_factory=list)
    first_wrong: int | None = None  # the second, from 1, of the first wrong output
    loss: str | None = None  # how the child was lost

    @property
    def is_running(self) -> bool:
        is_ready = self.peak is not None and self.peak.status == "ok"
        return is_ready and not self.loss and len(self.seconds) != self.step.seconds

    @contextmanager
    def noting_loss(self) -> Iterator[None]:
        try:
            yield
        except WorkerLost as error:
            self.loss = str(error)


LoadWatcher = Callable[[Sequence[Holding]], None]


def sustain(
    supervisor: Supervisor,
    devices: Sequence[DeviceInfo],
    steps: Sequence[Step],
    *,
    quick: bool,
    watch: LoadWatcher = lambda holdings: None,
) -> list[Measurement]:
    """Hold each load in turn, and call `watch` often. Ctrl-C keeps the seconds so far."""
    holdings = [[Holding(device, step) for step in steps_for(device, steps)] for device in devices]
    measurements = [Measurement(device, quick) for device in devices]
    with suppress(KeyboardInterrupt):
        for turn in zip_longest(*holdings):
            _hold_together(supervisor, list(filter(None, turn)), quick, watch)
    for measurement, own in zip(measurements, holdings, strict=True):
        measurement.outcomes = {holding.step: outcome_of(holding) for holding in own}
    return measurements


def _hold_together(
    supervisor: Supervisor, holdings: Sequence[Holding], quick: bool, watch: LoadWatcher
) -> None:
    def request(holding: Holding) -> StepRequest:
        return StepRequest(holding.device.index, holding.step.metric, None, quick, sustained=True)

    with ExitStack() as stack:
        pairs = [(holding, stack.enter_context(closing(Worker()))) for holding in holdings]
        watch(holdings)
        for holding, worker in pairs:
            with holding.noting_loss():
                holding.peak = supervisor.ask(worker, request(holding))
        for holding, worker in pairs:
            if holding.is_running:
                worker.send(request(holding))
        while pairs := [(holding, worker) for holding, worker in pairs if holding.is_running]:
            pause()
            for holding, worker in pairs:
                with holding.noting_loss():
                    _collect(holding, worker, supervisor.timeout)
            watch(holdings)


def _collect(holding: Holding, worker: Worker, timeout: float) -> None:
    while holding.is_running and (second := worker.next_second(timeout)):
        holding.seconds.append(second)
        if not second.is_right:
            holding.first_wrong = holding.first_wrong or len(holding.seconds)
    if not holding.is_running:
        worker.close_input()  # which ends the load


def outcome_of(holding: Holding) -> StepOutcome:
    peak, seconds = holding.peak, holding.seconds
    if peak and peak.status != "ok":
        return replace(peak, samples=[])
    if not peak or not seconds:
        return StepOutcome(
            "failed" if holding.loss else "skipped", note=holding.loss or "interrupted"
        )
    rates = [second.rate for second in seconds]
    context = {**peak.context, **_facts(holding), "peak": f"{median(peak.samples):.6g}"}
    outcome = StepOutcome(samples=rates, width=peak.width, context=context)
    if wrong := sum(not second.is_right for second in seconds):
        outcome.status, outcome.finding = "invalid", "failed_verification"
        outcome.add_note(
            f"wrong output in {wrong} of {len(seconds)} s, first in second {holding.first_wrong}"
        )
    held = f"after {len(seconds)} of {holding.step.seconds} s"
    if holding.loss:
        outcome.status = "invalid" if wrong else "failed"
        outcome.add_note(f"{held}, {holding.loss}")
    elif holding.is_running:
        outcome.add_note(f"shorter than asked: interrupted {held}")
    if peak.note:
        outcome.add_note(peak.note)
    return outcome


def _facts(holding: Holding) -> dict[str, str]:
    seconds = holding.seconds
    facts = {
        "asked_seconds": str(holding.step.seconds),
        "launches": str(sum(second.launches for second in seconds)),
    }
    if busy := sum(second.busy for second in seconds):
        facts["busy"] = f"{busy / sum(second.elapsed for second in seconds):.4f}"
    clocks = [second.clock_mhz for second in seconds]
    if all(clocks):
        facts["first_clock_mhz"] = f"{first_seconds(clocks):.1f}"
        work = 1e9 * last_third([second.rate for second in seconds])
        one_second = Cycles(1e6 * last_third(clocks), last_third(clocks))
        facts |= cycle_facts(work / holding.device.compute_units, [one_second])
    return facts
