"""The derived column `model`: the product's name, the same whichever tool printed it."""

import pyarrow as pa
import pyarrow.compute as pc

from benchlab._normalize.devices import UNKNOWN, Devices, Product, Stated
from benchlab._normalize.devices.names import names_a_product
from benchlab._normalize.tools import tool_named

from . import compact
from .cards import context_fact

MODEL = "model"
_STATED = ["tool", "compute_units", "clock_mhz", "memory_bytes", "device"]
COLUMNS = [*_STATED, "context"]  # that it is made of


def models(table: pa.Table, devices: Devices) -> pa.ChunkedArray:
    """Each row's model, or where none is known, its board's name or its `device` as printed."""
    return models_of(table, descriptions(table), devices)


def models_of(table: pa.Table, described: pa.ChunkedArray, devices: Devices) -> pa.ChunkedArray:
    """`models`, for a caller that has the table's `descriptions`."""
    known = compact.mapped(described, lambda text: product_of(devices, text).model, pa.string())
    return pc.coalesce(known, _boards(table), table["device"].cast(pa.string()))


def descriptions(table: pa.Table) -> pa.ChunkedArray:
    """Each row's facts as the lines of one text, so that like devices are looked up once."""
    cells = (table[name].cast(pa.string()) for name in _STATED)
    texts = pc.binary_join_element_wise(_boards(table), *cells, "\n", null_handling="replace")
    return texts.dictionary_encode()


def product_of(devices: Devices, description: str | None) -> Product:
    if description is None:
        return UNKNOWN
    board, tool, *numbers, name = description.split("\n", len(_STATED))
    units, clock, memory = (int(number) if number else None for number in numbers)
    # A suite notes the clock of the moment, which is the idle one as often as not.
    clock = None if tool_named(tool).is_suite else clock
    return devices.product(Stated(name, units, clock, memory, board)) if name else UNKNOWN


def _boards(table: pa.Table) -> pa.ChunkedArray:
    """The card's name, where `device` is its chip's. Some say only `AMD Radeon Graphics`."""

    def telling(board: str | None) -> str | None:
        return " ".join(board.split()) if board and names_a_product(board) else None

    return compact.mapped(context_fact(table, "board"), telling, pa.string())
