"""`failed_test` for what left no row: a run that is killed or hangs prints no error."""

from collections.abc import Iterator

import pandas as pd

from benchlab._normalize.metrics import PAIRWISE_METRICS
from benchlab._normalize.tools import tool_named

from ..cards import LIKE_CARDS
from ..idioms import by_run, group_numbers, grouped, in_parts, matches, records
from .evidence import AbsentCases, AbsentMetrics, Finding
from .fleet import Fleet
from .rules import FAILED_TEST

_SAME_WORK = ("tool", "tool_version", "workload", "data_type", "scale", *LIKE_CARDS)


def absences(fleet: Fleet) -> Iterator[Finding]:
    """Cards that lack a test of half of their system's like cards, or of most in the fleet."""
    runs, figures = fleet.runs, fleet.rows.figures
    # An older run that is still current fills in what the newest one did not measure.
    newest = runs.groupby("series")["round"].transform("max")
    runs = runs.assign(round=runs["round"].mask(runs["is_current"], newest))
    runs = runs.assign(
        owner=group_numbers(runs, "round", *LIKE_CARDS, "card"),
        twins=group_numbers(runs, "round", *LIKE_CARDS),
        # Logs that name no system may be anyone's, who each chose their own tests.
        fleet=group_numbers(runs, "night", *_SAME_WORK).where(runs["system"].notna()),
    )

    def owners_with(*wanted: str) -> "pd.Series[bool]":
        return _of_owner(fleet.rows.has_any(figures["status"].isin(wanted)), runs)

    # A failure is a finding already, and may be why later tests were not run.
    has_failed = owners_with("failed")
    stops = runs["is_workload"] | matches(runs["tool"], lambda name: tool_named(name).fails_as_one)
    runs = runs[owners_with("ok", "invalid") & runs["device"].notna() & ~(has_failed & stops)]
    yield from _absent_metrics(fleet, runs)
    yield from _absent_cases(figures, runs[runs["is_workload"]])


def _of_owner(is_marked: "pd.Series[bool]", runs: pd.DataFrame) -> "pd.Series[bool]":
    """Marks the runs whose owner has a marked run."""
    return is_marked.groupby(runs["owner"]).transform("any")


def _absent_metrics(fleet: Fleet, runs: pd.DataFrame) -> Iterator[Finding]:
    rows, figures = fleet.rows, fleet.rows.figures
    is_link = figures["metric"].isin(PAIRWISE_METRICS)
    # An unsupported link counts as present here: `failures.py` judges it pair by pair.
    is_there = figures["is_peak"] & (figures["status"].isin(["ok", "invalid", "failed"]) | is_link)
    has = pd.DataFrame(
        {
            metric: rows.has_any(is_there & (figures["metric"] == metric))
            for metric in figures["metric"].cat.categories
        },
        rows.runs.index,
    )
    cards = runs[["owner", "twins", "fleet"]].drop_duplicates("owner")
    has = has.loc[runs.index].groupby(runs["owner"], sort=False).any().set_axis(cards.index)
    links = has.columns.intersection(list(PAIRWISE_METRICS))
    of_twins = _lacking(has.drop(columns=links), cards["twins"])
    of_fleet = _lacking(has, cards["fleet"])
    # A card that is alone in its system cannot have peer figures.
    is_alone = ~cards["twins"].duplicated(keep=False)
    is_excused = of_fleet["metric"].isin(links) & of_fleet["run"].map(is_alone).astype(bool)
    lacking = pd.concat([of_twins, of_fleet[(of_fleet["share"] > 0.5) & ~is_excused]])
    metrics: dict[int, list[str]] = {}
    for each in records(lacking.drop_duplicates(["run", "metric"])):
        metrics.setdefault(each["run"], []).append(each["metric"])
    for run, own in metrics.items():
        yield Finding(FAILED_TEST.name, AbsentMetrics(own), run)


def _lacking(has: pd.DataFrame, circles: "pd.Series[int]") -> pd.DataFrame:
    """Each `run` and `metric` that a card lacks, though a `share` of half or more of the cards in
    its circle have it. `has` has a row for each card, and a column for each metric.
    """
    shares = has.groupby(circles).mean()
    shares = shares[(shares >= 0.5) & (shares < 1)].dropna(how="all").rename_axis("circle")
    usual = shares.reset_index().melt("circle", var_name="metric", value_name="share").dropna()
    usual = usual.sort_values("circle", kind="stable")
    wanted = usual.merge(circles.rename("circle").dropna().rename_axis("run").reset_index())
    rows, columns = pd.Index(wanted["run"]), pd.Index(wanted["metric"])
    is_there = has.to_numpy(bool)[has.index.get_indexer(rows), has.columns.get_indexer(columns)]
    lacking: pd.DataFrame = wanted[~is_there]
    return lacking


def _absent_cases(figures: pd.DataFrame, runs: pd.DataFrame) -> Iterator[Finding]:
    """Sweeps that have fewer cases than most of the fleet's: they were cut short."""
    runs = runs.dropna(subset="fleet")
    if runs.empty:
        return
    owners = runs["owner"].reindex(range(figures["run"].max() + 1), fill_value=-1)
    own = pd.DataFrame({"owner": by_run(figures, owners), "case": figures["case"].cat.codes})
    own = own[own["owner"] >= 0]
    parts = in_parts(own, own["owner"])
    cases = pd.concat(part.groupby("owner")["case"].nunique() for part in parts)
    sweeps = runs[["owner", "fleet"]].drop_duplicates("owner").reset_index(names="run")
    sweeps["cases"] = sweeps["owner"].map(cases)
    alike = grouped(sweeps, "fleet", "cases")["run"].transform("size")
    is_usual = 2 * alike > sweeps.groupby("fleet")["run"].transform("size")
    sweeps["usual"] = sweeps["cases"].where(is_usual).groupby(sweeps["fleet"]).transform("first")
    for sweep in records(sweeps[sweeps["cases"] < sweeps["usual"]]):
        evidence = AbsentCases(sweep["cases"], int(sweep["usual"]))
        yield Finding(FAILED_TEST.name, evidence, sweep["run"])
