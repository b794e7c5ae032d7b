"""Putting the user's labels on runs, and making the runs' ids.

A `run_id` is `CONTENT-POSITION[-LABELS]`: the start of the source's hash, the run's place in the
source, and a hash of the labels if there are any. So one log under two labels gives two runs.
"""

import hashlib
import json
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from typing import Any

import pyarrow as pa

from benchlab._schema import SCHEMA
from benchlab._sources.labels import COLUMN_LABELS, Labels, overlaid
from benchlab.parsers.fields import timestamp
from benchlab.parsers.records import flat_json

from . import arrays, compact
from .manifest import Entry

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_LABELLED = ("run_id", *COLUMN_LABELS, "context", "tags")


def microseconds(time: datetime | None) -> int | None:
    """Microseconds since 1970. A time without a zone is taken as UTC."""
    if time is None:
        return None
    return (time.replace(tzinfo=time.tzinfo or UTC) - _EPOCH) // timedelta(microseconds=1)


def run_id(sha256: str, position: int) -> str:
    return f"{sha256[:16]}-{position}"


def source_of_run(run_id: str) -> str:
    """The id without the run's position: what all runs of one source share."""
    content, _, *labels = run_id.split("-")
    return "-".join([content, *labels])


def source_of_entry(entry: Entry) -> str:
    """What `source_of_run` gives for each of this source's runs."""
    return entry.sha256[:16] + (f"-{_digest(entry.labels)}" if entry.labels else "")


@lru_cache(maxsize=1024)
def _digest(labels: Labels) -> str:
    return hashlib.sha256(json.dumps(labels).encode()).hexdigest()[:12]


def apply_labels(cells: dict[str, Any], labels: Labels, had: Labels | None = ()) -> None:
    """Label a run in place. `cells` holds its values by column, with `context` as a dict.

    `had` are the labels that the run had before, or None if only their digest in `run_id` is known.
    What the log stated of a column that a label replaces is kept in `context`.
    """
    content, position, *digest = cells["run_id"].split("-")
    had = tuple(("", old) for old in digest) if had is None else had
    cells["run_id"] = f"{content}-{position}-{_digest(overlaid(had, labels))}"
    for key, value in labels:
        if key in COLUMN_LABELS:
            stated = cells[key]
            if stated is not None and key not in dict(had):
                stated = stated.isoformat() if isinstance(stated, datetime) else stated
                cells["context"] = {f"reported_{key}": stated, **cells["context"]}
            cells[key] = timestamp(value) if key == "measured_at" else value
    tags = tuple(json.loads(cells["tags"]).items()) if cells["tags"] else ()
    cells["tags"] = flat_json(
        pair for pair in overlaid(tags, labels) if pair[0] not in COLUMN_LABELS
    )


def relabelled(table: pa.Table, labels: Labels, had: Labels | None) -> pa.Table:
    """Add labels to a compact table's rows. Rows that agree in `_LABELLED` are done together."""
    if not table.num_rows:
        return table
    places: dict[tuple[Any, ...], int] = {}
    old = compact.tuples(table, _LABELLED)
    codes = arrays.build([places.setdefault(row, len(places)) for row in old], pa.int32())
    rows = [dict(zip(_LABELLED, row, strict=True)) for row in places]
    for cells in rows:
        cells["context"] = json.loads(cells["context"] or "{}")
        apply_labels(cells, labels, had)
        cells["context"] = flat_json(cells["context"].items())
        cells["measured_at"] = microseconds(cells["measured_at"])
    for name in _LABELLED:
        column = arrays.build([cells[name] for cells in rows], SCHEMA.field(name).type)
        column = column.dictionary_encode() if column.type == pa.string() else column
        table = table.set_column(SCHEMA.get_field_index(name), name, column.take(codes))
    return table
