"""A store on disk: its part files and its lock."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from benchlab._errors import BenchlabError, cause
from benchlab._sources.walk import STORE_LOCK

from .saved import Saved, open_saved


def part_path(store: Path, number: int) -> Path:
    return store / f"part-{number:06}.parquet"


def part_paths(store: Path) -> list[Path]:
    return sorted(path for path in store.glob("*.parquet") if path.name[0] not in "._")


@contextmanager
def locked(store: Path, for_writing: bool) -> Iterator[None]:
    """Waits for the lock, which the system frees when its holder dies."""
    with open(store / STORE_LOCK, "ab" if for_writing else "rb") as file:
        _wait_for(file, for_writing)
        yield


def _wait_for(file: IO[bytes], exclusive: bool) -> None:
    if sys.platform == "win32":
        import msvcrt

        while True:
            try:
                msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
                return
            except PermissionError:
                time.sleep(0.1)
    else:
        import fcntl

        fcntl.flock(file, fcntl.LOCK_EX if exclusive else fcntl.LOCK_SH)


def open_part(path: Path) -> Saved:
    try:
        part = open_saved(os.fspath(path))
    except BenchlabError as error:
        raise BenchlabError(f"{path.name}: {error}") from error
    if part.entries is None:
        raise BenchlabError(f"{path.name}: it was {part.partial}, so is no part of a store")
    return part


def snapshot(store: Path) -> list[Saved]:
    """The parts as they are once no import is at work."""
    try:
        with locked(store, for_writing=False):
            return [open_part(path) for path in part_paths(store)]
    except OSError as error:
        raise BenchlabError(cause(error)) from error
