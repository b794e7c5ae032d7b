"""The files of a folder, in a fixed order."""

import os
from collections.abc import Iterator, Sequence
from operator import attrgetter
from typing import NamedTuple

from benchlab._errors import Diagnostic, cause

from .globs import matches_any

STORE_LOCK = "_benchlab.lock"  # the file that makes a folder a store
_VERSION_CONTROL = (".git", ".hg", ".svn")


class File(NamedTuple):
    name: str  # as the user would write it
    path: str  # absolute, with links resolved


def is_store(folder: str | os.PathLike[str]) -> bool:
    return os.path.isfile(os.path.join(folder, STORE_LOCK))


def walk(folder: str, exclude: Sequence[str]) -> Iterator[File | Diagnostic]:
    """Links that lead out of the folder are followed. No folder is entered twice, and no store."""
    root = os.path.realpath(folder)
    visited, pending = {root}, [_listing(File(folder, root))]
    while pending:
        item = next(pending[-1], None)
        if item is None:
            pending.pop()
        elif isinstance(item, Diagnostic):
            yield item
        elif item[0].name not in _VERSION_CONTROL and not matches_any(item[1], exclude, item[1]):
            found = _examine(*item, root)
            if not (isinstance(found, File) and item[0].is_dir()):
                yield found
            elif found.path not in visited:
                visited.add(found.path)
                pending.append(_listing(found))


def _listing(folder: File) -> Iterator[tuple[os.DirEntry[str], str] | Diagnostic]:
    try:
        entries = sorted(os.scandir(folder.name), key=attrgetter("name"))
    except OSError as error:
        yield Diagnostic("error", folder.name, None, cause(error))
    else:
        yield from ((entry, os.path.join(folder.path, entry.name)) for entry in entries)


def _examine(entry: os.DirEntry[str], path: str, root: str) -> File | Diagnostic:
    if entry.is_symlink():
        try:
            entry.stat()
        except OSError as error:
            return Diagnostic("warning", entry.path, None, f"a broken link: {cause(error)}")
        path = os.path.realpath(path)
        if (path + os.sep).startswith(os.path.join(root, "")):
            return Diagnostic("info", entry.path, None, "a link to what is read under its own name")
    if entry.is_dir() and is_store(path):
        return Diagnostic("info", entry.path, None, "a store is read only when it is named")
    if entry.is_file() or entry.is_dir():
        return File(entry.path, path)
    return Diagnostic("info", entry.path, None, "not a regular file")
