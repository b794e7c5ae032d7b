"""The answers do not depend on how the rows are cut into batches and parts."""

import sys

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support import FIXTURES, clpeak_log, run_process

import benchlab
from benchlab._analysis import idioms, rows, scan
from benchlab._reading import file

QUESTIONS = {
    "show": benchlab.show,
    "rank": lambda table: benchlab.show(table, rank="fp32"),
    "check": benchlab.check,
    "compare": lambda table: benchlab.compare(table, base_where="line!=9", new_where="line!=6"),
}


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    """One table twice: whole, and in row groups that cut through its runs."""
    whole, cut = (tmp_path_factory.mktemp("tables") / "rows.parquet" for _ in range(2))
    cards = "".join(clpeak_log(fp32=fp32) for fp32 in (100, 101, 70, 99))
    logs = ("phoronix-xml/two-cards.xml", "clpeak-text/2013-errors-and-artefacts.log")
    benchlab.read(benchlab.parse(cards), [FIXTURES / log for log in logs]).write(whole)
    pq.write_table(pq.read_table(whole), cut, row_group_size=7)
    return whole, cut


@pytest.mark.parametrize("question", QUESTIONS.values(), ids=QUESTIONS)
def test_small_batches_and_parts_give_the_same_answer(tables, monkeypatch, question):
    expected = question(tables[0])
    monkeypatch.setattr(idioms, "_PART_ROWS", 20)
    monkeypatch.setattr(rows, "_BLOCK_ROWS", 15)
    answer = question(tables[1])
    assert len(expected) > 2
    pd.testing.assert_frame_equal(answer, expected)
    assert answer.attrs == expected.attrs


@pytest.mark.parametrize(
    "error",
    [
        MemoryError(),
        pa.ArrowMemoryError("malloc failed"),
        ImportError("libparquet.so: failed to map segment from shared object"),
    ],
)
def test_running_out_of_memory_gives_no_answer(cli, tables, monkeypatch, error):
    batches = []

    def batch_of(*arguments, real=scan.batch_of):
        if batches:
            raise error
        batches.append(real(*arguments))
        return batches[0]

    monkeypatch.setattr(scan, "batch_of", batch_of)
    ended = cli("show", tables[1])
    assert (ended.status, ended.stdout) == (2, "")
    assert ended.stderr.startswith("error: out of memory")


def test_a_log_for_which_memory_is_lacking_is_not_answered_for(cli, write, monkeypatch):
    def detect(data, *arguments, real=file.detect):
        if b"Huge" in data:
            raise MemoryError
        return real(data, *arguments)

    monkeypatch.setattr(file, "detect", detect)
    ended = cli("check", write(clpeak_log()), write(clpeak_log("Huge")))
    assert (ended.status, ended.stdout) == (2, "")
    assert "1.log: there is not enough memory" in ended.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on the address space")
def test_a_report_needs_no_more_addresses_than_a_batch_system_allows(tables):
    import resource

    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))

    ended = run_process("report", tables[0], "--to", "html", preexec_fn=limit)
    assert ended.status == 0
    assert "vegaEmbed" in ended.stdout
