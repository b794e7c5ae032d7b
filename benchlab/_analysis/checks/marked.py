"""Which figures a finding of the fleet's rules speaks of."""

import pandas as pd

from .evidence import NONE
from .findings import Findings
from .rules import SLOW_DRIVER, STRAGGLER


def marked_figures(findings: Findings) -> pd.DataFrame:
    """Every night's findings, each under the index of every figure that it speaks of.

    A straggler is found on one figure of a peak, but the peak's other variants are as slow.
    A driver's finding speaks of each of its cards.
    """
    figures, found = findings.fleet.rows.figures, findings.of_every_night
    is_of_driver = found["rule"] == SLOW_DRIVER.name
    drivers, found = found[is_of_driver], found[~is_of_driver & (found["figure"] != NONE)]
    slow = found[found["rule"] == STRAGGLER.name]
    metrics = figures["metric"].loc[slow["figure"]]
    peaks = pd.DataFrame(
        [
            *zip(slow.index, slow["run"], metrics, strict=True),
            *(
                (at, run, metric)
                for at, evidence in drivers["evidence"].items()
                for run in evidence.runs
                for metric in evidence.shares
            ),
        ],
        columns=["finding", "run", "metric"],
    ).astype({"finding": int, "run": int, "metric": object})
    own = figures[figures["run"].isin(peaks["run"])]
    own = own.loc[own["is_peak"] & own["ok"] & own["params"].isna(), ["run", "metric"]]
    variants = own.astype({"metric": object}).reset_index(names="figure").merge(peaks)
    direct = found["figure"].reset_index(name="figure").set_axis(["finding", "figure"], axis=1)
    pairs = pd.concat([direct, variants[["finding", "figure"]]]).drop_duplicates()
    return findings.of_every_night.loc[pairs["finding"]].set_axis(pd.Index(pairs["figure"].array))
