"""From samples to rows and to the printed table. The samples are an H100's; no kernel runs."""

import json
from dataclasses import replace

import pytest
from support import FIXTURES

import benchlab
from benchlab._runner.messages import DeviceInfo, StepOutcome
from benchlab._runner.plan import Step
from benchlab._runner.results import results_of
from benchlab._runner.supervisor import Measurement
from benchlab._views.layout import Layout
from benchlab._views.measurements import device_lines, figure_lines

ROWS = list(map(json.loads, (FIXTURES / "runner/h100.jsonl").read_text("utf-8").splitlines()))
LAYOUT = Layout(80, colour=False)
SAME_IN_BOTH = ("platform", "vendor", "driver", "compute_units", "clock_mhz", "memory_bytes")


@pytest.fixture
def measurement():
    device = DeviceInfo(
        index=0,
        name=ROWS[0]["device"],
        kind="GPU",
        opencl_version="OpenCL 3.0 CUDA",
        cache_bytes=0,
        shares_host_memory=False,
        pci=json.loads(ROWS[0]["context"])["pci"],
        **{name: ROWS[0][name] for name in SAME_IN_BOTH},
    )
    outcomes = {
        Step(row["metric"]): StepOutcome(
            "ok",
            row["samples"],
            row["vector_width"],
            row["note"],
            context=json.loads(row["context"]),
        )
        for row in ROWS
    }
    return Measurement(device, quick=False, outcomes=outcomes)


def test_the_samples_give_the_rows_and_no_rule_fires(measurement):
    rows = results_of([measurement], ()).table.to_pylist()
    for row, captured in zip(rows, ROWS, strict=True):
        assert row["value"] == pytest.approx(captured["value"], rel=1e-5)
        for column in ("case_key", "unit", "status", "findings", "higher_is_better", "data_type"):
            assert row[column] == captured[column]


def test_the_table(measurement):
    lines = figure_lines(results_of([measurement], ()).table, LAYOUT)
    assert list(lines) == (FIXTURES / "runner/h100.txt").read_text("utf-8").splitlines()


def test_a_terabyte_is_written_out(measurement):
    device = replace(measurement.device, memory_bytes=1536 << 30)
    assert "1536 GiB" in "".join(device_lines([device], LAYOUT))


def test_the_runner_and_clpeak_share_eight_metrics_and_their_units(measurement):
    ours = {row["metric"]: row for row in results_of([measurement], ()).table.to_pylist()}
    theirs = benchlab.read(FIXTURES / "clpeak-text/h100.log").table.to_pylist()
    shared = [row for row in theirs if row["metric"] in ours and row["status"] == "ok"]
    assert len({row["metric"] for row in shared}) == 8
    for row in shared:
        assert ours[row["metric"]]["unit"] == row["unit"]


def test_babelstreams_triad_stands_beside_the_runners(measurement):
    ours = results_of([measurement], ())
    shown = benchlab.show([ours, benchlab.read(FIXTURES / "babelstream/1.0-binary-megabytes.txt")])
    triads = shown[shown["metric"] == "memory.triad"]
    assert (triads["tool"].tolist(), set(triads["unit"])) == (["benchlab", "babelstream"], {"GB/s"})


def test_the_rules_for_logs_judge_the_runner_too(measurement):
    step = Step("compute.fp32")
    measurement.outcomes[step] = replace(measurement.outcomes[step], samples=[1e8])
    table = results_of([measurement], ()).table
    assert table["findings"].to_pylist()[1] == ["beyond_any_device"]
    assert "invalid [1]" in "".join(figure_lines(table, LAYOUT))


def test_a_noisy_figures_note_begins_with_the_mark_that_compare_looks_for(measurement):
    steady, step = results_of([measurement], ()), Step("compute.fp32")
    measurement.outcomes[step] = replace(measurement.outcomes[step], is_noisy=True, note="a remark")
    noisy = results_of([measurement], ())
    note = "noisy: the time limit came before the samples settled; a remark"
    assert noisy.table["note"].to_pylist()[1] == note
    compared = benchlab.compare(steady, noisy).set_index("metric")
    assert compared.loc["compute.fp32", "note"] == "noisy in new"
