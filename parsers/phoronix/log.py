"""The two text formats, which may share a file: a run prints its results again as bars.

Each figure is read once. Where the log has it, the bars only add the system and the direction.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from decimal import ROUND_HALF_UP, Decimal, InvalidOperation
from functools import lru_cache
from typing import NamedTuple

from ..logs import cut_line, parse_log
from ..records import Case, Figure, Parsed, Run
from ..registry import PHORONIX_RUN_MARKERS
from .console import ConsoleReader, ConsoleRules, Result, TestHeading
from .results import make_figure
from .systems import Systems, describe
from .text import Block, Export, ExportReader, ExportRules, Row

_UNSAVED = "Result"  # what the bars call a run that has no name


class Rules(ExportRules, ConsoleRules):
    def start(self, children: list[object]) -> tuple[object, ...]:
        """The records in their order, with those of each header among them."""
        groups = (child if isinstance(child, list) else [child] for child in children)
        return tuple(record for group in groups for record in group)


class _Repeat(NamedTuple):
    """A block's rows that show figures which the log printed before."""

    export: Export
    block: Block
    rows: list[tuple[Row, Figure]]
    is_inline: bool  # the block only sets the result just printed among other runs


def parse_console(text: str) -> Parsed:
    return _read(text)[0]


def parse_export(text: str) -> Parsed:
    return _read(text)[1]


@lru_cache(maxsize=1)
def _records(text: str) -> tuple[object, ...]:
    """Both formats are asked about the same text in turn, and share this one parse."""
    records: tuple[object, ...] = parse_log("phoronix", Rules, text)
    return records


def _read(text: str) -> tuple[Parsed, Parsed]:
    """What the text holds as a console log, and what it holds besides as an export."""
    exported, cut = Parsed(), cut_line(text)
    console_reader, export_reader = ConsoleReader(cut), ExportReader(exported)
    for record in _records(text):
        console_reader.add(record)
        export_reader.add(record)
        if isinstance(record, TestHeading) or (isinstance(record, Result) and record.reading):
            export_reader.end_export()
    log = console_reader.finish() if any(m in text for m in PHORONIX_RUN_MARKERS) else Parsed()
    exports = export_reader.finish(cut, ends_in_blank=text.endswith("\n\n"))
    repeats = list(_find_repeats(log.figures, exports))
    _complete_log(log, repeats)
    # A direction alone, with neither systems nor rows, is somebody's prose.
    if any(e.systems or any(b.rows for b in e.blocks) for e in exports):
        repeated = _repeated_lines(log, repeats)
        for export in exports:
            _add_figures(exported, export, repeated)
    return log, exported


def _find_repeats(figures: list[Figure], exports: list[Export]) -> Iterator[_Repeat]:
    earlier: dict[tuple[str | None, ...], Figure] = {}
    seen = 0
    for export in exports:
        for block in export.blocks:
            while seen < len(figures) and (figures[seen].line or 0) <= block.line.number:
                figure = figures[seen]
                earlier |= {_key(figure.case, value): figure for value in _roundings(figure)}
                seen += 1
            if seen and not export.systems:
                shown = _showing(figures[seen - 1], block)
                if shown or block.case.test is None:
                    yield _Repeat(export, block, shown, is_inline=True)
                    continue
            rows = _rows(block, export)
            found = [(row, earlier.get(_key(block.case, _unpadded(row.value)))) for row in rows]
            yield _Repeat(export, block, [(row, f) for row, f in found if f], block.is_foreign)


def _showing(figure: Figure, block: Block) -> list[tuple[Row, Figure]]:
    values = _roundings(figure) if block.case.unit in (figure.case.unit, None) else set()
    return [(row, figure) for row in block.rows if _unpadded(row.value) in values]


def _key(case: Case, value: str | None) -> tuple[str | None, ...]:
    # Old logs do not describe a test's second result, and a failure has no unit.
    return case.test, case.variant if value in (None, "PASS") else case.unit, value


def _unpadded(value: str | None) -> str | None:
    """Without the zeros that pad a block's values to one length."""
    return value.rstrip("0").removesuffix(".") if value and "." in value else value


