import pandas as pd
import pytest
from support import clpeak_log, shared

import benchlab

NO_FP64 = "    No double precision support! Skipped\n\n"


def test_the_samples_side_by_side(cli):
    frame = benchlab.show(shared("samples"))
    peaks = frame[frame["kind"] == "peak"]
    assert peaks.loc[peaks["metric"] == "compute.fp32", "value"].tolist() == [
        *(19402.0, 19388.1, 19401.13, 19393.56, 62.93, 9.2, 16597.0, 22813.55)
    ]
    assert frame["value"].max() < 1e5
    assert set(frame.loc[frame["test"] == "spr", "kind"]) == {"workload"}
    text = cli("show", shared("samples")).stdout
    for figure in ("9,718.42", "1,460.83", "548.88", "984.41", "64.49", "43.82", "350.60"):
        assert figure in text
    assert "scalar width only" in text
    assert max(map(len, text.splitlines())) <= 80


def test_the_ranking_of_a_real_folder():
    expected = pd.read_csv(shared("answers/clpeak-ranking.csv"))
    ranked = benchlab.show(shared("folders/clpeak-results"), rank="compute.fp32", each=True)
    assert ranked["value"].tolist() == expected["fp32_gflops"].tolist()
    got = zip(ranked["value"], ranked["device"], ranked["variant"], strict=True)
    expected["device"] = expected["device"].str.split().str.join(" ")
    columns = expected[["fp32_gflops", "device", "fp32_width"]]
    assert sorted(got) == sorted(columns.itertuples(index=False, name=None))


def test_identical_cards_fold_only_within_a_source_and_a_driver(write):
    node = write(clpeak_log(fp32=100) + clpeak_log(fp32=90) + clpeak_log(fp32=70, driver="2"))
    other = write(clpeak_log(fp32=95))
    ranked = benchlab.show(node, other, rank="fp32")
    assert ranked[["rank", "value", "count"]].to_numpy().tolist() == [
        *([1, 100, 2], [2, 95, 1], [3, 70, 1])
    ]
    assert ranked["spread"][0] == pytest.approx(0.1)
    each = benchlab.show(node, other, rank="fp32", each=True, top=3)
    assert each["value"].tolist() == [100, 95, 90]


def test_the_least_time_ranks_first(phoronix):
    results = phoronix({"build": {"slow": [9.0], "quick": [2.0]}})
    assert benchlab.show(results, rank="build")["device"].tolist() == ["quick", "slow"]


def test_a_blank_says_why(cli, write):
    log = write(clpeak_log("Old") + NO_FP64 + clpeak_log("Wild", fp32=9e9))
    lines = [line.split() for line in cli("show", log).stdout.splitlines()]
    assert ["Old", "100.00", "unsupported", "50.00"] in lines
    assert ["Wild", "invalid", "-", "50.00"] in lines
    assert benchlab.show(log)["value"].max() == 100
    ranked = benchlab.show(log, rank="compute.fp32")
    assert ranked["device"].tolist() == ["Old"]
    assert "Not ranked: 1 invalid." in ranked.attrs["notes"]


def test_results_are_a_source_and_a_failed_input_is_noted(tmp_path):
    frame = benchlab.show(benchlab.parse(clpeak_log()), tmp_path / "absent.log")
    assert frame["value"].tolist() == [50, 100]
    assert "absent.log" in frame.attrs["notes"][0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--rank", "memory.red"], "Did you mean 'memory.read'?"),
        (["--rank", "no-unicode-\udcff"], "unknown metric"),
        (["--rank", "compute.fp16"], "nothing here measured compute.fp16"),
        (["--top", "3"], "--top goes with --rank"),
        (["--where", "device=Other"], "no row meets --where"),
    ],
)
def test_refusals(cli, write, options, message):
    ended = cli("show", write(clpeak_log()), *options)
    assert ended.status == 2
    assert message in ended.stderr


def test_a_name_stays_text(cli, write):
    log = write(clpeak_log("[red]a|b <i>*x*"))
    assert "[red]a|b <i>*x*" in cli("show", log).stdout
    assert r"\[red\]a\|b \<i\>\*x\*" in cli("show", log, "--to", "markdown").stdout


@pytest.mark.parametrize("command", [["show"], ["check"], ["query", "from results"]])
def test_an_input_is_not_written_over(cli, write, command):
    log = write(clpeak_log(), "logs/card.csv")
    assert cli(*command, log.parent, "-o", log).status == 2
    assert log.read_text() == clpeak_log()


def test_a_title_in_the_wrong_case_is_suggested(phoronix):
    with pytest.raises(benchlab.BenchlabError, match="Did you mean 'Blender'"):
        benchlab.show(phoronix({"Blender": [1.0]}), rank="BLENDER")
