"""The page: one HTML file that holds its styles, its scripts and its data."""

import re
from collections.abc import Iterable, Iterator, Mapping
from importlib.resources import files
from typing import Any, NamedTuple

import jinja2

from benchlab._analysis.checks.findings import findings
from benchlab._analysis.checks.fleet import NEEDS as CHECK_NEEDS
from benchlab._analysis.checks.fleet import Fleet
from benchlab._analysis.idioms import by_run
from benchlab._analysis.methods import METHOD_COLUMNS
from benchlab._analysis.overview import overview
from benchlab._analysis.scan import Needs
from benchlab._errors import Diagnostic
from benchlab._normalize.metrics import SUSTAINED_METRICS
from benchlab._tables.escape import printable
from benchlab._version import VERSION
from benchlab._views.check import findings_notes
from benchlab._views.names import Places
from benchlab._wording import joined

from . import blas, collectives, links, rankings, rooflines, sustained
from .charts import templates
from .devices import RANKED, setups
from .findings import logs_without_results, rule_findings
from .fleet import history, spread
from .library import library
from .marks import Marks
from .material import Material
from .section import Chart, Section, as_json
from .table import searchable
from .verdicts import events, fleet_verdicts

# An event's cause may be in `context`.
NEEDS = Needs(
    (*CHECK_NEEDS.extra, *METHOD_COLUMNS, "context", "samples"), sampled=SUSTAINED_METRICS
)

_SECTIONS = (
    rankings.rankings,
    rankings.widths,
    blas.blas_rates,
    collectives.bus_bandwidths,
    rankings.other_tests,
    links.cards,
    links.pairs,
    sustained.loads,
    rooflines.rooflines,
    spread,
    history,
)


class DrawnSection(NamedTuple):
    """A section with those of its charts that fit in the page."""

    section: Section
    charts: list[Chart]
    is_whole: bool


def page(fleet: Fleet, why_no_rows: Mapping[str, Diagnostic], title: str) -> str:
    changes = events(fleet)  # first, since it needs the most memory
    material = _material(fleet)
    verdicts = fleet_verdicts(material.findings, material.place)
    drawn = list(_drawn_sections(section(material) for section in _SECTIONS))
    rules = list(rule_findings(material))
    columns, lacking = searchable(
        material,
        cited=[
            *(figure for rule in rules for figure in rule.figures),
            *(figure for each in drawn for chart in each.charts for figure in chart.cited),
        ],
    )
    sections = list(map(_section_data, drawn))
    axes = templates(dict.fromkeys(chart["kind"] for own in sections for chart in own["charts"]))
    return _template().render(
        title=title,
        version=VERSION,
        summary=_summary(material),
        verdicts=verdicts,
        events=changes,
        sections=drawn,
        rules=rules,
        notes=list(findings_notes(material.findings)),
        empty_logs=logs_without_results(material, why_no_rows),
        lacking=lacking,
        data=as_json({"sections": sections, "templates": axes, "columns": columns}),
        library=library() if axes else "",
    )


def _material(fleet: Fleet) -> Material:
    """The rows are those that --latest keeps, and a run's `label` is its model if it has one."""
    found, runs = findings(fleet), fleet.rows.runs
    labels = runs["model"].astype(object).fillna(runs["label"].astype(object))
    rows = fleet.rows._replace(runs=runs.assign(label=labels.astype("category")))
    if fleet.latest:
        is_kept = by_run(rows.figures, fleet.runs["is_listed"]) & ~rows.figures["is_renewed"]
        rows = rows if is_kept.all() else rows._replace(figures=rows.figures[is_kept])
    place = Places.of(rows, *(log.source for log in rows.empty_logs))
    best = overview(rows)
    peaks = rows.figures.loc[best.is_best_peak, list(RANKED)]
    return Material(rows, best, peaks, setups(rows.runs), found, Marks(found, place), place)


def _template() -> jinja2.Template:
    """Every value is escaped, unless the template marks it `safe`."""
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(_asset),
        autoescape=True,
        finalize=_printable_value,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"anchor": _anchor, "kind": lambda block: type(block).__name__}
    environment.tests["unbroken"] = re.compile(r"\S{16}").search
    environment.globals["asset"] = _asset
    return environment.get_template("page.html")


def _printable_value(value: object) -> object:
    """Spell out control characters in text. What is marked `safe` keeps its line breaks."""
    return printable(value) if type(value) is str else value


def _asset(name: str) -> str:
    return (files(__package__) / "assets" / name).read_text(encoding="utf-8")


def _anchor(title: str) -> str:
    return title.lower().replace(" ", "-")


def _drawn_sections(sections: Iterable[Section]) -> Iterator[DrawnSection]:
    for section in sections:
        charts, is_whole = section.within_budget()
        if charts:
            yield DrawnSection(section, charts, is_whole)


def _section_data(drawn: DrawnSection) -> dict[str, Any]:
    """What sections.js needs to draw a section."""
    section = drawn.section
    charts = (chart._replace(kind=chart.kind or section.kind, cited=()) for chart in drawn.charts)
    return {
        "id": _anchor(section.title),
        "shown": section.shown,
        "charts": [chart._asdict() for chart in charts],
    }


def _summary(material: Material) -> dict[str, Any]:
    """The heading's counts, and the first and last day of measuring if every run has a time."""
    figures = material.rows.figures
    runs = material.rows.runs.loc[
        figures["run"].unique(), ["model", "system", "source", "measured_at"]
    ]
    times = runs["measured_at"]
    serious = (len(found) for rule, found in material.findings.by_rule() if not rule.harmless)
    return {
        "devices": runs["model"].nunique(),
        "systems": runs["system"].nunique(),
        "runs": len(runs),
        "files": runs["source"].nunique(),
        "valid": int(figures["ok"].sum()),
        "serious": sum(serious),
        "days": times.notna().all()
        and joined(f"{times.min():%Y-%m-%d}", f"{times.max():%Y-%m-%d}", by=" to "),
    }
