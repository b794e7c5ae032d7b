"""What `run` shows of its own tests: the devices and the figures."""

import json
import math
import sys
from collections.abc import Sequence
from itertools import groupby
from operator import itemgetter
from textwrap import fill
from typing import Any

import pyarrow as pa

from benchlab._normalize.metrics import METRICS
from benchlab._runner.devices import choose
from benchlab._runner.messages import DeviceInfo
from benchlab._tables.escape import printable
from benchlab._wording import counted, rescaled

from . import terminal

Row = dict[str, Any]

_COLUMNS = [
    *("run_id", "device_index", "device", "platform", "driver", "compute_units", "clock_mhz"),
    *("memory_bytes", "metric", "test", "value", "unit", "vector_width", "status", "note"),
    "context",
]
_FAMILIES = {"compute": "Arithmetic", "memory": "Memory", "transfer": "Transfers"}
_STYLES = {"ok": None, "invalid": "red", "failed": "red"}
_LINE = "{:<28}{:>11} {:<8}{:>6}{:>8}  {}"


def print_devices(devices: Sequence[DeviceInfo]) -> None:
    default = choose(devices, ())
    for device in devices:
        mark = ", measured by default" if device in default else ""
        _print(f"{device.index}  {device.name} ({device.kind}{mark})", "bold")
        _print(f"   {_facts(vars(device))}")


def print_figures(table: pa.Table) -> None:
    runs = groupby(table.select(_COLUMNS).to_pylist(), itemgetter("run_id"))
    for number, (_, rows) in enumerate(runs):
        if number:
            print()
        _print_run(list(rows))


def _print_run(rows: list[Row]) -> None:
    _print(f"{rows[0]['device']} (device {rows[0]['device_index']})", "bold")
    _print(_facts(rows[0]), "dim")
    notes = list(dict.fromkeys(note for row in rows for note in _notes(row)))
    titles = ("median", "", "width", "spread", "")
    for family, members in groupby(rows, lambda row: METRICS[row["metric"]].family):
        print()
        _print(_LINE.format(_FAMILIES.get(family, family.title()), *titles), "bold")
        titles = ("", "", "", "", "")
        for row in members:
            mark = "".join(f"[{notes.index(note) + 1}]" for note in _notes(row))
            _print(_line(row, mark), _STYLES.get(row["status"], "dim"))
    if notes:
        print()
    for number, note in enumerate(notes, 1):
        _print(f"[{number}] {note}", "dim")


def _notes(row: Row) -> list[str]:
    return list(filter(None, (row["note"] or "").split("; ")))


def _line(row: Row, mark: str) -> str:
    number, unit, spread = row["status"], "", ""
    if row["value"] is not None:
        value, unit = rescaled(row["value"], row["unit"], rates=True)
        number = f"{value:.{max(0, 3 - math.floor(math.log10(value)))}f}"
        spread = f"{float(json.loads(row['context'])['spread']):.1%}"
        mark = mark if row["status"] == "ok" else f"{row['status']} {mark}"
    return _LINE.format(f"  {row['test']}", number, unit, row["vector_width"] or "", spread, mark)


def _facts(device: Row) -> str:
    gibibytes = device["memory_bytes"] / 2**30
    facts = (
        device["platform"],
        device["driver"] and f"driver {device['driver']}",
        counted(device["compute_units"], "unit"),
        device["clock_mhz"] and f"{device['clock_mhz']} MHz",
        f"{gibibytes:.3g} GiB" if gibibytes < 100 else f"{gibibytes:.0f} GiB",
    )
    return ", ".join(filter(None, facts))


def _print(text: str, style: str | None = None) -> None:
    wrapped = fill(printable(text.rstrip()), max(terminal.width(), 80), subsequent_indent="    ")
    print(terminal.styled(wrapped, style, sys.stdout))
