"""What got slower or faster: one verdict for each case."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from benchlab._errors import BenchlabError

from .caveats import caveats
from .grouping import Flags, Integers, firsts, group_ids, ids_by
from .pairing import paired
from .repeats import measure
from .rows import Rows
from .sides import Sides

THRESHOLD = 5.0  # percent
NOISE = "within the noise"
LOSSES = ("slower", "failed", "only_base")
VERDICTS = (*LOSSES, "faster", "same", "only_new")  # worst first
COLUMNS = [
    *("verdict", "test", "case_key", "metric", "base", "new", "unit", "change", "slowdown"),
    *("method", "p_value", "base_count", "new_count", "note", "base_device", "new_device"),
    *("base_source", "base_line", "new_source", "new_line"),
]


class Comparison(NamedTuple):
    """`cases` are worst first, and indexed by a row of `rows.table` that describes each."""

    rows: Rows
    cases: pd.DataFrame
    notes: list[str]

    def frame(self) -> pd.DataFrame:
        return self.named(self.cases)[COLUMNS]

    def named(self, cases: pd.DataFrame) -> pd.DataFrame:
        """With a `case_key`, which is the metric's name for a case that spans two tools."""
        keys = np.where(cases["by_metric"], cases["metric"], self.rows.keys_of(cases))
        return cases.assign(case_key=keys)

    def failing(self, allow_missing: bool) -> dict[str, int]:
        """The cases that fail the gate, by verdict. A test that failed before is no news."""
        counts = self.cases.loc[self.cases["base"].notna(), "verdict"].value_counts()
        gated = [name for name in LOSSES if not (allow_missing and name == "only_base")]
        return {name: int(counts[name]) for name in gated if counts[name]}

    def summary(self) -> pd.DataFrame:
        """For each test of each pair of cards: its verdicts, and the geometric mean `slowdown`."""
        ids = ids_by(self.cases, "pair", "test")
        tests = self.cases[["pair", "test", "base_device", "new_device"]].take(firsts(ids))
        for verdict in VERDICTS:
            tests[verdict] = np.bincount(ids, self.cases["verdict"] == verdict).astype(int)
        with np.errstate(divide="ignore", invalid="ignore"):
            logs = np.log(self.cases["slowdown"].to_numpy())
            has_log = np.isfinite(logs)
            sums = np.bincount(ids, np.where(has_log, logs, 0))
            tests["slowdown"] = np.exp(sums / np.bincount(ids, has_log))
        # A test that fell to zero or failed throughout has no mean, and is the worst of all.
        is_broken = tests["slowdown"].isna() & (tests["slower"] + tests["failed"] > 0)
        worst_first = -np.where(is_broken, np.inf, tests["slowdown"])
        return tests.take(worst_first.argsort(kind="stable"))


def comparison(sides: Sides, threshold: float = THRESHOLD) -> Comparison:
    if not (math.isfinite(threshold) and threshold >= 0):
        raise BenchlabError(f"the threshold is a percentage of 0 or more, not {threshold}")
    figures = paired(sides.rows, sides.base, sides.new)
    cases = _cases(sides.rows, figures)
    _judge(cases, threshold / 100)
    judged = cases[~cases["is_left_out"]]
    verdicts = judged.loc[judged["base"].notna(), "verdict"]
    if not verdicts.isin(["slower", "faster", "same", "failed"]).any():
        raise BenchlabError(f"nothing to compare: {_why_not(cases)}")
    order = judged["verdict"].cat.codes.to_numpy() % (len(VERDICTS) + 1)
    slowdown = judged["slowdown"].to_numpy()
    size = np.where(judged["verdict"] == "faster", slowdown, -slowdown)
    worst_first = judged.take(np.lexsort((size, order)))
    return Comparison(sides.rows, worst_first, caveats(sides, figures, cases, threshold))


def _cases(rows: Rows, figures: pd.DataFrame) -> pd.DataFrame:
    """Each case's names and medians, and each side's status, device and place."""
    ids, is_new, is_ok = (figures[name].to_numpy() for name in ("case", "is_new", "ok"))
    count = int(ids.max(initial=-1)) + 1

    def first_of(choices: Iterable[Flags]) -> Integers:
        found = np.full(count, -1)
        for among in choices:
            found = np.where(found < 0, firsts(ids, among, count), found)
        return found

    named_by = figures.take(first_of([is_ok & is_new, is_ok, np.ones(len(ids), bool)]))
    cases = named_by[["pair", "test", "key", "metric", "unit", "by_metric"]].copy()
    if cases["by_metric"].any():
        cases["test"] = np.where(cases["by_metric"], cases["metric"], cases["test"])
    cases["sign"] = figures["sign"].groupby(ids).first().to_numpy()
    for key, column in measure(rows.table, figures[is_ok], count).items():
        cases[str(key)] = column.to_numpy()
    figures = _failing_wrong_results(rows, figures)
    has_failed, is_invalid = (figures["status"].eq(s).to_numpy() for s in ("failed", "invalid"))
    for side, on_side in (("base", ~is_new), ("new", is_new)):
        found = first_of(on_side & kind for kind in (is_ok, has_failed, is_invalid, on_side))
        chosen = figures.take(found)
        facts = pd.concat(
            [rows.facts(chosen, "label", "source"), rows.cells(chosen, "line")], axis=1
        )
        facts = facts.rename(columns={"label": "device"}).assign(status=chosen["status"].array)
        for key, column in facts.reset_index(drop=True).items():
            cases[f"{side}_{key}"] = column.where(found >= 0).array
    return _with_whole_tests(rows, cases)


