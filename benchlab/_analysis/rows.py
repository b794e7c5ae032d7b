"""What was read, as the analyses take it: narrow figures, and each run's facts held once."""

from collections.abc import Sequence
from itertools import takewhile
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from benchlab._tables.empty_logs import EmptyLog

from .idioms import by_run, group_numbers, with_facts, with_fast_names

_BLOCK_ROWS = 1_000_000
_DESCRIBING = [
    *("system", "card", "address", "backend", "platform", "driver", "device_index"),
    *("measured_at", "source", "model"),
]


class Rows(NamedTuple):
    """Runs and their figures. Both frames are numbered from 0, and hold texts as categoricals.

    Beside the schema's columns that were scanned, there are:

    in `runs`     label        the device's name, else the system's, else the file's
                  model        the product's name, else `device`
                  product      its `Product`, which has the published figures
                  is_new       it is on the new side of a comparison
                  card         null for a run of many cards. `card_tag` is the user's own, if any
                  address      its PCI address or UUID
                  hosts        the nodes that a run of many cards took, joined by commas
                  time         `measured_at`, else its file's time
    in `figures`  run          the run's index in `runs`
                  case         `case_key` in today's spelling, on which cases are matched
                  ok           the figure is valid and finite
                  sign         1 where more is better, -1 where less is, NaN if that is unknown
                  is_workload  it times a case that the user chose
                  is_peak      it is no workload, and has a metric that the tools share
                  on_device    the row names a device, which a suite's CPU test does not
    """

    runs: pd.DataFrame
    figures: pd.DataFrame
    findings: "pd.Series[str]"  # each rule that fired, under its figure's index
    samples: "pd.Series[float]"  # each sample, under its figure's index
    empty_logs: Sequence[EmptyLog] = ()

    def with_facts(self, figures: pd.DataFrame, *columns: str) -> pd.DataFrame:
        return with_facts(figures, self.runs, *columns)

    def has_any(self, is_chosen: "pd.Series[bool]") -> "pd.Series[bool]":
        """Marks the runs that have one of the chosen figures."""
        marks = np.zeros(len(self.runs), bool)
        marks[self.figures["run"].to_numpy()[is_chosen]] = True
        return pd.Series(marks, self.runs.index, bool)

    def run_groups(self, figures: pd.DataFrame, *columns: str) -> "pd.Series[int]":
        """A number for each figure, equal where their runs agree in these columns."""
        return by_run(figures, group_numbers(self.runs, *columns))

    def described(self, figures: pd.DataFrame) -> pd.DataFrame:
        """The figures, with what tells a reader whose they are. `device` is the run's label."""
        described = self.with_facts(figures, "label", "run_id", *_DESCRIBING)
        return described.rename(columns={"label": "device"})

    def only(self, figures: pd.DataFrame) -> "Rows":
        """Keep only these figures, numbered from 0 again."""
        findings, samples = _renumbered(self.findings, figures), _renumbered(self.samples, figures)
        return Rows(self.runs, figures.reset_index(drop=True), findings, samples, self.empty_logs)

    def only_runs(self, is_kept: "pd.Series[bool]") -> "Rows":
        """Keep only the marked runs and their figures, both numbered from 0 again."""
        figures = self.figures[by_run(self.figures, is_kept)]
        rows = self.only(figures.assign(run=by_run(figures, is_kept.cumsum().astype("int32") - 1)))
        return rows._replace(runs=self.runs[is_kept].reset_index(drop=True))


def append_batch(batches: list[Rows], batch: Rows) -> None:
    """Append it, and join the small batches at the end once they make a large block.

    Many small arrays that are freed at once leave holes in the heap that no large one fits. A scan
    would then need twice the addresses, which is what `ulimit -v` counts.
    """
    batches.append(batch)
    small = list(takewhile(lambda each: len(each.figures) < _BLOCK_ROWS, reversed(batches)))
    if sum(len(each.figures) for each in small) >= _BLOCK_ROWS:
        batches[-len(small) :] = [concatenated(small[::-1])]


def concatenated(parts: Sequence[Rows]) -> Rows:
    """Join parts end to end. They are emptied on the way, so that no figure is held twice."""
    findings, samples, run_count, figure_count = [], [], 0, 0
    for part in parts:
        part.figures["run"] += run_count
        findings.append(part.findings.set_axis(part.findings.index + figure_count))
        samples.append(part.samples.set_axis(part.samples.index + figure_count))
        run_count, figure_count = run_count + len(part.runs), figure_count + len(part.figures)
    runs, figures = _drained([p.runs for p in parts]), _drained([p.figures for p in parts])
    return Rows(runs, figures, pd.concat(findings), pd.concat(samples))


def _renumbered(items: "pd.Series[Any]", figures: pd.DataFrame) -> "pd.Series[Any]":
    """The items of these figures, each under its figure's position."""
    positions = figures.index.get_indexer(items.index)
    return items.set_axis(positions)[positions >= 0]


def _drained(frames: list[pd.DataFrame]) -> pd.DataFrame:
    """Concatenate frames, taking each column out of them in turn. Categoricals stay so."""
    joined = {name: _joined([frame.pop(name) for frame in frames]) for name in frames[0].columns}
    return with_fast_names(pd.DataFrame(joined, copy=False))


def _joined(parts: list["pd.Series[Any]"]) -> "pd.Series[Any]":
    if isinstance(parts[0].dtype, pd.CategoricalDtype):
        return pd.Series(_union(parts), copy=False)
    joined = pd.concat(parts, ignore_index=True)
    if isinstance(joined.dtype, pd.StringDtype):
        # Arrow would else join the chunks anew each time that rows are taken.
        return pd.Series(pa.table({"text": joined})["text"].combine_chunks(), dtype=joined.dtype)
    return joined


def _union(parts: list["pd.Series[Any]"]) -> pd.Categorical:
    """`union_categoricals`, in a third of the time, since Arrow matches the texts."""
    texts = [pa.array(part.cat.categories, pa.large_string()) for part in parts]
    coded = pa.concat_arrays(texts).dictionary_encode()
    shared = pd.Categorical.from_codes(coded.indices.to_numpy(), coded.dictionary.to_pandas())
    of_parts = np.split(shared.codes, np.cumsum([len(own) for own in texts])[:-1])
    # A null's code, -1, takes the -1 that is added at the end.
    codes = [
        np.insert(new, len(new), -1).take(part.cat.codes.to_numpy())
        for part, new in zip(parts, of_parts, strict=True)
    ]
    return pd.Categorical.from_codes(np.concatenate(codes), dtype=shared.dtype, validate=False)
