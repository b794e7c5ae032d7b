"""Every format's fixtures, joined as `cat` and `>>` join files: whole, or after a killed run."""

import random
from collections import Counter
from functools import cache
from typing import NamedTuple

import pytest
from support import FIXTURES
from test_contract import INPUTS, LEAST_SHARE, LOGS, each_input

from benchlab._reading.detect import detect
from benchlab.parsers.registry import BUILT_IN

CUTS = 40  # of each fixture
BY_FORMAT = {form.name: [p for p in INPUTS if p.parent.name == form.name] for form in BUILT_IN}
LOGGERS = (b"job says ", b"(Worker pid=81) ", b"10:11:12 | INFO | run:12 - ", b"12 3.456 ")


class Reading(NamedTuple):
    values: Counter  # of the `ok` figures, less infinity, which a later stage rules out
    unmarked: Counter  # the cases and values of those that have no finding
    warnings: Counter


@cache  # each fixture is joined to many others
def read(data):
    detected = detect(data)
    figures = [f for f in detected.figures if f.status == "ok" and f.value != "inf"]
    return Reading(
        Counter(f.value for f in figures),
        Counter(
            (f.case.test, f.case.variant, f.case.unit, f.value) for f in figures if not f.finding
        ),
        Counter(problem.message for problem in detected.problems),
    )


@each_input
@pytest.mark.parametrize("newline", [b"\n", b""], ids=["newline", "no-last-newline"])
def test_two_files_joined_give_both_sets_of_rows_or_a_warning(path, newline):
    data, choice = path.read_bytes().rstrip(b"\n"), random.Random(path.name).choice
    first, whole = read(data + b"\n"), 0
    for other in map(choice, BY_FORMAT.values()):
        second, joined = read(other.read_bytes()), read(data + newline + other.read_bytes())
        is_whole = joined.values == first.values + second.values
        assert is_whole or joined.warnings - first.warnings - second.warnings, other
        whole += is_whole
    assert whole > len(BY_FORMAT) / 2 or not newline


def prefixed(prefix, data):
    return b"".join(prefix + line + b"\n" for line in data.split(b"\n")[:-1])


@pytest.mark.parametrize(
    "path", [p for p in INPUTS if p.parent.name in LOGS], ids=lambda p: f"{p.parent.name}/{p.name}"
)
def test_a_logger_that_wrote_only_one_of_two_runs_loses_no_figure_in_silence(path):
    data = path.read_bytes().rstrip(b"\n") + b"\n"
    plain = read(data)
    for prefix in (b"10:11:12 INFO ", b"INFO:root:", b"10:11:12,345 - gpu - INFO - ", *LOGGERS):
        joined = read(data + prefixed(prefix, data))
        is_whole = joined.values == plain.values + plain.values
        assert is_whole or joined.warnings - plain.warnings, prefix


@pytest.mark.parametrize(
    "name",
    [
        "clpeak-text/h100.log",
        "opencl-benchmark/v2.0-two-devices.txt",
        "phoronix-console/saved-run.log",
        "phoronix-text/before-5.2.txt",
        "phoronix-text/two-cards.txt",
    ],
)
@pytest.mark.parametrize("prefix", LOGGERS)
def test_an_unknown_prefix_on_one_run_is_named_and_spares_the_other(name, prefix):
    data = (FIXTURES / name).read_bytes()
    joined = read(data + prefixed(prefix, data))
    named = [w.split("'")[1] for w in joined.warnings if w.startswith("results behind '")]
    assert any(prefix.decode()[-8:].strip() in words for words in named)
    assert joined.unmarked >= read(data).unmarked


@pytest.mark.parametrize(
    "text",
    [
        "GPU Burn 1.0\nGPU Score > Higher Is Better\nGPU 0 . 80.5 |====\nGPU 1 . 35.5 |==\n",
        "Glmark 2\n1920 x 1080\n1000 Ops/s > Higher Is Better\n4090 OC . 80.5 |====\n",
        "1. Device: RTX 4090\n2. Driver version: 535\n3. OS: Linux\n",
    ],
)
def test_lines_that_merely_begin_alike_are_not_reported(text):
    export = (FIXTURES / "phoronix-text/two-cards.txt").read_bytes()
    joined = read(export + b"\n" + text.encode())
    assert joined.values >= read(export).values
    assert joined.warnings == read(export).warnings


