"""Making a store, and writing its parts."""

import os
import shutil
from collections.abc import Iterable
from pathlib import Path

import pyarrow as pa

from benchlab._errors import BenchlabError
from benchlab._sources.walk import STORE_LOCK, is_store
from benchlab._tables import compact, output
from benchlab._tables.atomic import DRAFT_SUFFIX, replacing, sync_folder
from benchlab._tables.folder import part_path, part_paths
from benchlab._tables.manifest import Entry, footer

_MADE_BY_THE_SYSTEM = {".DS_Store", "lost+found"}


def write_part(path: Path, table: pa.Table, entries: Iterable[Entry]) -> None:
    with replacing(path) as file:
        output.write([table], file, "parquet", lambda: footer(entries))


def check_usable(path: Path) -> None:
    """A store, an empty folder, or nothing yet."""
    if not path.exists():
        return
    if not path.is_dir():
        raise BenchlabError(f"{path}: it is a file, and a store is a folder")
    names = set(os.listdir(path))
    if STORE_LOCK not in names and names - _MADE_BY_THE_SYSTEM:
        raise BenchlabError(
            f"{path}: this folder is not a store, and not empty, so it is left alone"
        )


def create(path: Path) -> None:
    """A new folder appears with its first part in it, so that it can be read at every moment."""
    check_usable(path)
    if path.exists():
        (path / STORE_LOCK).touch()
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{os.urandom(6).hex()}{DRAFT_SUFFIX}")
    try:
        draft.mkdir()
        (draft / STORE_LOCK).touch()
        tidy(draft)
        draft.rename(path)
        sync_folder(path.parent)
    except OSError:
        if not is_store(path):  # else another import made it first
            raise
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def tidy(path: Path) -> None:
    """Under the lock: remove what a killed import left, and see that there is a part."""
    for draft in path.glob(f".*{DRAFT_SUFFIX}"):
        draft.unlink(missing_ok=True)
    if not part_paths(path):
        write_part(part_path(path, 1), compact.empty(), [])
