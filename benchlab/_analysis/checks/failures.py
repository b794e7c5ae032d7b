"""`failed_test`: tests that failed or gave nothing, where like cards have a figure."""

from collections.abc import Iterator

import pandas as pd

from benchlab._normalize.metrics import PAIRWISE_METRICS
from benchlab._normalize.tools import tool_named

from ..idioms import by_run, distinct, group_numbers, grouped, matches
from .evidence import Failure, Finding
from .fleet import Fleet
from .rules import FAILED_TEST


def failed_tests(fleet: Fleet) -> Iterator[Finding]:
    runs, figures = fleet.runs, fleet.rows.figures
    models = group_numbers(runs, "tool", "device", "backend", "compute_units", "clock_mhz")
    # A sweep starts its tool anew for each case, so one log's runs on a card count as one.
    visits = group_numbers(runs, "round", "log", "backend", "platform", "card")
    has_figure = figures["status"].isin(["ok", "invalid"])
    is_blank = ~visits.isin(visits[fleet.rows.has_any(has_figure)])
    failed = figures[figures["status"] == "failed"]
    failed = failed[_has_peer_figure(figures, models, failed) | by_run(failed, is_blank)]
    fails_as_one = matches(runs["tool"], lambda name: tool_named(name).fails_as_one)
    for finding in _on_figures(failed, Failure("failed")):
        yield finding._replace(is_of_card=not fails_as_one[finding.run])
    blank = figures[by_run(figures, is_blank & ~visits.isin(visits[failed["run"]]))]
    yield from _on_figures(blank[~by_run(blank, visits).duplicated()], Failure("no_figure"))
    yield from _on_figures(_lost_links(figures, models), Failure("no_link"))


def _on_figures(figures: pd.DataFrame, evidence: Failure) -> Iterator[Finding]:
    """A finding for each test of each run."""
    runs = figures.drop_duplicates(["run", "metric", "test"])["run"]
    for figure, run in zip(runs.index, runs, strict=True):
        yield Finding(FAILED_TEST.name, evidence, run, figure)


def _has_peer_figure(
    figures: pd.DataFrame, models: "pd.Series[int]", failed: pd.DataFrame
) -> "pd.Series[bool]":
    """Whether a card of the same model, at any time, has a figure where these rows have none.

    A row stands for its case, or without a variant for its whole test, or without a test for its
    run.
    """
    peers = figures[["case", "metric", "test", "ok"]].assign(model=by_run(figures, models))
    peers = distinct(peers, "model", "case", "ok").query("ok")
    own = failed.assign(model=by_run(failed, models))

    def has_peer(*columns: str) -> "pd.Series[bool]":
        both = pd.concat([peers[["model", *columns]], own[["model", *columns]]], ignore_index=True)
        numbers = group_numbers(both, "model", *columns)
        return numbers.iloc[len(peers) :].isin(numbers.iloc[: len(peers)]).set_axis(own.index)

    of_test = has_peer("metric").where(own["is_peak"], has_peer("test"))
    of_whole = has_peer().where(own["test"].isna(), of_test)
    return has_peer("case") | (own["variant"].isna() & of_whole)


def _lost_links(figures: pd.DataFrame, models: "pd.Series[int]") -> pd.DataFrame:
    """Pairs of cards without peer access, where that pair has it on most like systems."""
    links = figures[figures["metric"].isin(PAIRWISE_METRICS)]
    links = links.assign(model=by_run(links, models))
    is_usual = grouped(links, "model", "case")["ok"].transform("mean") > 0.5
    lost: pd.DataFrame = links[is_usual & (links["status"] == "unsupported")]
    return lost