def _failing_wrong_results(rows: Rows, figures: pd.DataFrame) -> pd.DataFrame:
    """A wrong result is no mere bad figure: a gate must not pass the build that computed it."""
    is_wrong = figures["status"].eq("invalid").to_numpy().copy()
    findings = rows.table["findings"].take(figures.index[is_wrong].to_numpy()).to_pylist()
    is_wrong[is_wrong] = ["failed_verification" in names for names in findings]
    if not is_wrong.any():
        return figures
    return figures.assign(status=figures["status"].astype(object).mask(is_wrong, "failed"))


def _with_whole_tests(rows: Rows, cases: pd.DataFrame) -> pd.DataFrame:
    """A test that failed or is unsupported as a whole has one row, which speaks for its cases."""
    metrics = group_ids(cases["pair"], cases["metric"])
    is_blank = (cases["base"].isna() & cases["new"].isna() & cases["metric"].notna()).to_numpy()
    is_whole = is_blank.copy()
    blanks = cases[is_blank]
    is_whole[is_blank] = rows.keys_of(blanks).to_numpy(object) == blanks["metric"].to_numpy(object)
    whole = firsts(metrics, is_whole)[metrics]
    has_spoken = np.zeros(len(cases), bool)
    for side in ("base", "new"):
        takes = (whole >= 0) & cases[f"{side}_status"].isna().to_numpy() & ~is_whole
        takes &= cases[f"{side}_status"].notna().to_numpy()[whole]
        has_spoken[whole[takes]] = True
        origin = np.where(takes, whole, np.arange(len(cases)))
        for name in ("status", "device", "source", "line"):
            cases[f"{side}_{name}"] = cases[f"{side}_{name}"].take(origin).array
    return cases[~has_spoken].copy()


def _judge(cases: pd.DataFrame, threshold: float) -> None:
    base, new, sign = (cases[name].to_numpy() for name in ("base", "new", "sign"))
    with np.errstate(divide="ignore", invalid="ignore"):
        change = np.where(new == base, 0, (new - base) / abs(base))
        slowdown = np.where(new == base, 1, np.where(base * new < 0, np.nan, base / new) ** sign)
    has_base, has_new = ~np.isnan(base), ~np.isnan(new)
    # Rounded, so that 100 against 105 µs is not over 5% by a float's last bit.
    is_large = abs(change.round(12)) > threshold
    is_real = is_large & ~cases["is_noise"].to_numpy()
    has_failed = (cases["new_status"] == "failed").to_numpy()
    conditions = {
        "slower": is_real & (change * sign < 0),
        "failed": has_failed,
        "only_base": has_base & ~has_new,
        "faster": is_real & (change * sign > 0),
        "same": has_base & has_new & ~is_real,
        "only_new": has_new & ~has_base,
    }
    cases["verdict"] = _first_that_holds({name: conditions[name] for name in VERDICTS})
    cases["change"], cases["slowdown"] = change, slowdown
    cases["method"] = _first_that_holds(
        {"rank_test": cases["p_value"].notna().to_numpy(), "threshold": has_base & has_new}
    )
    reasons = {
        f"{status} in {side}": (cases[f"{side}_status"] == status).to_numpy()
        for status in ("failed", "unsupported", "skipped")
        for side in ("base", "new")
    }
    cases["note"] = _first_that_holds(
        {
            NOISE: is_large & ~is_real,
            "changed, but the source does not say which way is better": is_real & np.isnan(sign),
            "failed on both sides": has_failed & reasons["failed in base"],
            **reasons,
        }
    )
    cases["is_invalid"] = (cases["base_status"] == "invalid") | (cases["new_status"] == "invalid")
    cases["is_left_out"] = (cases["is_invalid"] | ~(has_base | has_new)) & ~has_failed


def _first_that_holds(conditions: dict[str, Flags]) -> "pd.Categorical[str]":
    codes = np.select(list(conditions.values()), list(range(len(conditions))), -1)
    return pd.Categorical.from_codes(codes, pd.Index(list(conditions)))


def _why_not(cases: pd.DataFrame) -> str:
    counts = {side: int(cases[side].notna().sum()) for side in ("base", "new")}
    if empty := [side for side, count in counts.items() if not count]:
        return f"there is no valid figure in {' or '.join(empty)}"
    if (cases["base"].notna() & cases["new"].notna()).any():
        return "the figures changed, but the sources do not say which way is better"
    return "no case has a figure on both sides ({base:,} in base, {new:,} in new)".format(**counts)
