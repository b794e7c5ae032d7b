"""The sections on many runs of one model: their spread, and their history."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from benchlab._analysis.checks.peers import MODEL
from benchlab._analysis.checks.rules import FEWEST_CARDS
from benchlab._analysis.idioms import by_run, group_numbers, grouped, matches, records
from benchlab._normalize.metrics import WORKLOAD_BANDWIDTH
from benchlab._views.check import card_names
from benchlab._views.names import card_name, case_title, metric_title
from benchlab._wording import counted, joined, listed, scale_of

from .charts import ALARM, PALETTE
from .devices import in_order
from .material import Material
from .section import Chart, Section, present, scaled, short

_EXTREMES, _BETWEEN = 25, 150  # points of a metric: at each end, and evenly among the rest
_MOST_TIMES = 120
_DAY = 86_400


def spread(material: Material) -> Section:
    rows, findings = material.rows, material.findings
    peaks = material.peaks
    peaks = peaks[findings.fleet.is_current(peaks) & by_run(peaks, rows.runs["device"].notna())]
    peaks = material.whole(peaks[peaks["ok"] & (peaks["value"] > 0)])
    keys = [pd.MultiIndex.from_frame(x[["run", "metric"]]) for x in (peaks, findings.slow_figures)]
    peaks = peaks.assign(model=rows.run_groups(peaks, *MODEL), is_slow=keys[0].isin(keys[1]))
    # These depend on the host too, so they are drawn only to show a straggler.
    is_of_host = matches(peaks["metric"], lambda name: name.startswith(("transfer", "latency")))
    peaks = peaks[~is_of_host | grouped(peaks, "model", "metric")["is_slow"].transform("any")]
    peers = grouped(peaks, "model", "metric")["value"]
    peaks = peaks.assign(deviation=peaks["value"] / peers.transform("median") - 1)
    peaks = peaks[peers.transform("size") >= FEWEST_CARDS]
    return Section(
        "Like cards",
        "Each dot is a card's newest best figure, set against the median of its model. "
        "Of hundreds, the extremes and an even choice of the rest are drawn.",
        "spread",
        _spread_charts(material, peaks),
        shown=6,
        legend={"has a finding": ALARM} if material.marks.is_marked(peaks).any() else None,
        prompt="Find a device",
    )


def _spread_charts(material: Material, peaks: pd.DataFrame) -> Iterator[Chart]:
    rows, place, metrics = material.rows, material.place, material.overview.metrics
    models = [model for _, model in peaks.groupby("model")]
    for model in sorted(models, key=lambda model: (-model["is_slow"].sum(), -len(model))):
        drawn = pd.concat([_thinned(model[model["metric"] == metric]) for metric in metrics])
        figures = records(material.marks.added(rows.described(drawn)))
        dots = [
            present(
                name=metric_title(figure["metric"]),
                deviation=round(figure["deviation"], 5),
                jitter=round(figure["run"] * 0.618 % 1, 2),
                colour=ALARM if figure["mark"] else PALETTE[0],
                tip=joined(
                    scaled(figure["value"], figure["unit"]),
                    figure["system"] and card_name(figure, place),
                    place(figure["source"], figure["line"]),
                    by=" · ",
                ),
                mark=figure["mark"],
            )
            for figure in figures
        ]
        runtime = figures[0]["platform"] or figures[0]["backend"]
        slow = listed(card_names(rows, model[model["is_slow"]]), 3)
        runs = counted(model["run"].nunique(), "run")
        caption = joined(runs, runtime, slow and f"slow: {slow}", by=" · ")
        yield Chart(figures[0]["device"], caption, dots, notes=material.marks.notes(model))


def _thinned(figures: pd.DataFrame) -> pd.DataFrame:
    at = np.arange(len(figures))
    is_kept = (at < _EXTREMES) | (at >= len(at) - _EXTREMES) | (at % (len(at) // _BETWEEN + 1) == 0)
    return figures.sort_values("deviation", kind="stable").take(np.flatnonzero(is_kept))


def history(material: Material) -> Section:
    return Section(
        "History",
        "The median of a model's runs at each time, with a band from the lowest to the highest.",
        "history",
        _history_charts(material),
        shown=6,
    )


def _history_charts(material: Material) -> Iterator[Chart]:
    overview = material.overview
    rows, peaks, sweeps = overview.rows, material.peaks, overview.sweeps
    seconds = (rows.runs["measured_at"] - pd.Timestamp(0, tz="UTC")).dt.total_seconds()
    models = group_numbers(rows.runs, "label", "tool", "backend", "platform")

    def charts(figures: pd.DataFrame, *subject: str) -> Iterator[Chart]:
        figures = figures.assign(seconds=by_run(figures, seconds), model=by_run(figures, models))
        figures = figures[figures["ok"] & figures["seconds"].notna()]
        times = grouped(figures, "model", *subject)["seconds"]
        figures = figures[times.transform("min") < times.transform("max")]
        for _, series in grouped(figures, "model", *subject):
            yield _history_chart(material, series)

    for metric in in_order(overview):
        yield from charts(peaks[peaks["metric"] == metric])
    rates = sweeps[sweeps["metric"] != WORKLOAD_BANDWIDTH]
    yield from charts(rates, "metric", "test", "data_type", "unit")
    yield from charts(overview.collectives, "test", "data_type", "scale", "own_run")
    yield from charts(overview.tests, "case")


def _history_chart(material: Material, figures: pd.DataFrame) -> Chart:
    (first,) = records(material.rows.described(material.whole(figures.iloc[:1])))
    seconds = figures["seconds"]
    factor, unit = scale_of(first["unit"], figures["value"].max())
    steps = seconds
    if seconds.nunique() > _MOST_TIMES:  # a fleet's cards each have their own minute
        step = (seconds.max() - seconds.min()) / _MOST_TIMES
        steps = seconds // (np.ceil(step / _DAY) * _DAY if step > _DAY / 24 else step)
    points = (
        figures.assign(value=figures["value"] * factor, is_marked=material.marks.is_marked(figures))
        .groupby(steps)
        .agg(
            time=("seconds", "median"),
            value=("value", "median"),
            low=("value", "min"),
            high=("value", "max"),
            runs=("value", "size"),
            marked=("is_marked", "sum"),
        )
    )
    return Chart(
        metric_title(first["metric"]) if first["is_peak"] else case_title(first),
        joined(unit, first["device"], first["platform"] or first["backend"], by=" · "),
        [_history_point(point, unit) for point in records(points)],
        notes=material.marks.notes(figures),
    )


def _history_point(point: dict[str, Any], unit: str) -> dict[str, Any]:
    """It is marked if most of its runs are, since only then is the median one of those."""
    marked = point["marked"] and f"{counted(int(point['marked']), 'run')} with a finding"
    is_marked = 2 * point["marked"] > point["runs"]
    return present(
        **{name: float(f"{point[name]:.6g}") for name in ("value", "low", "high")},
        time=point["time"] * 1000,
        tip=joined(
            f"{pd.Timestamp(point['time'], unit='s'):%Y-%m-%d %H:%M} UTC",
            f"{short(point['value'])} {unit}",
            counted(int(point["runs"]), "run"),
            not is_marked and marked,
            by=" · ",
        ),
        mark=marked if is_marked else None,
    )