def _roundings(figure: Figure) -> set[str | None]:
    """What bars may show: two decimals; none from 100 up, until 9.0; of a series, one or none."""
    try:
        exact = Decimal(figure.value or "")
        is_series = figure.samples is None
        steps = ("0.01", "0.1", "1") if is_series else ("0.01", "1") if exact >= 100 else ("0.01",)
        rounded = [str(exact.quantize(Decimal(step), ROUND_HALF_UP)) for step in steps]
    except InvalidOperation:
        rounded = []
    return set(map(_unpadded, [figure.value, *rounded]))


def _complete_log(log: Parsed, repeats: list[_Repeat]) -> None:
    """Add what only the bars show: the figures' directions and the runs' names."""
    names: defaultdict[Run, Counter[str]] = defaultdict(Counter)
    closing: dict[Run, Export] = {}
    for export, block, rows, is_inline in repeats:
        if is_inline:
            log.noise += [block.line.number, *(row.line.number for row in block.rows)]
        elif rows:
            log.noise += [*block.heading_lines, *(row.line.number for row, _ in rows)]
        for row, figure in rows:
            if figure.case.higher_is_better is None:
                figure.case = figure.case._replace(higher_is_better=block.case.higher_is_better)
            if block.rows and row.identifier and row.identifier != _UNSAVED:
                names[figure.run][row.identifier] += 1
            if export.systems:
                closing.setdefault(figure.run, export)
    _name_runs(names, closing)


def _name_runs(names: dict[Run, Counter[str]], closing: dict[Run, Export]) -> None:
    """A run is the system whose bars show most of its figures."""
    for run, counts in names.items():
        (name, count), *others = counts.most_common(2)
        if run.system is None and (not others or others[0][1] < count):
            run.system = name
    for run, export in closing.items():
        for system, details in export.systems:
            if system.identifier == run.system and not run.context:
                describe(run, details)


def _repeated_lines(log: Parsed, repeats: list[_Repeat]) -> set[int]:
    """The rows that say again what the log has shown, or that are other people's."""
    systems = {run.system for run in log.runs}
    lines: set[int] = set()
    shown: set[tuple[object, ...]] = set()
    for _, block, rows, is_inline in repeats:
        if is_inline:
            lines.update([block.line.number, *(row.line.number for row in block.rows)])
            continue
        for row, figure in rows:
            if figure.run.system is None or row.identifier in systems or not block.rows:
                lines.add(row.line.number)
        if log.runs:  # each run closes with the whole result file, earlier systems included
            keys = {row.line.number: (block.case, row.identifier, row.value) for row in block.rows}
            lines.update(line for line, key in keys.items() if key in shown)
            shown.update(keys.values())
    return lines


def _add_figures(parsed: Parsed, export: Export, repeated: set[int]) -> None:
    """Add the export's new rows. A system whose rows are all repeats gives no run."""
    all_rows = [row for block in export.blocks for row in _rows(block, export)]
    new = {row.identifier for row in all_rows if row.line.number not in repeated}
    only_repeated = {row.identifier for row in all_rows} - new
    systems = Systems(parsed)
    for system, details in export.systems:
        if system.identifier not in only_repeated:
            describe(systems.add(system.identifier, system.lines[0]), details)
    for block in export.blocks:
        rows = [row for row in _rows(block, export) if row.line.number not in repeated]
        parsed.noise += [row.line.number for row in block.rows if row.line.number in repeated]
        (parsed.facts if rows else parsed.noise).extend(block.heading_lines)
        runs = systems.runs_of((row.identifier for row in rows), block.line.number)
        for row, run in zip(rows, runs, strict=True):
            figure = make_figure(run, block.case, row.value, row.line.number)
            if row.extremes:
                figure.context = dict(zip(("min-result", "max-result"), row.extremes, strict=True))
                figure.note = "the mean of a series"
            parsed.figures.append(figure)


def _rows(block: Block, export: Export) -> list[Row]:
    """From 10.6 failures are left out, so an empty block is one, though of whom it does not say."""
    only = export.systems[0][0].identifier if len(export.systems) == 1 else None
    return block.rows or [Row("bare", block.line, only)]