def test_a_diff_below_a_plain_log_keeps_its_header():
    data = (FIXTURES / "clpeak-text/then-ze-peak.log").read_bytes()
    devices = [figure.run.device for figure in detect(data + prefixed(b"+ ", data)).figures]
    assert set(devices) == {"Test Card"}
    assert len(devices) == 2 * len(detect(data).figures)


@pytest.mark.parametrize(
    "names",
    [
        ("clpeak-xml/pocl-1.1.2.xml", "clpeak-csv/2.1-one-run.csv"),
        ("phoronix-json/two-cards.json", "blas-bench/spreadsheet-with-totals.csv"),
        ("opencl-benchmark/v2.0-two-devices.txt", "phoronix-json/two-cards.json"),
        ("opencl-benchmark/v1.5-diff-in-prose.txt", "clpeak-csv/twin-cards-2026-04.csv"),
    ],
    ids="+".join,
)
def test_an_export_that_shares_a_line_with_another_file_loses_nothing(names):
    first, second = ((FIXTURES / name).read_bytes() for name in names)
    assert read(first.rstrip() + second).values == read(first).values + read(second).values


def test_a_tuning_file_does_not_take_the_device_of_a_log_above_it():
    names = ("hipblaslt-candidates.txt", "hipblaslt-tuning.txt")
    joined = detect(b"".join((FIXTURES / "blas-bench" / name).read_bytes() for name in names))
    assert [run.device[:6] for run in joined.runs] == ["gfx942", "gfx950"]


@each_input
def test_a_cut_run_with_a_whole_one_appended_gives_no_figure_that_is_in_neither(path):
    data, rng = path.read_bytes(), random.Random(path.name)
    first, kept = read(data), 0
    for end in rng.sample(range(len(data)), CUTS):
        other = rng.choice(BY_FORMAT[path.parent.name]).read_bytes()
        second, joined = read(other), read(data[:end] + other)
        if path.parent.name == "blas-bench":  # a cut command changes the cases below it
            new = {value for *_, value in joined.unmarked} - {*first.values, *second.values}
            assert not new or joined.warnings - second.warnings, data[:end][-80:]
        else:
            assert joined.values.keys() <= {*first.values, *second.values}, data[:end][-80:]
        kept += joined.values.total()
    assert kept / CUTS > LEAST_SHARE * first.values.total()


@pytest.mark.parametrize(
    ("name", "header_line", "row"),
    [
        ("clpeak-text/h100.log", "Compute units", "    Kernel launch latency : 9.99 us\n"),
        (
            "opencl-benchmark/v2.0-two-devices.txt",
            "Compute Units",
            "| PCIe   Bandwidth (send                 )                       9.99 GB/s |\n",
        ),
    ],
    ids=["clpeak", "opencl-benchmark"],
)
def test_another_jobs_row_inside_a_header_is_not_that_cards(name, header_line, row):
    lines = (FIXTURES / name).read_text().splitlines(keepends=True)
    lines.insert(next(n for n, line in enumerate(lines) if header_line in line), row)
    detected = detect("".join(lines).encode())
    assert [figure.run.device for figure in detected.figures if figure.value == "9.99"] == [None]
    assert any("at once" in problem.message for problem in detected.problems)


def test_a_file_that_an_open_quote_swallows_is_reported():
    cut = (FIXTURES / "clpeak-csv/2.1-one-run.csv").read_bytes().rpartition(b'"ok"')[0] + b'"ok'
    joined = read(cut + (FIXTURES / "clpeak-csv/twin-cards-2026-04.csv").read_bytes())
    assert any("a quote is not closed" in message for message in joined.warnings)
