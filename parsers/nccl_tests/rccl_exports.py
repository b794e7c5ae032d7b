"""rccl-tests' JSON and CSV (`-x`): a record for each half, with no device and no root."""

import re
from collections.abc import Iterable, Iterator

from ..documents import HEAD, CutObject, csv_rows, json_roots, json_text
from ..fields import integer, is_number
from ..logs import cut_line
from ..records import Parsed, Run
from .figures import add_job
from .jobs import PLACES, RCCL_TESTS, Half, Job, Labels, Row

Record = dict[str, str]  # by the JSON's names, in lower case

_FIGURES = ("time", "algbw", "busbw")
_REQUIRED = {"name", "size", "type", "inplace", "wrong", *_FIGURES}
_CSV_NAMES = {"collective": "name", "#wrong": "wrong"}
_CHECK = re.compile(r"N/A|0|[1-9]\d*")  # another file may have been joined to its end
_OF_A_JOB = ("name", "gpus", "nodes", "ranks", "rankspernode", "gpusperrank")


def _add_jobs(parsed: Parsed, records: Iterable[tuple[int | None, Record]]) -> None:
    """Another collective, or another number of ranks, begins the next job."""
    jobs: list[Job] = []
    last = None
    for line, record in records:
        if not _is_sound(record):
            parsed.warn(line, "not read: this is no result of rccl-tests")
            continue
        if (identity := tuple(map(record.get, _OF_A_JOB))) != last:
            jobs.append(_job(line, record))
            last = identity
        labels = Labels(record["size"], None, record["type"], record.get("redop"), None)
        time, algbw, busbw = (record[name] for name in _FIGURES)
        half = Half(line, time, algbw, busbw, record["wrong"], None, PLACES[int(record["inplace"])])
        jobs[-1].rows.append(Row(labels, [half]))
    for job in jobs:
        add_job(parsed, job)


def _is_sound(record: Record) -> bool:
    return (
        all(map(record.get, _REQUIRED))
        and record["inplace"] in ("0", "1")
        and integer(record["size"], digits=20) is not None
        and all(is_number(record[name]) for name in _FIGURES)
        and (record["wrong"] == "N/A" or is_number(record["wrong"]))
    )


def _job(line: int | None, record: Record) -> Job:
    job = Job(Run(RCCL_TESTS, line), record["name"])
    gpus, groups, ranks, each = (
        integer(record.get(name)) for name in ("gpus", "nodes", "ranks", "gpusperrank")
    )
    if gpus:  # a build without MPI is one process
        job.ranks, job.nodes = gpus, 1
    elif ranks and each:
        job.ranks = ranks * each // (groups or 1)
        job.options["groups"] = str(groups or 1)  # the export's `nodes` counts groups
    return job


def claims_json(text: str) -> bool:
    return all(key in text[:HEAD] for key in ('"busBw"', '"inPlace"', '"wrong"'))


def parse_json(text: str) -> Parsed:
    parsed = Parsed()
    records: list[tuple[int | None, Record]] = []
    for root in json_roots(text, parsed):
        nodes = root if isinstance(root, list) else [root]
        records += (
            (None, {key.lower(): json_text(node, key) or "" for key in node})
            for node in nodes
            if isinstance(node, dict) and "busBw" in node and not isinstance(node, CutObject)
        )
        if isinstance(root, list):  # an array is a whole file; else each record has its own line
            _add_jobs(parsed, records)
            records = []
    _add_jobs(parsed, records)
    return parsed


def _csv_header(cells: list[str]) -> list[str] | None:
    names = [_CSV_NAMES.get(cell.lower(), cell.lower()) for cell in cells]
    return names if _REQUIRED.issubset(names) else None


def claims_csv(text: str) -> bool:
    head = text[:HEAD]
    return "busbw" in head.lower() and any(_csv_header(row) for _, row in csv_rows(head, Parsed()))


def parse_csv(text: str) -> Parsed:
    parsed, last_line = Parsed(), cut_line(text)
    tables: list[tuple[list[str], list[tuple[int, list[str]]]]] = []
    for line, cells in csv_rows(text, parsed):
        if names := _csv_header(cells):
            tables.append((names, []))
            parsed.facts.append(line)
            if len(cells[0]) > len("numCycle") and cells[0].endswith("numCycle"):
                parsed.warn(line, "the text in front of this header was not read")
        elif tables and line == last_line and not text.endswith(('"', ",0", "N/A")):
            parsed.warn_cut(line)
        elif tables:
            tables[-1][1].append((line, cells))
    for names, rows in tables:
        _add_jobs(parsed, _csv_records(names, rows, parsed))
    return parsed


def _csv_records(
    names: list[str], rows: list[tuple[int, list[str]]], parsed: Parsed
) -> Iterator[tuple[int, Record]]:
    """An MPI build prints `nodes` before `ranks`, but leaves it out of the header."""
    names = list(filter(None, names)) if not names[-1] else names
    with_nodes = names
    if "ranks" in names and "nodes" not in names:
        at = names.index("ranks")
        with_nodes = [*names[:at], "nodes", *names[at:]]
    for line, saved in rows:
        # A spreadsheet pads rows, and takes a quote after a blank for part of the cell.
        is_padded = not any(saved[len(with_nodes) :])
        cells = [cell.strip('"') for cell in (saved[: len(with_nodes)] if is_padded else saved)]
        if own := next((n for n in (names, with_nodes) if len(n) == len(cells)), None):
            record = dict(zip(own, cells, strict=True))
            check = _CHECK.match(record["wrong"])
            yield line, record | {"wrong": check[0] if check else ""}
        elif sum(map(bool, cells)) > 1:
            parsed.warn(line, f"not read: {len(cells)} cells under {len(names)} column names")
