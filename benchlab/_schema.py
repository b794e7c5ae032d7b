"""The table: one row per figure, or per test that gave none. Unknown is null."""

from typing import NamedTuple

import pyarrow as pa

# Raise it with any change to COLUMNS or to the manifest, and migrate older files on reading.
SCHEMA_VERSION = 1
VERSION_KEY = "benchlab.schema_version"


class Column(NamedTuple):
    name: str
    type: pa.DataType
    meaning: str


def _list_of(item: pa.DataType) -> pa.DataType:
    return pa.list_(pa.field("element", item))  # Parquet's own name, so it survives a round trip


_TEXT = pa.string()
_TIME = pa.timestamp("us", "UTC")

COLUMNS = (
    Column(
        "run_id",
        _TEXT,
        "One device (or Phoronix system) measured once. Made of the source's content, "
        "the position in it and your labels, never its path.",
    ),
    Column("system", _TEXT, "The machine's or run's label."),
    Column("device", _TEXT, "The device under test, as printed."),
    Column("test", _TEXT, "The title as printed, without unit or version."),
    Column("variant", _TEXT, "The row's label as printed."),
    Column("metric", _TEXT, "What the figure means; null for a test that the catalogue lacks."),
    Column(
        "case_key",
        _TEXT,
        "What was measured, such as `compute.fp32/float4`. Never null, and equal across "
        "the forms and versions of one tool.",
    ),
    Column("value", pa.float64(), "The figure, in `unit`."),
    Column("unit", _TEXT, "The normalized unit."),
    Column("status", _TEXT, "`ok`, `unsupported`, `skipped`, `failed`, `superseded` or `invalid`."),
    Column("findings", _list_of(_TEXT), "The plausibility rules that fired."),
    Column("note", _TEXT, "The reason or remark, in words."),
    Column("higher_is_better", pa.bool_(), "The figure's direction."),
    Column("data_type", _TEXT, "`fp32`, `int8`, `complex64` and so on."),
    Column("vector_width", pa.int32(), "Lanes."),
    Column("params", _TEXT, "JSON: the arguments that define the case."),
    Column("statistic", _TEXT, "`mean`, `median` or `best`."),
    Column("samples", _list_of(pa.float64()), "The repeats, in `unit`."),
    Column("reported_value", _TEXT, "The figure as printed."),
    Column("reported_unit", _TEXT, "Its unit as printed."),
    Column("tool", _TEXT, "The program that measured it."),
    Column("tool_version", _TEXT, "That program's version."),
    Column("test_version", _TEXT, "The version of the test or kernel."),
    Column("backend", _TEXT, "`OpenCL`, `CUDA`, `Vulkan` and so on."),
    Column("platform", _TEXT, "The OpenCL platform."),
    Column("vendor", _TEXT, "The device's vendor, as stated."),
    Column("driver", _TEXT, "The driver's version."),
    Column("os", _TEXT, "The operating system."),
    Column("device_index", pa.int32(), "The device's number, where the tool states one."),
    Column("compute_units", pa.int32(), "The device's compute units."),
    Column("clock_mhz", pa.int32(), "The device's stated clock."),
    Column("memory_bytes", pa.int64(), "The device's memory."),
    Column("context", _TEXT, "JSON: every other fact stated of the machine, device or method."),
    Column("tags", _TEXT, "JSON: your own labels."),
    Column("measured_at", _TIME, "When it ran. A time without a zone is taken as UTC."),
    Column("source_modified", _TIME, "The file's modification time."),
    Column("source", _TEXT, "The file's absolute path; `archive!member` inside an archive."),
    Column("source_sha256", _TEXT, "The hash of its unpacked bytes."),
    Column("line", pa.int32(), "The figure's line, from 1; null for JSON and XML."),
    Column("format", _TEXT, "The format that read it."),
)

SCHEMA = pa.schema(
    [(column.name, column.type) for column in COLUMNS],
    metadata={VERSION_KEY: str(SCHEMA_VERSION)},
)
