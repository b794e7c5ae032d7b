"""The output of hipblas-bench, rocblas-bench and hipblaslt-bench."""

from ..logs import cut_line, parse_log
from ..records import Parsed
from .banners import Banner
from .rows import Row
from .runs import Runs
from .tables import Tables
from .transformer import (
    BadArguments,
    Block,
    Commands,
    Message,
    OtherTool,
    ProblemStart,
    Record,
    Solution,
    ToRecords,
    Version,
    Winner,
)


def parse(text: str) -> Parsed:
    records = parse_log("blas", ToRecords, text)
    parsed = Parsed()
    runs = Runs(parsed)
    tables = Tables(parsed, runs, cut_line(text))
    rejected = [line for each in records if isinstance(each, BadArguments) for line in each.lines]
    while records:  # each is freed once it is read
        _add(records.popleft(), parsed, runs, tables)
    if not parsed.runs and (rejected or tables.layout or runs.has_idle_banner):
        runs.run_of(runs.tool or "hipblas-bench", None, None)  # the tool ran, and gave no figure
    tables.finish()
    if rejected:
        parsed.warn(rejected[0], f"BLAS rejected the arguments of {len(rejected)} call(s)")
    return parsed


def _add(record: Record, parsed: Parsed, runs: Runs, tables: Tables) -> None:
    match record:
        case Block():
            tables.add_block(record)
        case Row():
            tables.add_row(record)
        case Banner():
            runs.add_banner(record)
            parsed.facts += record.lines
        case Commands():
            _add_commands(record, parsed, runs)
        case Version():
            runs.add_version(record.name, record.value)
            parsed.facts.append(record.line)
        case ProblemStart():
            tables.begin_candidates()
            parsed.facts.append(record.line)
        case Solution():
            tables.add_solution(record)
            parsed.facts.append(record.line)
        case Winner():
            tables.expect_winner()
            parsed.noise.append(record.line)
        case OtherTool():
            tables.add_other_table(record.line, "a solver or sparse library")
        case BadArguments():
            parsed.noise += record.lines
        case Message():
            parsed.noise.append(record.line)


def _add_commands(record: Commands, parsed: Parsed, runs: Runs) -> None:
    runs.add_commands(record.commands)
    parsed.facts += record.lines
    for line in record.behind_cells:
        parsed.warn(line, "the cells in front of this command were not read")
