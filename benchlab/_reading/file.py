"""From files to rows: the work that one process does on a batch of them."""

import hashlib
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import pyarrow as pa

from benchlab._errors import BenchlabError, Diagnostic, is_lack_of_memory
from benchlab._formats import formats_for, revision_of
from benchlab._normalize.figures import normalize
from benchlab._sources.documents import Document, Scope, documents_of
from benchlab._sources.labels import Labels
from benchlab._sources.walk import File
from benchlab._tables.build import TableBuilder
from benchlab._tables.manifest import Entry
from benchlab.parsers.records import ParseError

from .detect import Detected, detect

# A `known` file was not parsed, because the store has its bytes; the import then judges it.
# A `store` is not counted, since each of its sources is.
State = Literal[
    "read",
    "known",
    "new",
    "unchanged",
    "replaced",
    "moved",
    "copy",
    "store",
    "passed over",
    "failed",
]

_MOST_WARNINGS = 50


@dataclass(frozen=True)
class ReadOptions:
    scope: Scope = field(default_factory=Scope)
    format: str | None = None
    jobs: int | None = None
    scheduler: str | None = None

    def __post_init__(self) -> None:
        formats_for(self.format)
        if self.jobs is not None and self.jobs < 1:
            raise BenchlabError(f"jobs must be at least 1, not {self.jobs}")


class Stored(NamedTuple):
    """What a store holds already, in a form that is small enough to send to a worker."""

    fingerprints: Sequence[int]  # sorted: of the logs that need no parsing
    # For a path, the logs that the one there may be, or may have grown from.
    versions: Callable[[str], Sequence[Entry] | None]
    keeps_logs: bool = False


NOTHING_STORED = Stored((), dict[str, list[Entry]]().get)


def fingerprint(sha256: str, labels: Labels) -> int:
    """A number that stands for a log's bytes under some labels."""
    return int(hashlib.sha256(f"{sha256}{labels!a}".encode()).hexdigest()[:16], 16)


class Outcome(NamedTuple):
    """What became of one file. Its `entry` says how many of the batch's rows are its own."""

    name: str
    state: State
    diagnostics: tuple[Diagnostic, ...] = ()
    entry: Entry | None = None
    is_cut: bool = False  # the log ends in the middle of a line
    log: bytes | None = None  # its bytes, compressed, for a store that keeps them
    lacked_memory: bool = False  # it failed, but may be sound
    unrecognised: Entry | None = None  # no format knew it, but it may be a system's failed log
    unfit_tag_path: str | None = None  # the pattern, if the log's path is not of it


class Batch(NamedTuple):
    """The rows of some files, in the order of their outcomes."""

    table: pa.Table
    outcomes: list[Outcome]

    def with_offsets(self) -> Iterator[tuple[Outcome, int]]:
        """Each outcome, and where its rows begin."""
        offset = 0
        for outcome in self.outcomes:
            yield outcome, offset
            offset += outcome.entry.rows if outcome.entry else 0


# Outcomes that are settled already travel with the files, so that all stay in the input's order.
Item = File | Document | Outcome


def outcome_of(diagnostic: Diagnostic) -> Outcome:
    state: State = "failed" if diagnostic.severity == "error" else "passed over"
    return Outcome(diagnostic.source, state, (diagnostic,))


def failure(name: str, message: str, line: int | None = None) -> Outcome:
    return outcome_of(Diagnostic("error", name, line, message))


def copy_of(name: str, original: str) -> Outcome:
    return Outcome(name, "copy", (Diagnostic("info", name, None, f"a copy of {original}"),))


def read_batch(items: Iterable[Item], options: ReadOptions, stored: Stored) -> Batch:
    """Open, parse and normalize some files. Only a lack of memory costs more than one of them."""
    builder = TableBuilder()
    outcomes = [
        part if isinstance(part, Outcome) else _read(part, options.format, stored, builder)
        for item in items
        for part in opened(item, options.scope, stored)
    ]
    return Batch(builder.table(), outcomes)


