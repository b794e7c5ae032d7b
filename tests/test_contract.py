"""What every format must do, tried on every file of `fixtures/<format>/`.

`pytest --update` writes each `<input>.expected.csv`; read the difference before committing it.
"""

import csv
import io
import random
from collections import Counter, defaultdict
from hashlib import sha256
from statistics import mean

import pyarrow.parquet as pq
import pytest
from support import FIXTURES

import benchlab
from benchlab.parsers.registry import BUILT_IN

EXPECTED = ".expected.csv"
COLUMNS = (
    *("line", "system", "device", "test", "variant", "case_key", "metric"),
    *("reported_value", "value", "unit", "status", "findings", "higher_is_better"),
)
INPUTS = [
    path
    for form in BUILT_IN
    for path in sorted((FIXTURES / form.name).glob("*"))
    if not path.name.endswith(EXPECTED)
]
LOGS = {form.name for form in BUILT_IN if form.claims is None}
# Of a damaged fixture's rows, on average. A small document is mostly header, and is read only up
# to its first fault.
LEAST_SHARE = 0.05
UNRELATED = (
    "Loading module cuda/12.4",
    "step 1 took : 41.20",
    "make: Leaving directory",
    "epoch 3",
)

each_input = pytest.mark.parametrize("path", INPUTS, ids=lambda p: f"{p.parent.name}/{p.name}")


def figures(data, statuses=None):
    try:
        table = benchlab.parse(data).table
    except benchlab.BenchlabError as error:
        assert "a fault in benchlab" not in str(error)
        return []
    return [
        (row["case_key"], row["value"], row["status"])
        for row in table.select(["case_key", "value", "status"]).to_pylist()
        if statuses is None or row["status"] in statuses
    ]


def ok_figures_of_each(versions, folder):
    """Reads the versions as one folder, in half the time that one table for each would take."""
    for number, data in enumerate(versions):
        (folder / f"{number}.log").write_bytes(data)
    results = benchlab.read(folder, jobs=1)
    assert [d for d in results.diagnostics if "a fault in benchlab" in d.message] == []
    found = defaultdict(Counter)
    for row in results.table.select(["source_sha256", "case_key", "value", "status"]).to_pylist():
        if row["status"] == "ok":
            found[row["source_sha256"]][row["case_key"], row["value"], "ok"] += 1
    return [found[sha256(data).hexdigest()] for data in versions]


@pytest.mark.parametrize("form", BUILT_IN, ids=lambda form: form.name)
def test_every_format_has_fixtures(form):
    assert any(path.parent.name == form.name for path in INPUTS)


@each_input
def test_rows_are_the_expected_ones(path, request):
    results = benchlab.read(path)
    rows = results.table.to_pylist()
    assert {row["format"] for row in rows} <= {path.parent.name}
    assert all(value != "" for row in rows for value in row.values())
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(COLUMNS)
    for row in rows:
        writer.writerow(" ".join(row[c]) if c == "findings" else row[c] for c in COLUMNS)
    writer.writerows((warning.line, "warning", warning.message) for warning in results.diagnostics)
    expected = path.with_name(path.name + EXPECTED)
    if request.config.getoption("--update"):
        expected.write_text(text.getvalue(), encoding="utf-8")
    assert text.getvalue() == expected.read_text(encoding="utf-8")


@each_input
def test_parquet_round_trip(path, tmp_path):
    results = benchlab.read(path)
    results.write(tmp_path / "out.parquet")
    assert pq.read_table(tmp_path / "out.parquet").equals(results.table)
    assert benchlab.read(tmp_path / "out.parquet").table.equals(results.table)


def each_line(change):
    return lambda text: "".join(change(line) + "\n" for line in text.splitlines())


SAVINGS = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "utf-8-bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16-be-unmarked": lambda text: text.encode("utf-16-be"),
    "latin-1": lambda text: text.replace("  ", "\xa0 ").encode("latin-1", errors="replace"),
    "no-break-spaces": lambda text: text.replace(" ", "\xa0"),
    "trailing-blanks": each_line(lambda line: line + "  "),
    "indented": each_line(lambda line: "    " + line),
    "unindented": each_line(str.lstrip),
    "fenced": lambda text: f"```text\n{text}\n```\n",
    "mail-quoted": each_line(lambda line: "> > " + line),
    "commented": each_line(lambda line: "# " + line),
    "added-in-a-diff": each_line(lambda line: "+" + line),
    "timestamped": each_line(lambda line: "2026-03-01T10:15:00.1234567Z " + line),
    "host-labelled": each_line(lambda line: "node17: " + line),
    "coloured": each_line(lambda line: f"\x1b[1;32m{line}\x1b[0m"),
}
LOG_SAVINGS = {
    "double-spaced": each_line(lambda line: line + "\n"),
    "no-blank-lines": lambda text: "".join(f"{ln}\n" for ln in text.splitlines() if ln.strip()),
    "web-page": lambda text: (
        "<!DOCTYPE html><html><body><pre>"
        + text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
        + "</pre></body></html>"
    ),
}


@each_input
def test_saving_again_changes_no_figure(path):
    text = path.read_text(encoding="utf-8").removesuffix("\n") + "\n"
    whole = figures(text)
    savings = SAVINGS | (LOG_SAVINGS if path.parent.name in LOGS else {})
    if any(line.startswith(("+|", "-|")) for line in text.splitlines()):
        savings = {name: savings[name] for name in ("crlf", "utf-16", "fenced", "mail-quoted")}
    assert [name for name, save in savings.items() if figures(save(text)) != whole] == []


@each_input
def test_a_prefix_gives_only_ok_rows_of_the_whole(path, tmp_path):
    data = path.read_bytes()
    ends = random.Random(1).sample(range(len(data)), min(len(data), 60))
    whole, *of_prefixes = ok_figures_of_each([data, *(data[:end] for end in ends)], tmp_path)
    for end, kept in zip(ends, of_prefixes, strict=True):
        assert not kept - whole, data[:end][-80:]
    assert mean(kept.total() for kept in of_prefixes) > LEAST_SHARE * whole.total()


@pytest.mark.parametrize(
    "path", [p for p in INPUTS if p.parent.name in LOGS], ids=lambda p: f"{p.parent.name}/{p.name}"
)
def test_unrelated_lines_between_blocks_change_no_figure(path):
    text, choice = path.read_text(encoding="utf-8"), random.Random(2).choice
    blocks = ["", *text.removesuffix("\n").split("\n\n")]
    noisy = "".join(f"{block}\n\n{choice(UNRELATED)}\n\n" for block in blocks)
    assert figures(noisy, ["ok"]) == figures(text.removesuffix("\n") + "\n", ["ok"])


def mangled(data, rng):
    damaged = bytearray(data)
    for _ in range(rng.randint(1, 6)):
        at, start = rng.randrange(len(damaged) + 1), rng.randrange(len(data))
        insert = rng.choice([rng.randbytes(2), data[start : start + 40], b"\n", b""])
        damaged[at : at + rng.randint(0, 12)] = insert
    return bytes(damaged)


@each_input
def test_mangled_bytes_give_rows_or_a_clear_refusal(path, tmp_path):
    data, rng = path.read_bytes(), random.Random(3)
    versions = ok_figures_of_each([data, *(mangled(data, rng) for _ in range(25))], tmp_path)
    whole, *damaged = (Counter(value for _, value, _ in each.elements()) for each in versions)
    assert not any(None in values for values in damaged)
    assert mean((values & whole).total() for values in damaged) > LEAST_SHARE * whole.total()
