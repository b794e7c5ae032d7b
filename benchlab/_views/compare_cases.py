"""How one compared case reads: as a row's note, a line of the view and a JUnit test case."""

import json
import math
from collections.abc import Iterator
from typing import Any

import pandas as pd

from benchlab._analysis.comparison import Comparison, first_that_holds
from benchlab._analysis.idioms import records
from benchlab._wording import joined

from .blocks import Line, quantity
from .junit import JUnitCase
from .names import SHIFTED, Places, card_name, is_swept, sized_title

NO_RESULTS = "the newest log gave no results"

_LEAST_P = 0.0001
_MODES = ("transa", "transb", "side", "uplo", "diag", "batch_count")

Case = dict[str, Any]


def with_reasons(cases: pd.DataFrame) -> pd.DataFrame:
    """Add the `note`: what explains a surprising verdict, and what may weaken it."""
    has_failed = {side: cases[f"{side}_status"] == "failed" for side in ("base", "new")}
    overlaps = cases["p_value"] > cases["least_p"] * (1 + 1e-9)
    reasons = {
        "failed in some runs of new": has_failed["new"] & cases["new"].notna(),
        "failed on both sides": has_failed["base"] & has_failed["new"] & ~cases["newly_fails"],
        "failed in new": has_failed["new"],
        "failed in base": has_failed["base"],
        "invalid in new": cases["is_void"],
        "within the noise": cases["is_noise"],
        "changed, but the source does not say which way is better": cases["verdict"].isna(),
        "far outside the spread of base": cases["is_far"] & overlaps & (cases["verdict"] != "same"),
        **{
            f"{status} in {side}": cases[f"{side}_status"] == status
            for status in ("unsupported", "skipped")
            for side in ("base", "new")
        },
    }
    noise = {
        "noisy on both sides": cases["base_is_noisy"] & cases["new_is_noisy"],
        "noisy in base": cases["base_is_noisy"],
        "noisy in new": cases["new_is_noisy"],
    }
    kinds = (reasons, noise, {SHIFTED: cases["may_be_shifted"]})
    parts = [first_that_holds(kind).to_numpy(object, na_value="") for kind in kinds]
    base, new = (cases[f"{side}_solution"].astype("string") for side in ("base", "new"))
    changes = ("solution " + base + " became " + new).where(base != new)
    parts.append(changes.to_numpy(object, na_value=""))
    notes = [joined(*each, by="; ") or None for each in zip(*parts, strict=True)]
    return cases.assign(note=pd.Series(notes, cases.index, "string"))


def factor(slowdown: float | None) -> str:
    """Such as `1.30x faster`."""
    if not slowdown or not math.isfinite(slowdown):
        return ""
    times = f"{max(slowdown, 1 / slowdown):,.2f}x"
    return "as fast" if times == "1.00x" else f"{times} {'slower' if slowdown > 1 else 'faster'}"


class CaseWording:
    """Words the cases of one comparison, each a record of `with_reasons`."""

    def __init__(self, comparison: Comparison) -> None:
        sides = comparison.sides
        empty = (log.source for log in sides.silent["new"])
        self.place = Places.of(sides.rows, *empty)
        self.names_devices = comparison.cases["kind"].nunique() > 1

    def card(self, case: Case) -> str:
        return card_name(case | {"source": case["new_source"] or case["base_source"]}, self.place)

    def test(self, case: Case) -> str:
        return joined(case["test"] or "Unnamed test", self._devices(case), by=" on ")

    def line(self, case: Case, style: str) -> Line:
        title = case["metric"] if case["by_metric"] else sized_title(case)
        if is_swept(case) and not case["params"]:
            title = joined(case["test"], case["variant"], by=": ")
        detail = joined(
            self._devices(case),
            is_swept(case) and _modes(case["params"]),
            case["note"],
            case["p_value"] is not None and _p_value(case["p_value"]),
            self._place(case),
        )
        cells = [title, *_figures(case), _change(case), factor(case["slowdown"])]
        return Line(cells, detail, style)

    def message(self, case: Case) -> str:
        verdict = (case["verdict"] or "no verdict").replace("_", " in ")
        figures = f"{verdict}: {' to '.join(_figures(case))}"
        return joined(figures, _change(case), case["note"], self._place(case))

    def _devices(self, case: Case) -> str:
        return (
            joined(case["base_device"], case["new_device"], by=" to ") if self.names_devices else ""
        )

    def _place(self, case: Case) -> str:
        side = "new" if case["new_source"] else "base"
        return self.place(case[f"{side}_source"], case[f"{side}_line"])


def junit_cases(comparison: Comparison, allow_missing: bool) -> Iterator[JUnitCase]:
    """A case fails if it fails the gate, and is skipped if it passes without being judged."""
    words = CaseWording(comparison)
    for log in comparison.sides.silent["new"]:
        source = words.place(log.source)
        yield JUnitCase(log.system or source, "results", f"{NO_RESULTS}: {source}")
    cases = with_reasons(comparison.cases).assign(fails=comparison.is_failing(allow_missing))
    for case in records(cases):
        classname = words.test(case)
        if comparison.sides.by_card:
            # A CI server follows a test by its name, so that has no file or address in it.
            card = case["card"] and f"card {case['card']}"
            classname = joined(case["system"], card, by=" ") or classname
        if case["fails"]:
            yield JUnitCase(classname, case["case_key"], failure=words.message(case))
        elif case["verdict"] in ("same", "faster"):
            yield JUnitCase(classname, case["case_key"])
        else:
            yield JUnitCase(classname, case["case_key"], skipped=words.message(case))


def _modes(params: str | None) -> str:
    """The arguments that most often tell apart two BLAS cases of one size."""
    arguments = json.loads(params or "{}").items()
    return " ".join(f"{name}={value}" for name, value in arguments if name.lower() in _MODES)


def _figures(case: Case) -> list[str]:
    return [
        "-" if case[side] is None else quantity(float(f"{case[side]:.7g}"), case["unit"])
        for side in ("base", "new")
    ]


def _p_value(p: float) -> str:
    return f"p = {p:.2g}" if p >= _LEAST_P else f"p < {_LEAST_P}"


def _change(case: Case) -> str:
    return "" if case["change"] is None else f"{case['change']:+,.1%}"
