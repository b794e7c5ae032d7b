"""The sections that rank devices: by each peak, by vector width, and by the other tests."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from benchlab._analysis.idioms import best_of, by_run, records
from benchlab._analysis.methods import BEST_COLUMNS
from benchlab._analysis.rows import Rows
from benchlab._normalize.tools import tool_named
from benchlab._views.names import case_title, metric_title
from benchlab._views.peaks import method_notes
from benchlab._wording import joined, scale_of

from .charts import PALETTE
from .devices import in_order, leaders, tip
from .material import Material
from .section import Chart, Section, colours, present, scaled, short

_MOST_BARS = 2000
_MOST_WIDTH_ROWS = 500
_MOST_TESTS = 200
_LONGEST_UNIT = 8  # letters; a longer one stands in the caption only
_FIND = "Find a device"


def rankings(material: Material) -> Section:
    rows, peaks = material.rows, material.peaks
    charts = (
        _bars(material, metric_title(metric), best)
        for metric in in_order(material.overview)
        if len(best := peaks[peaks["ok"] & (peaks["metric"] == metric)])
    )
    kinds = rows.figures.loc[material.overview.is_best_peak, list(BEST_COLUMNS)]
    methods, colour = method_notes(rows, kinds), _tool_colours(rows)
    return Section(
        "Rankings",
        "Each device's best valid figure. Runs of one model under one driver share a bar.",
        "bars",
        charts,
        shown=4,
        legend={f"{tool}: {method}": colour[tool] for tool, method in methods.items()},
        prompt=_FIND,
        most_bytes=1_500_000,
    )


def other_tests(material: Material) -> Section:
    """Bars for the tests that several runs have. One bar would say no more than the table."""
    tests = material.overview.tests[material.overview.tests["ok"]]
    tests = tests[tests["case"].duplicated(keep=False)]
    firsts = tests.drop_duplicates("case")
    return Section(
        "Other tests",
        "Tests with no shared metric that were run more than once."
        + f" Only the first {_MOST_TESTS} are drawn." * (len(firsts) > _MOST_TESTS),
        "bars",
        (
            _bars(material, case_title(figure), tests[tests["case"] == figure["case"]])
            for figure in records(firsts.iloc[:_MOST_TESTS])
        ),
        shown=4,
        prompt="Find a test or a device",
    )


def _bars(material: Material, title: str, best: pd.DataFrame) -> Chart:
    """A bar for each setup. `best` are `ok` figures of one quantity."""
    figures, total = leaders(material, best, _MOST_BARS)
    colour, unit = _tool_colours(material.rows), figures[0]["unit"] or ""
    is_long = len(unit) > _LONGEST_UNIT and all(figure["unit"] == unit for figure in figures)
    direction = {1: "more is better", -1: "less is better"}.get(figures[0]["sign"])

    def bar(figure: dict[str, Any]) -> dict[str, Any]:
        return present(
            length=abs(figure["value"]),
            text=scaled(figure["value"], None if is_long else figure["unit"]),
            colour=colour.get(figure["tool"], PALETTE[0]),
            tip=tip(figure, material.place),
            mark=figure["mark"],
        )

    return Chart(
        title,
        joined(is_long and unit, direction, _extent(figures, total)),
        [_row(figure, [bar(figure)]) for figure in figures],
        cited=[figure["figure"] for figure in figures],
    )


def _row(figure: dict[str, Any], cells: list[dict[str, Any]], unit: str = "") -> dict[str, Any]:
    """`also` has the other names by which the filter finds the row."""
    return present(
        place=figure["rank"],
        name=figure["name"],
        detail=joined(figure["detail"], unit) or None,
        also=joined(figure["device"] != figure["name"] and figure["device"], figure["system"]),
        cells=cells,
    )


def _extent(figures: list[dict[str, Any]], total: int) -> str:
    return f"only the best {len(figures):,} of {total:,} fit" if total > len(figures) else ""


def _tool_colours(rows: Rows) -> dict[str, str]:
    tools = rows.runs["tool"].dropna().unique()
    # Workloads have no bars of their tool's colour, so come last.
    return colours(sorted(tools, key=lambda tool: tool_named(tool).is_workload))


def widths(material: Material) -> Section:
    return Section(
        "Vector widths",
        "The figure at each number of lanes. The stronger a cell's colour, the nearer it is to "
        "its device's best.",
        "widths",
        _width_charts(material),
        shown=2,
        prompt=_FIND,
        most_bytes=700_000,
    )


def _width_charts(material: Material) -> Iterator[Chart]:
    figures, peaks = material.rows.figures, material.peaks
    has_width = figures["ok"] & figures["is_peak"] & figures["vector_width"].notna()
    for metric in in_order(material.overview):
        drawn = figures.loc[has_width & (figures["metric"] == metric), ["run", "vector_width"]]
        widths = drawn.groupby("run")["vector_width"]
        has_several = (widths.min() < widths.max()).reindex(
            material.rows.runs.index, fill_value=False
        )
        best = peaks[peaks["metric"] == metric]
        if len(best := best[by_run(best, has_several)]):
            shown, total = leaders(material, best, _MOST_WIDTH_ROWS)
            own = material.whole(drawn[drawn["run"].isin([leader["run"] for leader in shown])])
            yield _width_chart(material, best_of(own, "run", "vector_width"), shown, total)


def _width_chart(
    material: Material, figures: pd.DataFrame, shown: list[dict[str, Any]], total: int
) -> Chart:
    _, usual_unit = scale_of(shown[0]["unit"], shown[0]["value"])
    lanes = sorted(figures["vector_width"].unique())
    cells = {
        (figure["run"], figure["vector_width"]): figure
        for figure in records(material.marks.added(material.rows.with_facts(figures, "source")))
    }

    def row(best: dict[str, Any]) -> dict[str, Any]:
        factor, unit = scale_of(best["unit"], best["value"])
        own = (cells.get((best["run"], width)) for width in lanes)
        drawn = [cell(each, best, factor) if each else {} for each in own]
        return _row(best, drawn, f"in {unit}" * (unit != usual_unit))

    def cell(figure: dict[str, Any], best: dict[str, Any], factor: float) -> dict[str, Any]:
        return present(
            share=round(figure["value"] / (best["value"] or 1), 3),
            text=short(figure["value"] * factor),
            tip=joined(figure["variant"], material.place(figure["source"], figure["line"])),
            mark=figure["mark"],
        )

    title = metric_title(shown[0]["metric"])
    caption = joined(f"{usual_unit} by lanes", _extent(shown, total))
    return Chart(title, caption, list(map(row, shown)), columns=list(map(str, lanes)))
