"""What every section draws on."""

from typing import NamedTuple

import pandas as pd

from benchlab._analysis.checks.findings import Findings
from benchlab._analysis.overview import Overview
from benchlab._analysis.rows import Rows
from benchlab._views.names import Places

from .marks import Marks


class Material(NamedTuple):
    rows: Rows
    overview: Overview
    peaks: pd.DataFrame  # the overview's, with only the columns that rank them: they are millions
    setups: "pd.Series[int]"  # for each run, which bar it shares
    findings: Findings
    marks: Marks
    place: Places

    def whole(self, figures: pd.DataFrame) -> pd.DataFrame:
        """These figures, with all of their columns."""
        return self.rows.figures.loc[figures.index]
