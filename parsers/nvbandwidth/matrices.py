"""What the blocks of the text gave: matrices, failures and waivers."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from ..logs import with_lines_below
from ..records import Parsed, Status
from . import testcases
from .blocks import Block
from .invocation import Cell, Invocation, Matrix, adds_up, with_bisect_peers
from .lines import Caption, Columns, Error, PerfCell, Row, Waived


class Outcome(NamedTuple):
    """A test that gave no matrix, or without a `test`, an invocation that failed."""

    test: str | None
    status: Status
    note: str
    line: int


def results(
    blocks: list[Block], invocation: Invocation, last_line: int | None
) -> Iterator[Matrix | Outcome]:
    """The lines that give no row are accounted for in the invocation's `parsed`."""
    parsed, lone_sums, has_failed = invocation.parsed, [], False
    perf_matrix = None
    for block in blocks:
        parsed.facts += (line.line for line in (block.running, block.caption) if line)
        if block.perf_cells:
            yield (perf_matrix := _perf_matrix(block.perf_cells, perf_matrix, invocation))
        elif block.columns and block.rows:
            yield _matrix(block, block.columns, invocation, last_line)
        elif block.rows:
            parsed.warn(block.rows[0].line, "not read: no column numbers stand above this matrix")
        elif block.sum:
            lone_sums.append(block.sum.line)
        elif outcome := _outcome(block, parsed):
            if outcome.test or not has_failed:  # one fault takes several lines, from every rank
                yield outcome
            has_failed |= outcome.status == "failed"
    if lone_sums:
        parsed.warn(
            lone_sums[0],
            f"not read: a SUM without its matrix gives no GPU's figure ({len(lone_sums)} in all)",
        )


def _outcome(block: Block, parsed: Parsed) -> Outcome | None:
    test = block.running.test if block.running else None
    match block.ending:
        case Error(line, message):
            parsed.noise.append(line)
            return Outcome(test, "failed", message, line)
        case Waived(line, named, reason):
            parsed.noise.append(line)
            test = named or test
            return Outcome(test, "skipped", reason or "waived", line) if test else None
    if block.caption:
        parsed.warn(block.caption.line, "no matrix follows this caption")
    elif block.running:  # errors go to stderr, which the log may lack
        parsed.warn(block.running.line, f"{test} began, but no matrix follows")
        return Outcome(test, "failed", "it began, but printed no matrix", block.running.line)
    return None


def _perf_matrix(lines: list[PerfCell], earlier: Matrix | None, invocation: Invocation) -> Matrix:
    """A bidirectional test's three matrices have one name here, and are told by their order."""
    test, cells = lines[0].test, [line.cell for line in lines]
    gpus = _gpu_count(test, cells, invocation)
    parts = testcases.parts(test)
    variant = parts[0] if parts else None
    if earlier and earlier.test == test and earlier.variant:
        variant = dict(pairwise(parts)).get(earlier.variant, variant)
    return Matrix(test, variant, lines[0].unit, gpus, with_bisect_peers(test, cells, gpus))


def _matrix(
    block: Block, columns: Columns, invocation: Invocation, last_line: int | None
) -> Matrix:
    parsed, caption = invocation.parsed, block.caption
    parsed.facts += (line.line for line in (columns, block.sum) if line)
    rows = _fitting_rows(block, columns, parsed, last_line)
    cells = [
        Cell(row.number, column if row.peer is None else row.peer, text, row.line)
        for row in rows
        for column, text in zip(columns.numbers, row.cells, strict=True)
    ]
    test = _test_name(block, cells, parsed)
    is_bisect = testcases.is_bisect(test)  # it has one column
    gpus = _gpu_count(test, cells, invocation) if is_bisect else columns.numbers[-1] + 1
    is_of_pairs = testcases.is_of_pairs(test)
    printed = sum(1 + row.lines_below for row in block.rows)
    if is_of_pairs and printed < gpus:
        parsed.warn(block.rows[-1].line, f"{test} has only {printed} of its {gpus} rows")
    if not is_of_pairs and (block.running or block.sum):
        for row in (row for row in rows if row.number):
            parsed.warn(row.line, f"not read: {test} has only a row 0")
        cells = [cell for cell in cells if not cell.row]
    is_whole = len(rows) == (gpus if is_of_pairs else 1)
    total = block.sum.total if block.sum and block.sum.test == test and is_whole else None
    unit = (caption and caption.unit) or testcases.unit_of(test)
    return Matrix(test, _variant(test, caption), unit, gpus, cells, total)


def _gpu_count(test: str, cells: list[Cell], invocation: Invocation) -> int:
    """The header's, else as many as the cells' numbers need."""
    highest = max((max(cell.row, cell.column) for cell in cells), default=0)
    return invocation.gpu_count(test) or highest + 1


def _variant(test: str, caption: Caption | None) -> str | None:
    """The caption gives only the matrix's place: multinode writes are captioned `Read1`."""
    parts = testcases.parts(test)
    return parts[caption.part] if parts and caption and caption.part is not None else None


def _fitting_rows(
    block: Block, columns: Columns, parsed: Parsed, last_line: int | None
) -> list[Row]:
    """The rows with a cell for each column. Those from a step back on are another table's."""
    rows: list[Row] = []
    for row in block.rows:
        if rows and row.cells and row.number <= rows[-1].number:
            parsed.warn(row.line, "not read, with the rows below: the row numbers begin again")
            break
        if len(row.cells) == len(columns.numbers):
            rows.append(row)
        elif row.line == last_line:
            parsed.warn_cut(row.line)
        else:
            cause = f"this is no row of {len(columns.numbers)} figures"
            parsed.warn(row.line, f"not read{with_lines_below(row.lines_below)}: {cause}")
    return rows


def _test_name(block: Block, cells: list[Cell], parsed: Parsed) -> str:
    """The name above the matrix, or that of the sum below it where that is the surer one."""
    running, total, line = block.running, block.sum, block.rows[0].line
    if running and total and running.test != total.test:
        test = total.test if adds_up(cells, total.total) else running.test
        between = f"stands between {running.test} and the sum of {total.test}"
        parsed.warn(line, f"this matrix {between}, and is taken for {test}")
        return test
    if named := running or total:
        return named.test
    parsed.warn(line, "this matrix has no Running or SUM line, so its rows have no metric")
    return block.caption.title if block.caption else ""
