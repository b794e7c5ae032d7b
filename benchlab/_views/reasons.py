"""Why a rule fired, in words that can go into a ticket."""

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

from benchlab._analysis.checks.evidence import (
    AbsentCases,
    AbsentMetrics,
    Age,
    CardCount,
    DriverShortfall,
    Evidence,
    Failure,
    SharedNode,
    Shortfall,
    Unlike,
    Unmet,
)
from benchlab._analysis.checks.rules import NO_RESULTS
from benchlab._analysis.published import Gap
from benchlab._wording import counted, joined, listed

from .blocks import quantity
from .names import SHIFTED, metric_title, moment, sized_title
from .published import gap_words

Described = Mapping[str, Any]  # a row of `findings_table`


def evidence_text(finding: Described) -> str:
    """What is wrong, to stand beside the figure."""
    is_shifted = finding["card"] is not None and finding["may_be_shifted"]
    return joined(_words(finding["facts"], finding), when(finding), is_shifted and SHIFTED, by="; ")


def reason(finding: Described) -> str:
    """What is wrong, with the test and the figure where there is one."""
    figure = joined(_subject(finding), printed(finding), by=" at ")
    return joined(figure, _words(finding["facts"], finding), by=": ")


def _subject(finding: Described) -> str:
    if finding["test"] is None and finding["metric"] is None:
        return ""
    return metric_title(finding["metric"]) if finding["is_peak"] else sized_title(finding)


def printed(finding: Described) -> str:
    value = finding["value"]
    return finding["reported_value"] or "" if value is None else quantity(value, finding["unit"])


def _words(evidence: Evidence, finding: Described) -> str:
    match evidence:
        case Shortfall():
            return _shortfall(evidence, finding)
        case DriverShortfall(shares, cards, better_driver):
            losses = listed(
                f"{share:.1%} in {metric_title(test or 'BLAS')}" for test, share in shares.items()
            )
            return (
                f"the {counted(cards, 'card')} under driver {finding['driver']} all lose {losses} "
                f"against those under {better_driver}"
            )
        case Failure() | AbsentMetrics() | AbsentCases():
            return _failure(evidence, finding)
        case Unlike(column, stated, usual, peers):
            own, theirs = _fact(column, stated), _fact(column, usual)
            return f"it states {own}, where {peers:,} like cards state {theirs}"
        case CardCount():
            return _card_count(evidence)
        case Age():
            return _age(evidence)
        case Gap():
            return gap_words(evidence)
        case Unmet():
            return _unmet(evidence, finding)
        case SharedNode(partners, runs, worst):
            shared = f"{len(partners)} of its {runs} runs with others (with {listed(partners)})"
            return f"{_words(worst, finding)}; the node is named since {shared} went wrong"
    if finding["rule"] != NO_RESULTS.name:
        return str(finding["note"] or "")
    if finding["time"] is None:
        return "a log gave no results, and has no date to show that it is not the newest"
    return "its newest log gave no results"


def _shortfall(evidence: Shortfall, finding: Described) -> str:
    peers = f"of {evidence.peers:,} runs of this model"
    if evidence.of == "second best":
        peers = "card of its system" if finding["card"] else peers
    driver = evidence.odd_driver and finding["driver"]
    return joined(
        f"{evidence.share:.1%} worse than the {evidence.of} {peers}",
        quantity(float(f"{evidence.level:.6g}"), finding["unit"]),
        driver and f"and under another driver, {driver}",
    )


def _failure(evidence: Failure | AbsentMetrics | AbsentCases, finding: Described) -> str:
    if isinstance(evidence, AbsentMetrics):
        tests = listed(map(metric_title, evidence.metrics))
        return f"it has no figure of {tests}, which like cards have"
    if isinstance(evidence, AbsentCases):
        cases, usual = evidence
        return f"its run has only {cases:,} of the {usual:,} figures that most like runs have"
    if evidence.kind == "no_link":
        return "this pair has no peer access, which it has on most like systems"
    if evidence.kind == "no_figure":
        return joined(
            f"no test gave a figure, and this one is {finding['status']}", finding["note"]
        )
    return f"the test failed ({finding['note'] or 'no reason given'})"


def _age(evidence: Age) -> str:
    if not evidence.has_results:
        return "it is required, but has no results"
    if evidence.newest is None:
        return "its results have no date, so max_age is not met"
    when = "in the future" if evidence.newest > datetime.now(UTC) else "older than max_age"
    return f"its newest results are of {moment(evidence.newest)}, which is {when}"


def _fact(column: str, value: int) -> str:
    if column == "memory_bytes":
        return f"{value / 2**30:,.1f} GiB of memory"
    return f"{value:,} MHz" if column == "clock_mhz" else counted(value, "compute unit")


def _card_count(evidence: CardCount) -> str:
    references = {"had": "it had", "like": "like systems have", "required": "the requirement is"}
    has = f"it has {counted(evidence.cards, 'card')}"
    lost = evidence.lost and f"gone: {listed(evidence.lost, 8)}"
    return joined(f"{has}, and {references[evidence.reference]} {evidence.expected}", lost, by="; ")


def _unmet(evidence: Unmet, finding: Described) -> str:
    metric, where, least, most = evidence.requirement
    asked = joined(metric, where and f"where {' and '.join(where)}", by=" ")
    if evidence.kind == "no_card":
        return f"the requirement on {asked} chooses no card that has current results"
    if evidence.kind == "no_figure":
        return f"it has no current figure for the requirement on {asked}"
    if least and finding["value"] < least.value:
        return f"below the required {least.text}"
    return f"above the allowed {most and most.text}"


def when(finding: Described) -> str | None:
    last, since = moment(finding["time"]), moment(finding["since"])
    if finding["is_current"]:
        return since and f"since {since}"
    if since:
        return f"from {since} to {last}, and not now"
    return f"on {last}, and not now" if last else "not now"