def opened(item: Item, scope: Scope, stored: Stored) -> Iterator[Document | Outcome]:
    """A file's documents that need parsing, and the outcomes of its others."""
    if not isinstance(item, File):
        yield item
        return
    for found in documents_of(item, scope):
        yield outcome_of(found) if isinstance(found, Diagnostic) else screened(found, stored)


def screened(document: Document, stored: Stored) -> Document | Outcome:
    """A `known` outcome if the store has the log, or else the log with what it has grown from."""
    if known := stored.fingerprints:
        own = fingerprint(document.sha256, document.labels)
        if (place := bisect_left(known, own)) < len(known) and known[place] == own:
            outcome = Outcome(document.name, "known", entry=_entry(document, (), 0))
            return outcome._replace(unfit_tag_path=document.unfit_tag_path)
    beginnings = tuple(
        version.sha256
        for version in stored.versions(document.path) or ()
        if version.size < len(document.data)
        and hashlib.sha256(memoryview(document.data)[: version.size]).hexdigest() == version.sha256
    )
    return document._replace(earlier=beginnings) if beginnings else document


def _read(document: Document, format: str | None, stored: Stored, builder: TableBuilder) -> Outcome:
    try:
        detected = detect(document.data, format)
        if detected.reasons and document.refusal:
            return failure(document.name, document.refusal)
        if detected.reasons:
            outcome = add_rows(document, detected, builder)
            return outcome._replace(log=compressed(document.data)) if stored.keeps_logs else outcome
    except ParseError as error:
        return failure(document.name, str(error), error.line)
    except Exception as error:  # a format's fault must not cost the other files
        if is_lack_of_memory(error):
            raise MemoryError from error
        return failure(document.name, f"a fault in benchlab or one of its formats: {error!r}")
    severity: Literal["error", "info"] = "error" if document.is_named else "info"
    why = Diagnostic(severity, document.name, None, why_unrecognised(document, format))
    is_a_systems = "system" in dict(document.labels) and not (document.is_named or format)
    return outcome_of(why)._replace(unrecognised=_entry(document, (), 0) if is_a_systems else None)


def failed_log(entry: Entry) -> Outcome:
    """What becomes of an unrecognised file that has the name of a system's logs."""
    words = "the log holds no results" + ("" if entry.size else ": the file is empty")
    return Outcome(entry.path, "read", (Diagnostic("warning", entry.path, None, words),), entry)


def compressed(log: bytes) -> bytes:
    data: bytes = pa.Codec("zstd", 3).compress(log, asbytes=True)
    return data


def why_unrecognised(document: Document, format: str | None) -> str:
    if not document.data.strip():
        return "the file is empty"
    if format:
        return f"not of the format {format}"
    return "not recognised as the output of a benchmark that benchlab reads"


def add_rows(document: Document, detected: Detected, builder: TableBuilder) -> Outcome:
    """Give the builder a document's figures, and turn its problems into warnings."""
    builder.add(normalize(detected.figures), document, detected.formats)
    problems = [*((None, words) for words in document.warnings), *detected.problems]
    if (more := len(problems) - _MOST_WARNINGS) > 0:
        problems[_MOST_WARNINGS:] = [(None, f"{more} more warnings: see `benchlab explain`")]
    if not detected.figures:
        line, words = problems.pop(0) if problems else (None, "")
        problems.insert(0, (line, "the log holds no results" + (words and f": {words}")))
    warnings = tuple(Diagnostic("warning", document.name, *problem) for problem in problems)
    entry = _entry(document, tuple(detected.reasons), len(detected.figures))
    outcome = Outcome(document.name, "read", warnings, entry, not document.data.endswith(b"\n"))
    return outcome._replace(unfit_tag_path=document.unfit_tag_path)


def _entry(document: Document, formats: tuple[str, ...], rows: int) -> Entry:
    return Entry(
        path=document.path,
        sha256=document.sha256,
        size=len(document.data),
        labels=document.labels,
        formats=formats,
        revision=revision_of(formats),
        rows=rows,
        earlier=document.earlier,
        modified=None if document.modified is None else round(document.modified * 1e6),
    )
