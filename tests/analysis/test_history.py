"""What `history` says, in each form and of each kind of tool."""

import io
import json
import random
import subprocess
import sys

import pandas as pd
import pytest
from nightly import LABELS, Fault, write_fleet
from support import ROOT, clpeak_log, shared

import benchlab

LABELLED = ("--tag-path", LABELS, "--jobs", "1")
COLUMNS = ["kind", "system", "card", "metric", "at", "before", "after", "change", "cards", "cause"]


@pytest.fixture(scope="module")
def logs(tmp_path_factory):
    faults = (
        Fault(night=4, fp32=0.92, driver="2.0"),
        Fault(0, 1, 6, state="dead"),
        Fault(1, 2, [2], memory=0.8),
        Fault(1, None, [6, 7], state="empty"),
        Fault(2, 3, 9, memory=0.9),
        Fault(3, None, 7, state="silent"),
    )
    return write_fleet(tmp_path_factory.mktemp("logs"), *faults, nights=10)


def history(root, **options):
    return benchlab.history(benchlab.read(root, tag_path=LABELS, jobs=1), **options)


def test_the_view_tells_each_event_and_notes_a_bad_night(cli, logs):
    ended = cli("history", logs, *LABELLED)
    said = " ".join(ended.stdout.split())
    assert ended.status == 0
    for words in (
        "4 events on 4 systems, from 2026-03-01 to 2026-03-10",
        "2026-03-05 16 cards step: FP32 -",
        "driver 1.0 → 2.0; on 4 systems",
        "2026-03-07 n0 card 1 failing: every test clEnqueueNDRangeKernel (-5)",
        "2026-03-08 n3 silent the last results are of 2026-03-07",
        "in the newest run only",
        "the next run was as before: n1 card 2 on 2026-03-03.",
        "but back since: n1 between 2026-03-06 and 2026-03-09.",
    ):
        assert words in said


def test_the_view_keeps_the_newest_events_and_counts_the_rest(cli, logs):
    said = cli("history", logs, *LABELLED, "--top", "1", "--to", "markdown").stdout
    assert "| n2 card 3 |" in said
    assert "FP32" not in said
    assert "And 3 more events" in said


@pytest.mark.parametrize(
    ("suffix", "read"),
    [
        ("csv", pd.read_csv),
        ("json", pd.read_json),
        ("jsonl", lambda path: pd.read_json(path, lines=True)),
        ("parquet", pd.read_parquet),
        ("arrow", pd.read_feather),
    ],
)
def test_each_form_holds_the_table(cli, logs, tmp_path, suffix, read):
    path = tmp_path / f"events.{suffix}"
    assert cli("history", logs, *LABELLED, "-o", path).status == 0
    events = read(path)
    assert list(events.columns[:10]) == COLUMNS
    assert events["cards"].tolist() == [16, 1, 4, 1]
    assert events.loc[0, ["before", "after", "change"]].tolist() == pytest.approx(
        [50_000, 46_000, -0.08], rel=0.02
    )


def test_no_events_are_a_table_with_its_columns(cli, logs):
    options = (*LABELLED, "--where", "system=n1", "--threshold", "30%")
    assert cli("history", logs, *options).stdout.startswith("No events on 1 system")
    assert json.loads(cli("history", logs, *options, "--to", "json").stdout) == []
    table = pd.read_csv(io.StringIO(cli("history", logs, *options, "--to", "csv").stdout))
    assert (list(table.columns[:10]), len(table)) == (COLUMNS, 0)


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ((), "no run has a system or a date: label the logs"),
        (("--tag-path", "{system}/*/*.log"), "no run has a date"),
        ((*LABELLED, "--where", "measured_at<2026-03-02"), "at two times"),
        ((*LABELLED, "--latest"), "--latest leaves out"),
        ((*LABELLED, "--threshold", "much"), "takes a percentage"),
        ((*LABELLED, "--threshold", "-1"), "0 or more"),
    ],
)
def test_what_has_no_history_is_refused(cli, logs, options, error):
    ended = cli("history", logs, *options)
    assert (ended.status, ended.stdout) == (2, "")
    assert error in " ".join(ended.stderr.split())


def test_unlabelled_runs_are_counted(logs):
    labelled = benchlab.read(logs, tag_path=LABELS, jobs=1)
    events = benchlab.history(labelled, benchlab.parse(clpeak_log()))
    assert len(events) == 4
    assert any(note.startswith("Left out 1 run without") for note in events.attrs["notes"])


def test_a_steep_drift_runs_between_figures_that_were_measured(tmp_path):
    fault = Fault(0, 0, memory=lambda run: 1 - 0.02 * run.night)
    events = history(write_fleet(tmp_path, fault, nodes=1, nights=40))
    (drift,) = events.itertuples()
    assert [drift.before, drift.after] == pytest.approx([2000, 440], rel=0.05)


def test_a_card_that_swings_is_named(tmp_path):
    events = history(write_fleet(tmp_path, Fault(1, 1, range(1, 14, 2), fp32=0.8)))
    assert "can hide a change: n1 card 1 (FP32" in " ".join(events.attrs["notes"])


def test_a_workloads_cases_change_apart_and_a_longer_time_is_worse(tmp_path):
    rng = random.Random(0)
    for night in range(8):
        lines = []
        for size in (256, 512, 1024):
            time = size * rng.gauss(1, 0.01) * (1.25 if size == 512 and night >= 5 else 1)
            lines += ["function,a_type,transA,transB,M,N,K,hipblas-Gflops,hipblas-us,"]
            rate = 2e-3 * size**3 / time
            lines += [f"gemm,f32_r,N,T,{size},{size},{size},{rate:.6g},{time:.6g},"]
        path = tmp_path / "n0" / f"2026-03-0{night + 1}" / "gemm.log"
        path.parent.mkdir(parents=True)
        path.write_text("\n".join(lines) + "\n")
    (event,) = history(tmp_path).itertuples()
    assert (event.kind, event.at.day, event.worse) == ("step", 6, True)
    assert "512" in event.case_key
    assert event.change == pytest.approx(0.25, abs=0.03)


def test_a_generated_fleet_gives_exactly_what_was_planted():
    script = [sys.executable, ROOT / "benchmarks/fleet.py", shared("fleet.py")]
    options = ["--seeds", "1", "--nodes", "16"]
    done = subprocess.run([*script, *options], capture_output=True, text=True)
    assert done.stderr == ""
    assert "| 16 | `history` gives exactly the planted events | 1 of 1 |" in done.stdout


def test_nights_stay_apart_when_another_test_of_a_metric_wins_each(tmp_path):
    """nvbandwidth may run its tests apart, so a night is told by the tests that it repeats."""
    for night in range(1, 13):
        best = 54 if night < 12 else 27
        rates = {"ce": best - night % 2 / 50, "sm": best - 0.01}
        text = "nvbandwidth Version: v0.7\nDevice 0: G100\n" + "".join(
            f"\nRunning host_to_device_memcpy_{engine}.\n"
            f"memcpy {engine.upper()} CPU(row) -> GPU(column) bandwidth (GB/s)\n"
            f"    0\n0 {rate:.2f}\n\n"
            for engine, rate in rates.items()
        )
        (folder := tmp_path / "n0" / f"2026-03-{night:02}").mkdir(parents=True)
        (folder / "links.log").write_text(text)
    (step,) = history(tmp_path).to_dict("records")
    assert (step["kind"], f"{step['at']:%d}") == ("step", "12")
    assert step["change"] == pytest.approx(-0.5, abs=0.001)
