"""The files of a folder, in a fixed order."""

import os
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from benchlab._errors import Diagnostic, cause

STORE_LOCK = "_benchlab.lock"  # the file that makes a folder a store
_VERSION_CONTROL = (".git", ".hg", ".svn")


class File(NamedTuple):
    name: str  # as the user would write it
    path: str  # absolute, with links resolved


def is_store(folder: str | os.PathLike[str]) -> bool:
    return os.path.isfile(os.path.join(folder, STORE_LOCK))


def matches_any(path: str, globs: Sequence[str]) -> bool:
    """Whether a glob matches the whole path, its end, or a folder or archive that holds it."""
    if not globs:
        return False
    path = "/" + path.replace(os.sep, "/").replace("!", "/").lstrip("/")
    patterns = (glob.replace(os.sep, "/").replace("!", "/").replace("[/", "[!") for glob in globs)
    return any(
        fnmatchcase(path, lead + pattern.removeprefix("./").strip("/") + tail)
        for pattern in patterns
        for lead in (["/"] if pattern.startswith("/") else ["/", "*/"])
        for tail in ("", "/*")
    )


def walk(folder: str, exclude: Sequence[str]) -> Iterator[File | Diagnostic]:
    """Links are followed, but no folder is entered twice, and no store at all."""
    visited = set()
    pending: list[File | os.DirEntry[str]] = [File(folder, os.path.realpath(folder))]
    parents = {}
    while pending:
        item = pending.pop()
        if isinstance(item, File):
            if item.path not in visited:
                visited.add(item.path)
                try:
                    entries = sorted(os.scandir(item.name), key=_name, reverse=True)
                except OSError as error:
                    yield Diagnostic("error", item.name, None, cause(error))
                    continue
                parents.update(dict.fromkeys(entries, item.path))
                pending += entries
            continue
        path = os.path.join(parents.pop(item), item.name)
        if item.name in _VERSION_CONTROL or matches_any(path, exclude):
            continue
        found = _examine(item, os.path.realpath(path) if item.is_symlink() else path)
        if isinstance(found, File) and item.is_dir():
            pending.append(found)
        else:
            yield found


def _name(entry: os.DirEntry[str]) -> str:
    return entry.name


def _examine(entry: os.DirEntry[str], path: str) -> File | Diagnostic:
    try:
        if entry.is_file():
            return File(entry.path, path)
        if entry.is_dir():
            reason = "a store is read only when it is named"
            return (
                Diagnostic("info", entry.path, None, reason)
                if is_store(path)
                else File(entry.path, path)
            )
        entry.stat()
    except OSError as error:
        return Diagnostic("warning", entry.path, None, f"a broken link: {cause(error)}")
    return Diagnostic("info", entry.path, None, "not a regular file")
