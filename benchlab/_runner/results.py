"""Measurements as results, by way of the records that a parser would give."""

import platform
from collections.abc import Iterator, Sequence
from statistics import median

from benchlab._normalize.metrics import METRICS
from benchlab._reading.detect import Detected
from benchlab._reading.results import Results
from benchlab._sources.documents import document
from benchlab._sources.labels import Labels
from benchlab._version import VERSION
from benchlab._wording import NOISY, joined
from benchlab.parsers.records import Case, Figure, Run

from .messages import StepOutcome
from .plan import KERNEL_VERSION, Step
from .supervisor import Measurement
from .timing import last_third, spread


def results_of(measurements: Sequence[Measurement], labels: Labels) -> Results:
    parsed = Detected()
    for measurement in measurements:
        run = _run(measurement)
        parsed.runs.append(run)
        parsed.figures += [_figure(run, *row) for row in measurement.outcomes.items()]
    # There is no log, so the measurements themselves are the bytes that identify the source.
    source = document("<run>", repr(measurements).encode(), labels)._replace(
        path=f"<run {measurements[0].started:%Y-%m-%dT%H:%M:%SZ}>",
        warnings=tuple(_warnings(parsed.figures, measurements)),
    )
    return Results._from_parsed(parsed, source)


def _warnings(figures: Sequence[Figure], measurements: Sequence[Measurement]) -> Iterator[str]:
    for figure in figures:
        if figure.status in ("failed", "invalid"):
            test = " ".join(filter(None, (figure.case.metric, figure.case.variant)))
            yield f"{figure.run.device}: {test} {figure.status}: {figure.note}"
    if any(measurement.is_cut_short for measurement in measurements):
        yield "interrupted: the load was held for less time than asked"
    if skipped := sum(figure.status == "skipped" for figure in figures):
        yield f"interrupted: {skipped} of {len(figures)} tests were skipped"


def _run(measurement: Measurement) -> Run:
    device = measurement.device
    return Run(
        tool="benchlab",
        tool_version=VERSION,
        system=platform.node() or None,
        os=f"{platform.system()} {platform.release()}",
        device=device.name or None,
        backend="OpenCL",
        platform=device.platform or None,
        vendor=device.vendor or None,
        driver=device.driver or None,
        device_index=device.index,
        compute_units=device.compute_units,
        clock_mhz=device.clock_mhz or None,
        memory_bytes=device.memory_bytes,
        measured_at=measurement.started,
        context={
            "device_type": device.kind,
            "opencl_version": device.opencl_version,
            "effort": "quick" if measurement.quick else "thorough",
            **({"pci": device.pci} if device.pci else {}),
            **({"board": device.board} if device.board else {}),
        },
    )


def _figure(run: Run, step: Step, outcome: StepOutcome) -> Figure:
    metric = METRICS[f"sustained.{step.metric}" if step.seconds else step.metric]
    samples = outcome.samples
    # A load that was cut short must not pass for a whole one. One that failed stays with its like.
    seconds = len(samples) if outcome.status == "ok" else step.seconds
    is_time = metric.unit == "s"
    case = Case(
        test=metric.title,
        variant=step.variant,
        unit=metric.unit,
        statistic="median",
        higher_is_better=not is_time,
        test_version=KERNEL_VERSION,
        data_type=metric.data_type,
        vector_width=outcome.width or step.width,
        metric=metric.name,
        arguments=(("seconds", str(seconds)),) if step.seconds else (),
    )
    noise = outcome.is_noisy and f"{NOISY} the time limit came before the samples settled"
    note = joined(noise, outcome.note, by="; ") or None
    figure = Figure(run, case, None, None, outcome.status, note, finding=outcome.finding)
    if samples:
        if outcome.status != "failed":  # a load whose child was lost has samples, but no figure
            figure.value = _as_text(last_third(samples) if step.seconds else median(samples))
        figure.samples = tuple(map(_as_text, samples))
        best = _as_text(min(samples) if is_time else max(samples))
        figure.context = {**outcome.context, "best": best, "spread": f"{spread(samples):.4f}"}
    return figure


def _as_text(number: float) -> str:
    return f"{number:.6g}"
