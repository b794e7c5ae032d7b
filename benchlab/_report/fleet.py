"""The sections on many runs of one model: their spread, and their history."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from benchlab._analysis.findings import Findings
from benchlab._analysis.grouping import group_ids, medians
from benchlab._analysis.overview import Overview
from benchlab._analysis.rows import Rows, is_among, records
from benchlab._analysis.stragglers import FEWEST_CARDS, MODEL, STRAGGLER
from benchlab._analysis.wording import Places, case_title, joined, listed, metric_title
from benchlab._wording import counted, scale_of

from .charts import ALARM, PALETTE
from .devices import in_order
from .section import Chart, Section, short

_EXTREMES, _BETWEEN = 25, 150  # points of a metric: at each end, and evenly among the rest
_MOST_TIMES = 120
_DAY = 86_400


def spread(overview: Overview, findings: Findings, place: Places) -> Section:
    rows = overview.rows
    own = [name for name in overview.metrics if not name.startswith(("transfer", "latency"))]
    peaks = overview.peaks[overview.peaks["ok"] & is_among(overview.peaks["metric"], own)]
    peaks = peaks[rows.facts(peaks, "device")["device"].notna() & (peaks["value"] > 0)]
    models = rows.run_groups(peaks, *MODEL)
    peers = group_ids(models, peaks["metric"])
    slow = findings.figures[findings.figures["rule"] == STRAGGLER.name]
    keys = [pd.MultiIndex.from_frame(figures[["run", "metric"]]) for figures in (peaks, slow)]
    peaks = peaks.assign(
        model=models,
        deviation=peaks["value"] / medians(peers, peaks["value"].to_numpy())[peers] - 1,
        is_slow=keys[0].isin(keys[1]),
    )[np.bincount(peers)[peers] >= FEWEST_CARDS]
    return Section(
        "Like cards",
        "Each dot is one run's best figure, set against the median of its model. "
        "Of hundreds, the extremes and an even choice of the rest are drawn.",
        "spread",
        _spread_charts(findings, peaks, own, place),
        shown=6,
        legend={"straggler": ALARM} if peaks["is_slow"].any() else None,
    )


def _spread_charts(
    findings: Findings, peaks: pd.DataFrame, metrics: list[str], place: Places
) -> Iterator[Chart]:
    models = [model for _, model in peaks.groupby("model")]
    for model in sorted(models, key=lambda model: (-model["is_slow"].sum(), -len(model))):
        drawn = pd.concat([_thinned(model[model["metric"] == metric]) for metric in metrics])
        figures = records(findings.rows.described(drawn))
        dots = [
            {
                "name": metric_title(figure["metric"]),
                "deviation": round(figure["deviation"], 5),
                "jitter": round(figure["run"] * 0.618 % 1, 2),
                "colour": ALARM if figure["is_slow"] else PALETTE[0],
                "tip": joined(
                    f"{short(figure['value'])} {figure['unit']}",
                    figure["system"],
                    place(figure["source"], figure["line"]),
                    by=" · ",
                ),
            }
            for figure in figures
        ]
        runtime = figures[0]["platform"] or figures[0]["backend"]
        slow = listed(findings.cards(model[model["is_slow"]]), 3)
        runs = counted(model["run"].nunique(), "run")
        caption = joined(runs, runtime, slow and f"slow: {slow}", by=" · ")
        yield Chart(figures[0]["device"], caption, dots)


def _thinned(figures: pd.DataFrame) -> pd.DataFrame:
    at = np.arange(len(figures))
    is_kept = (at < _EXTREMES) | (at >= len(at) - _EXTREMES) | (at % (len(at) // _BETWEEN + 1) == 0)
    return figures.sort_values("deviation").take(np.flatnonzero(is_kept))


def history(overview: Overview) -> Section:
    rows, order = overview.rows, in_order(overview)
    peaks = [overview.peaks[overview.peaks["metric"] == metric] for metric in order]
    figures = pd.concat([*peaks, overview.workloads])
    figures = figures[figures["ok"] & (figures["metric"] != "blas.bandwidth")]
    times = rows.facts(figures, "measured_at")["measured_at"]
    seconds = (times - pd.Timestamp(0, tz="UTC")).dt.total_seconds()
    figures = figures.assign(seconds=seconds).dropna(subset="seconds")
    is_blas = figures["metric"].isin(["blas.rate", "blas.time"])
    series = group_ids(
        rows.run_groups(figures, "label", "tool", "backend", "platform"),
        figures["metric"],
        figures["key"].where(figures["metric"].isna()),
        *(figures[name].where(is_blas) for name in ("test", "data_type", "unit")),
    )
    has_history = figures["seconds"].groupby(series).nunique().to_numpy()[series] > 1
    return Section(
        "History",
        "The median of a model's runs at each time, with a band from the lowest to the highest.",
        "history",
        (_history_chart(rows, one) for _, one in figures[has_history].groupby(series[has_history])),
        shown=6,
    )


def _history_chart(rows: Rows, figures: pd.DataFrame) -> Chart:
    (first,), seconds = records(rows.described(figures.iloc[:1])), figures["seconds"]
    factor, unit = scale_of(first["unit"], first["value"])
    steps = seconds
    if seconds.nunique() > _MOST_TIMES:  # a fleet's cards each have their own minute
        step = (seconds.max() - seconds.min()) / _MOST_TIMES
        steps = seconds // (np.ceil(step / _DAY) * _DAY if step > _DAY / 24 else step)
    points = (
        figures.assign(value=figures["value"] * factor)
        .groupby(steps)
        .agg(
            time=("seconds", "median"),
            value=("value", "median"),
            low=("value", "min"),
            high=("value", "max"),
            runs=("value", "size"),
        )
    )
    is_peak = first["metric"] and not first["metric"].startswith("blas.")
    return Chart(
        metric_title(first["metric"]) if is_peak else case_title(first),
        joined(unit, first["device"], first["platform"] or first["backend"], by=" · "),
        [
            {
                **point,
                "time": point["time"] * 1000,
                "tip": f"{pd.Timestamp(point['time'], unit='s'):%Y-%m-%d %H:%M} UTC · "
                f"{short(point['value'])} {unit} · {counted(int(point['runs']), 'run')}",
            }
            for point in records(points)
        ],
    )
