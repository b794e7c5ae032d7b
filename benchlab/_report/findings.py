"""The lists of what to distrust: findings by rule, and the logs that gave no results."""

import os
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import pandas as pd

from benchlab._analysis.idioms import records
from benchlab._errors import Diagnostic
from benchlab._normalize.rules import Rule
from benchlab._views.blocks import Line, Table
from benchlab._views.check import findings_table
from benchlab._views.names import Places, card_name, moment, sized_title
from benchlab._views.reasons import Described
from benchlab._wording import joined

from .material import Material

_MOST_FINDINGS, _MOST_HARMLESS = 100, 20  # of a rule


class RuleFindings(NamedTuple):
    """How often a rule fired, and a table of some of those findings, which are on `figures`."""

    rule: Rule
    total: int
    table: Table
    figures: list[int]


def rule_findings(material: Material) -> Iterator[RuleFindings]:
    for rule, found in material.findings.by_rule():
        shown = _of_most_owners(
            material, found, _MOST_HARMLESS if rule.harmless else _MOST_FINDINGS
        )
        models = material.rows.runs["model"].reindex(shown["run"]).set_axis(shown.index)
        described = findings_table(material.findings, shown).assign(model=models)
        lines = [_line(finding, material.place) for finding in records(described)]
        table = Table(
            ["Device", "Where", "Test", "As printed", "Evidence", "Source"], "<" * 6, lines
        )
        yield RuleFindings(rule, len(found), table, list(shown["figure"]))


def _line(finding: Described, place: Places) -> Line:
    printed = finding["reported_value"] and (finding["reported_value"], finding["reported_unit"])
    cells = (
        finding["model"],
        finding["system"] and card_name(finding, place),
        finding["case_key"] and sized_title(finding),
        joined(*printed or (), by=" "),
        finding["evidence"],
        place(finding["source"], finding["line"]),
    )
    return Line([cell or "" for cell in cells])


def _of_most_owners(material: Material, found: pd.DataFrame, most: int) -> pd.DataFrame:
    """Where not all fit, each machine's first finding comes before any machine's second."""
    machines = material.findings.fleet.runs["machine"].reindex(found["run"]).set_axis(found.index)
    turns = found.groupby([machines, found["system"]], dropna=False).cumcount()
    return found.loc[turns.sort_values(kind="stable").index[:most].sort_values()]


def logs_without_results(material: Material, why: Mapping[str, Diagnostic]) -> Table:
    """A system's newest come first. `why` has what was said as they were read.

    A file that no format knew counts if its name ends as a log's does.
    """
    place, logs = material.place, material.rows.empty_logs
    lines = []
    for log in sorted(logs, key=lambda log: -(log.time or 0) if log.system else 0):
        said = why.get(log.source) or Diagnostic("warning", "", None, "the log holds no results")
        time = pd.Timestamp(log.time, unit="us") if log.system and log.time else None
        cells = place(log.source, said.line), log.system or "", moment(time) or "", said.message
        lines.append(Line(cells))
    listed = {log.source for log in logs}
    unlisted = {path: said for path, said in why.items() if path not in listed}
    sources = material.rows.runs["source"].dropna().unique() if unlisted else ()
    endings = {os.path.splitext(source)[1] for source in sources}
    for path, said in unlisted.items():
        is_a_log = said.severity == "info" and os.path.splitext(path)[1] in endings
        if is_a_log or said.severity == "error":
            lines.append(Line((place(path, said.line), "", "", said.message)))
    return Table(["Log", "System", "Time", "Why"], "<<<<", lines)
