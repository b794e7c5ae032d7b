"""The page: one HTML file that holds its styles, its scripts and its data."""

import re
from collections.abc import Iterator
from html import escape
from importlib.resources import files
from string import Template
from typing import Any

import altair as alt
import vl_convert

from benchlab._analysis.findings import Findings, findings
from benchlab._analysis.overview import overview
from benchlab._analysis.rows import Rows, records
from benchlab._analysis.wording import Places, case_title, joined
from benchlab._tables.escape import printable
from benchlab._version import VERSION

from . import devices, fleet, workloads
from .charts import template
from .section import Section, as_json, within_budget
from .table import searchable

_MOST_FINDINGS = 100  # of a rule


def page(rows: Rows, title: str) -> str:
    place, best, found = Places(rows.runs["source"].unique()), overview(rows), findings(rows)
    sections = [
        devices.rankings(best, place),
        devices.widths(best, place),
        workloads.blas_rates(rows, place),
        workloads.other_tests(best, place),
        devices.rooflines(best),
        fleet.spread(best, found, place),
        fleet.history(best),
    ]
    parts: dict[str, str] = {}
    drawn: list[dict[str, Any]] = []
    for section in sections:
        charts, is_whole = within_budget(section.charts)
        if charts:
            parts[section.title] = _introduction(section, is_whole)
            drawn.append(
                {
                    "id": _anchor(section.title),
                    "template": template(section.kind),
                    "kind": section.kind,
                    "shown": section.shown,
                    "charts": [chart._asdict() for chart in charts],
                }
            )
    if len(found.figures) or found.notes:
        parts["Findings"] = "".join(_findings(found, place))
    columns, which = searchable(best, place)
    parts["Results"] = _tag("p", which) + _asset("table.html")
    return Template(_asset("page.html")).substitute(
        title=_text(title),
        version=VERSION,
        tiles="".join(_tiles(rows, found)),
        links="".join(f'<a href="#{_anchor(name)}">{name}</a>' for name in parts),
        sections="\n".join(
            f'<section id="{_anchor(name)}"><h2>{name}</h2>{body}</section>'
            for name, body in parts.items()
        ),
        data=as_json({"sections": drawn, "columns": columns}),
        style=_asset("page.css"),
        library=_library() if drawn else "",
        script=_asset("charts.js") + _asset("table.js"),
    )


def _asset(name: str) -> str:
    return (files(__package__) / "assets" / name).read_text(encoding="utf-8")


def _library() -> str:
    """Vega, Vega-Lite and Vega-Embed, in the version that this Altair writes for."""
    version = ".".join(alt.VEGALITE_VERSION.split(".")[:2])
    bundle = vl_convert.javascript_bundle(vl_version=version)  # type: ignore[call-arg]
    return re.sub(r"</(script)", r"<\\/\1", bundle, flags=re.IGNORECASE)


def _anchor(title: str) -> str:
    return title.lower().replace(" ", "-")


def _text(text: object) -> str:
    return escape(printable(str(text)))


def _tag(name: str, text: object, style: str = "") -> str:
    return f"<{name}{f' class={style}' if style else ''}>{_text(text)}</{name}>"


def _introduction(section: Section, is_whole: bool) -> str:
    cut = "" if is_whole else " There are more charts than fit in a page: --where chooses."
    keys = (
        f'<li><i style="background:{colour}"></i>{_text(name)}</li>'
        for name, colour in (section.legend or {}).items()
    )
    return _tag("p", section.introduction + cut) + f'<ul class="legend">{"".join(keys)}</ul>'


def _tiles(rows: Rows, found: Findings) -> Iterator[str]:
    runs = rows.runs
    serious = sum(len(figures) for rule, figures in found.by_rule() if not rule.harmless)
    counts = {
        "named device": runs["device"].nunique(),
        "run": len(runs),
        "file": runs["source"].nunique(),
        "valid figure": int(rows.figures["ok"].sum()),
        "serious finding": serious,
    }
    for noun, count in counts.items():
        if noun == "named device" and not count:
            continue
        alarm = "alarm" if noun == "serious finding" and count else ""
        yield f"<li>{_tag('b', f'{count:,}', alarm)}{noun}{'s' * (count != 1)}</li>"
    if (times := runs["measured_at"]).notna().all():
        days = joined(f"{times.min():%Y-%m-%d}", f"{times.max():%Y-%m-%d}", by=" to ")
        yield f"<li>{_tag('b', days)}measured</li>"


def _findings(found: Findings, place: Places) -> Iterator[str]:
    yield _tag("p", "What benchlab check distrusts. Impossible figures are in no chart.")
    for rule, figures in found.by_rule():
        level = "harmless" if rule.harmless else rule.level
        yield f"<details{' open' * (not rule.harmless and len(figures) <= 12)}><summary>"
        yield _tag("span", level, level) + _tag("b", f"{rule.name} × {len(figures):,}")
        yield f'{_text(rule.description)}</summary><div class="scroll"><table><tr>'
        yield from (
            _tag("th", name) for name in ("Device", "Test", "As printed", "Evidence", "Source")
        )
        for figure in records(found.frame(figures.iloc[:_MOST_FINDINGS])):
            cells = (
                joined(figure["device"], figure["system"], by=" on "),
                case_title(figure),
                joined(figure["reported_value"], figure["reported_unit"], by="\N{NO-BREAK SPACE}"),
                figure["evidence"] or "",
                place(figure["source"], figure["line"]),
            )
            yield "</tr><tr>" + "".join(_tag("td", cell) for cell in cells)
        yield "</tr></table></div>"
        if (hidden := len(figures) - _MOST_FINDINGS) > 0:
            yield _tag("p", f"And {hidden:,} more: benchlab check --to csv has all.")
        yield "</details>"
    yield from (_tag("p", note) for note in found.notes)
