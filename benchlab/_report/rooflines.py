"""The section on rooflines: what a kernel can reach on each device."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from benchlab._analysis.idioms import records
from benchlab._views.names import metric_title
from benchlab._wording import counted, joined

from .devices import leaders
from .material import Material
from .section import Chart, Section, colours, present, scaled

_MOST_ROOFLINES = 500
_ROOFS = ("compute.fp32", "compute.fp64", "compute.fp16", "matrix.fp16")
_SLOPE = "memory.read"

Peaks = dict[str, dict[str, Any]]  # a run's figures, by metric


def rooflines(material: Material) -> Section:
    peaks = material.peaks
    peaks = peaks[peaks["ok"] & (peaks["value"] > 0) & peaks["metric"].isin([*_ROOFS, _SLOPE])]
    is_slope = peaks["metric"] == _SLOPE
    roofs = peaks[~is_slope & peaks["run"].isin(peaks.loc[is_slope, "run"])]
    colour = colours(_ROOFS)
    return Section(
        "Rooflines",
        "The most that a kernel can reach for its work per byte. Left of a dot memory is the "
        "limit, and right of it arithmetic.",
        "roofline",
        _charts(material, roofs, peaks),
        shown=6,
        legend={metric_title(m): colour[m] for m in _ROOFS if (roofs["metric"] == m).any()},
        prompt="Find a device",
    )


def _charts(material: Material, roofs: pd.DataFrame, peaks: pd.DataFrame) -> Iterator[Chart]:
    is_fp32 = (roofs["metric"] == _ROOFS[0]).to_numpy()
    main = pd.concat([roofs[is_fp32], roofs[~is_fp32]]).drop_duplicates("run")
    devices, total = leaders(material, main, _MOST_ROOFLINES)
    of_runs: dict[int, Peaks] = {device["run"]: {} for device in devices}
    drawn = peaks[peaks["run"].isin(list(of_runs))]
    for peak in records(material.marks.added(material.whole(drawn))):
        of_runs[peak["run"]][peak["metric"]] = peak
    for device in devices:
        own = of_runs[device["run"]]
        caption = joined(
            f"{scaled(device['value'], device['unit'])} {metric_title(device['metric'])}",
            scaled(own[_SLOPE]["value"], own[_SLOPE]["unit"]),
            device["count"] > 1 and f"best of {counted(device['count'], 'run')}",
            device["detail"],
            device["rank"] == _MOST_ROOFLINES < total and "slower devices are left out",
            by=" · ",
        )
        notes = [f"{metric_title(m)}: {peak['mark']}" for m, peak in own.items() if peak["mark"]]
        yield Chart(device["name"], caption, list(_roofs(own)), notes=notes)


def _roofs(peaks: Peaks) -> Iterator[dict[str, Any]]:
    bandwidth = peaks[_SLOPE]["value"]
    ridges = {metric: peaks[metric]["value"] / bandwidth for metric in _ROOFS if metric in peaks}
    left, right = min(0.125, min(ridges.values()) / 2), max(512, max(ridges.values()) * 2)
    for metric, ridge in reversed(ridges.items()):
        peak, colour = peaks[metric], colours(_ROOFS)[metric]
        rate = scaled(peak["value"], peak["unit"])
        words = f"{metric_title(metric)}: {rate} from {ridge:.3g} FLOP per byte"
        mark = peak["mark"] or peaks[_SLOPE]["mark"]
        yield present(colour=colour, intensity=left, value=left * bandwidth)
        yield present(colour=colour, intensity=ridge, value=peak["value"], tip=words, mark=mark)
        yield present(colour=colour, intensity=right, value=peak["value"])
