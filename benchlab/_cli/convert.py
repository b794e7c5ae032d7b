"""`benchlab convert`."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from . import options, terminal

if TYPE_CHECKING:
    import pyarrow as pa


def convert(
    sources: options.Sources,
    output: options.Output = None,
    to: options.To = None,
    wide: Annotated[
        bool,
        typer.Option(
            "--wide", help="Add a column for each param and tag.", rich_help_panel="Output"
        ),
    ] = False,
    where: options.Where = None,
    latest: options.Latest = False,
    tag: options.Tags = None,
    tag_path: options.TagPath = None,
    exclude: options.Exclude = None,
    format: options.Format = None,
    max_size: options.MaxSize = options.DEFAULT_MAX_SIZE,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    strict: options.Strict = False,
    verbose: options.Verbose = False,
) -> None:
    """Read benchmark logs into one table.

    \b
    Examples:
      benchlab convert logs/ -o all.parquet
      clpeak | benchlab convert - --tag system=node17 --to csv
      benchlab convert logs.tar.gz --where metric=compute.fp32 --where status=ok
    """
    from benchlab._reading.api import read_options
    from benchlab._reading.reading import Reading
    from benchlab._tables.manifest import footer
    from benchlab._tables.output import write
    from benchlab._tables.selection import Selection

    from .destination import Destination

    destination = Destination(output, to, sources)
    selection = Selection(where or (), latest, wide)
    size = options.parse_size(max_size)
    how = read_options(
        options.parse_tags(tag), tag_path, exclude or (), format, size, jobs, scheduler
    )
    tally = terminal.printing_tally(verbose)
    reading = Reading(sources, how, tally)

    def counted(tables: Iterable["pa.Table"]) -> Iterator["pa.Table"]:
        for table in tables:
            tally.rows += table.num_rows
            yield table

    tables = counted(selection.apply(reading.tables()))
    if destination.form is options.Form.table:
        from .listing import print_rows

        print_rows(tables)
    else:
        with destination.open() as sink:
            write(
                tables,
                sink,
                destination.form,
                lambda: footer(reading.entries, selection.partial or reading.partial),
            )
            destination.spare(entry.path for entry in reading.entries)
    terminal.say(terminal.summary(tally))
    terminal.finish(tally, gate_failed=strict and tally.warnings > 0)
