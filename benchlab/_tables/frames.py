"""Tables as pandas sees them."""

import os
from typing import TYPE_CHECKING

import pyarrow as pa
import pyarrow.compute as pc

from benchlab._normalize.devices import Devices

from . import compact
from .cards import CARD, cards
from .models import MODEL, models
from .wide import wide_columns, widened

if TYPE_CHECKING:
    import pandas as pd


def file_name(source: str | None) -> str:
    return os.path.basename(source or "") or "unknown"


def labels(table: pa.Table) -> pa.ChunkedArray:
    """What to call each row's device: its name, else its system, else its file's name."""
    names = pc.coalesce(table["device"].cast(pa.string()), table["system"].cast(pa.string()))
    if not names.null_count:
        return names
    return pc.coalesce(names, compact.mapped(table["source"], file_name, pa.string()))


def to_frame(table: pa.Table, devices: Devices) -> "pd.DataFrame":
    """A frame with nullable types, a column for each param and tag, and the derived columns."""
    import pandas as pd

    nullable = {
        pa.string(): pd.StringDtype(),
        pa.bool_(): pd.BooleanDtype(),
        pa.int32(): pd.Int32Dtype(),
        pa.int64(): pd.Int64Dtype(),
        pa.float64(): pd.Float64Dtype(),
    }
    table = widened(table, wide_columns([table])).append_column("label", labels(table))
    table = table.append_column(CARD, cards(table)).append_column(MODEL, models(table, devices))
    frame: pd.DataFrame = compact.expanded(table).to_pandas(types_mapper=nullable.get)
    return frame
