"""The derived column `card`, which tells a system's devices apart, and a card's address."""

import json
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc

from benchlab._normalize.tools import tool_named

from . import compact
from .wide import members

CARD = "card"
COLUMNS = ["tags", "device_index", "context", "run_id", "tool", "device"]  # `cards` reads these
POSITION = "position"  # in `context`, where it is not the run's place in its source


def cards(table: pa.Table) -> pa.ChunkedArray:
    """The tag `card`, else the number that the tool states, else the position in its invocation.

    Null for a run of many cards, and for a suite's row that names no device.
    """

    def has_trait(trait: str) -> pa.ChunkedArray:
        return compact.mapped(table["tool"], lambda n: getattr(tool_named(n), trait), pa.bool_())

    is_suite = has_trait("is_suite")
    position = pc.if_else(pc.or_(has_trait("is_workload"), is_suite), "0", _places(table))
    position = pc.coalesce(context_fact(table, POSITION), position)
    has_none = pc.or_(has_trait("spans_cards"), pc.and_(is_suite, table["device"].is_null()))
    stated = pc.coalesce(table["device_index"].cast(pa.string()), position)
    return pc.coalesce(card_tags(table), pc.if_else(has_none, None, stated))


def _places(table: pa.Table) -> pa.ChunkedArray:
    """Each run's place in its source, which stands behind the first dash of its id."""
    ids = pc.binary_join_element_wise(table["run_id"].cast(pa.string()), "", "-")
    return pc.list_element(pc.split_pattern(ids, "-", max_splits=2), 1)


def card_tags(table: pa.Table) -> pa.ChunkedArray:
    return compact.mapped(table["tags"], lambda tags: members(tags).get(CARD), pa.string())


def addresses(table: pa.Table) -> pa.ChunkedArray:
    """Each row's PCI address, or else its UUID, where the tool states one."""
    return pc.coalesce(context_fact(table, "pci"), context_fact(table, "uuid"))


def hosts(table: pa.Table) -> pa.ChunkedArray:
    """The nodes that a run of many cards took, joined by commas."""
    return context_fact(table, "hosts")


def context_fact(table: pa.Table, name: str) -> pa.ChunkedArray:
    return compact.mapped(table["context"], partial(_member, name), pa.string())


def _member(name: str, context: str | None) -> str | None:
    # Searching first spares decoding a sweep's many contexts.
    return json.loads(context).get(name) if context and f'"{name}":' in context else None
