"""Other programs' lines in a job's log, of which there may be millions."""

import pytest
from support import FIXTURES, ROOT, nccl_log

import benchlab
from benchlab.grammars import load

GRAMMARS = sorted({path.stem for path in (ROOT / "grammars").glob("*.lark")} - {"common"})
CHATTER = {
    "steps": "step {0} loss : 0.25 lr 0.001",
    "logger": "[2026-03-01 10:15:00,123] [INFO] Epoch 3 | Step {0}: loss=0.{0}, GPU mem 71.2 GB",
    "stamped": "2026-03-01 10:15:00 iteration {0} took 41.20 ms",
    "build": "/usr/bin/c++ -DUSE_CUDA=1 -std=c++17 -o File{0}.o -c File{0}.cpp",
    "prose": "Copying batch {0} to device 0. Test accuracy: 0.93",
    "table": "{0:8}    0.12345     81.2345    0.54321",
}


def chatter(kind, lines):
    return "".join(CHATTER[kind].format(number) + "\n" for number in range(lines))


@pytest.mark.parametrize("grammar", GRAMMARS)
def test_a_stretch_of_them_is_a_few_tokens(grammar):
    """A token for each line would make a log of 200 MB take a minute."""
    parses = {kind: load(grammar).parse_interactive(chatter(kind, 500)) for kind in CHATTER}
    tokens = {kind: len(parse.exhaust_lexer()) for kind, parse in parses.items()}
    assert max(tokens.values()) <= 5, tokens


def with_lines_inside_the_table(lines):
    *above, last_row, footer = nccl_log().splitlines(keepends=True)
    return benchlab.parse("".join([*above, lines, last_row, footer])), len(above) + 1


def test_a_line_that_begins_with_its_time_is_no_broken_row():
    logged = "2026-03-01 10:15:00,345 - monitor - INFO - ok\n"
    results, _ = with_lines_inside_the_table(chatter("stamped", 2) + logged)
    assert (results.table.num_rows, list(results.diagnostics)) == (12, [])


def test_a_long_table_inside_that_of_nccl_tests_is_reported_and_hides_no_row():
    results, first = with_lines_inside_the_table(chatter("table", 100))
    assert results.table.num_rows == 12
    assert [warning.line for warning in results.diagnostics] == [first, first + 99]
    assert "with the 98 lines below" in results.diagnostics[0].message


def test_a_long_table_inside_a_matrix_is_reported_and_hides_no_row():
    above = "Running host_to_device_memcpy_ce.\nmemcpy CE bandwidth (GB/s)\n     0     1\n"
    results = benchlab.parse(f"{above}{chatter('table', 100)} 0  55.10  55.20\n")
    assert results.table["value"].to_pylist() == [55.1, 55.2]
    assert [(warning.line, warning.message) for warning in results.diagnostics] == [
        (4, "not read, with the 99 lines below: this is no row of 2 figures")
    ]


def test_many_damaged_rows_of_a_matrix_are_not_also_called_missing():
    above = "Running device_to_device_memcpy_read_ce.\nmemcpy CE bandwidth (GB/s)\n"
    rows = "".join(f"{row} 55.1\n" for row in range(24))
    results = benchlab.parse(f"{above}{' '.join(map(str, range(24)))}\n{rows}")
    assert [warning.line for warning in results.diagnostics] == [4]


@pytest.mark.parametrize("before", ["waiting...", "2026-03-01 10:15:00 WARNING ", "hello\n[job] "])
def test_a_failed_verification_counts_behind_other_text(before):
    def findings(text):
        return benchlab.parse(text).table["findings"].to_pylist()

    nccl = nccl_log().replace("0 OK", "4 FAILED")
    stream = (FIXTURES / "babelstream/3.4-failures.out").read_text()
    for log, verdict in ((nccl, "# Out of bounds"), (stream, "Validation failed")):
        assert ["failed_verification"] in findings(log)
        assert findings(log.replace(verdict, before + verdict)) == findings(log)


def test_another_programs_failed_validation_is_not_babelstreams():
    log = (FIXTURES / "babelstream/2026-units.txt").read_text()
    prose = "config: Validation failed on a field\nValidation failed on a sample\n"
    results = benchlab.parse(prose + log.replace("Function", prose + "Function") + prose)
    assert results.table["status"].equals(benchlab.parse(log).table["status"])


def test_a_matrix_behind_an_unknown_prefix_is_reported():
    log = (FIXTURES / "nvbandwidth-text/0.8-four-cards-one-slow.txt").read_text()
    results = benchlab.parse(log + "".join(f"job says {line}\n" for line in log.splitlines()))
    assert len(results.diagnostics) == log.count("SUM ") + 1 > 1  # and one that names the prefix
