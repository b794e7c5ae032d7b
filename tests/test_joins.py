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
LOGGERS = (b"job says ", b"[2026-01-02 10:11:12][gpu][info] ", b"(Worker pid=81) ", b"stdout | ")
ONE_LOG_OF_EACH_FORM = (
    "babelstream/2026-units.txt",
    "blas-bench/hipblas-sweep.csv",
    "clpeak-text/h100.log",
    "clpeak-text/then-ze-peak.log",
    "nccl-tests/rccl-in-place-and-asterisk.txt",
    "nvbandwidth-text/0.8-four-cards-one-slow.txt",
    "opencl-benchmark/v2.0-two-devices.txt",
    "phoronix-console/saved-run.log",
    "phoronix-text/before-5.2.txt",
    "phoronix-text/two-cards.txt",
    "vkpeak/2023-two-calls.txt",
)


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


def named_rows(data):
    figures = detect(data).figures
    return [(f.run.system, f.run.device, f.case, f.value, f.status) for f in figures]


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


@pytest.mark.parametrize("name", ONE_LOG_OF_EACH_FORM)
@pytest.mark.parametrize("prefix", [*LOGGERS, b"+ "])
def test_a_run_behind_any_prefix_is_read_as_its_plain_neighbour_is(name, prefix):
    data = (FIXTURES / name).read_bytes()
    expected = named_rows(data + data)
    assert expected
    assert named_rows(data + prefixed(prefix, data)) == expected
    assert named_rows(prefixed(prefix, data) + data) == expected


@pytest.mark.parametrize("name", ONE_LOG_OF_EACH_FORM)
def test_a_run_behind_mere_numbers_is_reported_and_harms_no_other(name):
    data = (FIXTURES / name).read_bytes()
    plain, joined = read(data), read(data + prefixed(b"12 3.456 ", data))
    assert any(w.startswith("not read: results behind '12 3.456'") for w in joined.warnings)
    assert joined.unmarked >= plain.unmarked


def test_two_loggers_are_read_in_turn_but_reported_where_they_alternate():
    data = (FIXTURES / "clpeak-text/h100.log").read_bytes()
    first, second = prefixed(b"alpha => ", data), prefixed(b"beta => ", data)
    assert named_rows(first + second) == named_rows(data + data)
    half = first.index(b"\n", len(first) // 2) + 1
    mixed = read(data + first[:half] + second + first[half:])
    assert mixed.values == read(data).values
    message = "not read: results behind 'beta =>', as they alternate with those behind 'alpha =>'"
    assert message in mixed.warnings


def test_systems_that_begin_as_their_unit_does_keep_their_names():
    export = (
        b"Stress 1.0\nTest: Matrix\nCPU Seconds < Lower Is Better\n"
        b"CPU one . 5.10 |=====\nCPU two . 7.20 |=======\n"
    )
    assert [row[0] for row in named_rows(export)] == ["CPU one", "CPU two"]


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
