"""What a SOURCE is: a log, a folder, a glob, an archive, standard input, a table or a store."""

import glob
import hashlib
import io
import os
import re
import stat
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO, NamedTuple

from benchlab._errors import BenchlabError, Diagnostic, cause

from .globs import matches_any, with_slashes
from .labels import Labels, check_tag_path, labels_from_path, overlaid
from .unpack import MAX_SIZE, Skipped, Unpacked, is_table, unpack
from .walk import File, is_store, walk

STDIN = "-"


@dataclass(frozen=True)
class Scope:
    """Which files to take, and how to label them."""

    labels: Labels = ()
    tag_path: str | None = None
    exclude: tuple[str, ...] = ()
    max_size: int = MAX_SIZE

    def __post_init__(self) -> None:
        if not isinstance(self.max_size, int):
            raise BenchlabError(f"max_size is a number of bytes, not {self.max_size!r}")
        if self.tag_path is not None:
            check_tag_path(self.tag_path)


class Document(NamedTuple):
    """The unpacked bytes of one file."""

    name: str  # as the user would write it
    path: str  # absolute and resolved, with `!member` inside an archive
    data: bytes
    sha256: str
    modified: float | None = None
    labels: Labels = ()
    is_named: bool = True  # a file that was only come across may be passed over
    warnings: tuple[str, ...] = ()  # worth saying if it turns out to be a log
    refusal: str | None = None  # why it must fail if it turns out to be a log
    earlier: tuple[str, ...] = ()  # hashes of versions that it is known to have grown from


class TableFile(NamedTuple):
    """A store, or a Parquet or Arrow file; `data` holds one that came through a pipe."""

    name: str
    data: bytes | None = None


Found = Document | TableFile | Diagnostic


def document(name: str, data: bytes, labels: Labels = ()) -> Document:
    return Document(name, name, data, hashlib.sha256(data).hexdigest(), labels=labels)


def discover(source: str, scope: Scope) -> Iterator[Found]:
    """An `error` diagnostic is an input that failed, and any other one a file passed over."""
    if source == STDIN:
        if sys.stdin is None:
            yield Diagnostic("error", "<stdin>", None, "standard input is closed")
        else:
            yield from _stream(File("<stdin>", "<stdin>"), sys.stdin.buffer, scope)
    elif not os.path.lexists(source) and any(character in source for character in "*?["):
        names = sorted(glob.glob(os.path.expanduser(source), recursive=True))
        if not names:
            yield Diagnostic("error", source, None, "no file matches this pattern")
        # "**" finds a folder's files by itself.
        for name in (n for n in names if "**" not in source or not os.path.isdir(n)):
            if not matches_any(name, scope.exclude, re.split(r"[*?[]", source)[0]):
                yield from _path(name, scope, is_named=False)
    else:
        yield from _path(source if os.path.lexists(source) else os.path.expanduser(source), scope)


def _path(name: str, scope: Scope, is_named: bool = True) -> Iterator[Found]:
    path = os.path.realpath(name)
    if matches_any(path, scope.exclude, below=path):
        return
    if is_store(name):
        yield TableFile(name)
    elif os.path.isdir(name):
        for found in walk(name, scope.exclude):
            if isinstance(found, File):
                yield from _file(found, scope, is_named=False, may_be_table=False)
            else:
                yield found
    elif is_named or os.path.isfile(name):
        yield from _file(File(name, path), scope, is_named, may_be_table=True)


def _file(file: File, scope: Scope, is_named: bool, may_be_table: bool) -> Iterator[Found]:
    try:
        with open(file.name, "rb", buffering=0) as stream:
            status = os.fstat(stream.fileno())
            if not stat.S_ISREG(status.st_mode):
                yield from _stream(File(file.name, f"<{file.name}>"), stream, scope)
                return
            if may_be_table and is_table(stream.read(8)):
                yield TableFile(file.name)
                return
            if may_be_table:
                stream.seek(0)
            for item in unpack(stream, status.st_mtime, scope.max_size):
                yield from _found(file, item, scope, is_named)
    except OSError as error:
        yield Diagnostic("error", file.name, None, cause(error))


def _stream(file: File, stream: IO[bytes], scope: Scope) -> Iterator[Found]:
    buffered = stream if isinstance(stream, io.BufferedReader) else io.BufferedReader(stream)  # type: ignore[type-var]
    if is_table(buffered.peek(8)):
        yield TableFile(file.name, buffered.read())
        return
    for item in unpack(buffered, None, scope.max_size):
        yield from _found(file, item, scope, is_named=True)


def _found(file: File, item: Unpacked | Skipped, scope: Scope, is_named: bool) -> Iterator[Found]:
    name, path = file.name + item.member, file.path + item.member
    if item.member and matches_any(path, scope.exclude, below=file.path):
        return
    if isinstance(item, Skipped):
        yield item.diagnostic(file.name, is_named)
        return
    labels, warnings = scope.labels, [item.damage] if item.damage else []
    refusal = None
    if scope.tag_path:
        spelled = with_slashes(os.path.abspath(file.name) + item.member)
        try:
            from_path = labels_from_path(scope.tag_path, spelled)
        except BenchlabError as error:
            from_path, refusal = (), str(error)
        if from_path is None:
            warnings.append(f"its path is not of the form '{scope.tag_path}', so gave no labels")
        labels = overlaid(from_path or (), labels)
    sha256 = hashlib.sha256(item.data).hexdigest()
    is_named = is_named and not item.member
    yield Document(
        name, path, item.data, sha256, item.modified, labels, is_named, tuple(warnings), refusal
    )
