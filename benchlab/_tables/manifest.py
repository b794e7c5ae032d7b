"""The list of its sources that each of benchlab's tables carries in its footer."""

import base64
import json
import zlib
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from benchlab._errors import BenchlabError
from benchlab._schema import SCHEMA_VERSION, VERSION_KEY
from benchlab._sources.labels import Labels

SOURCES_KEY = "benchlab.sources"
PARTIAL_KEY = "benchlab.partial"


class Entry(NamedTuple):
    """One source. Its rows stand together, and the sources in the manifest's order."""

    path: str
    sha256: str
    size: int
    labels: Labels
    formats: tuple[str, ...]
    revision: int  # of the code that read it
    rows: int
    earlier: tuple[str, ...] = ()  # hashes of the versions that it replaced

    @property
    def identity(self) -> tuple[str, Labels]:
        """Sources that agree in this give the same rows."""
        return self.sha256, self.labels


def footer(entries: Iterable[Entry], partial: str | None = None) -> dict[str, str]:
    """`partial` says why the table does not hold its sources' rows as they were read."""
    metadata = {VERSION_KEY: str(SCHEMA_VERSION)}
    if partial:
        return {**metadata, PARTIAL_KEY: partial}
    # Compressed, since every reader of the file loads it, and Parquet's refuse one over 100 MB.
    packed = zlib.compress(json.dumps(list(entries), separators=(",", ":")).encode(), 1)
    return {**metadata, SOURCES_KEY: base64.b64encode(packed).decode()}


def check_version(metadata: Mapping[bytes, bytes]) -> None:
    version = metadata.get(VERSION_KEY.encode(), b"")
    if not version.isdigit():
        raise BenchlabError("a table that benchlab did not write")
    if int(version) > SCHEMA_VERSION:
        raise BenchlabError(
            f"it has schema version {int(version)}, and this benchlab reads up to "
            f"version {SCHEMA_VERSION}: upgrade benchlab"
        )


def entries_in(metadata: Mapping[bytes, bytes]) -> list[Entry] | None:
    if SOURCES_KEY.encode() not in metadata:
        return None
    try:
        rows = json.loads(zlib.decompress(base64.b64decode(metadata[SOURCES_KEY.encode()])))
        return [
            Entry(
                path, sha, size, tuple(map(tuple, labels)), tuple(by), revision, count, tuple(old)
            )
            for path, sha, size, labels, by, revision, count, old in rows
        ]
    except (ValueError, TypeError, zlib.error) as error:
        raise BenchlabError("its list of sources is damaged") from error
