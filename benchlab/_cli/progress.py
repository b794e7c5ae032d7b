"""A progress bar for many files, on a terminal only."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from benchlab._reading.tally import Tally
from benchlab._sources.walk import is_store, walk

from . import terminal


@contextmanager
def progress_bar(tally: Tally, sources: Sequence[str], exclude: Sequence[str]) -> Iterator[None]:
    if not sys.stderr.isatty():
        yield
        return
    from rich.console import Group
    from rich.live import Live
    from rich.progress_bar import ProgressBar

    is_countable = all(os.path.isdir(source) and not is_store(source) for source in sources)
    total = sum(1 for source in sources for _ in walk(source, exclude)) if is_countable else None

    def bar() -> Group:
        done = tally.files.total()
        # An archive turns out to be many files.
        known = total if total and done <= total else None
        words = f" {done:,}" + (f" of {known:,}" if known else "") + f" files, {tally.rows:,} rows"
        return Group(ProgressBar(known, done, width=40), words)

    with Live(get_renderable=bar, console=terminal.console(stderr=True), transient=True):
        yield
