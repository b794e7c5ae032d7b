"""clpeak's CSV, read by the names in its header."""

from collections.abc import Iterator
from itertools import chain, pairwise

from ...documents import HEAD, csv_rows
from ...fields import is_number
from ...records import Parsed
from .entries import Entry, add_entries

_REQUIRED = {"platform", "device", "test", "metric", "unit", "value"}
_FIRST_COLUMNS = ("format_version", "platform")  # from 2.0.0, and before


def _header(cells: list[str]) -> list[str] | None:
    names = [cell.lower().replace(" ", "_") for cell in cells]
    for first in _FIRST_COLUMNS:  # it touches the end of a file that lacked its last newline
        if first not in names and (ends := [n for n in names if n.endswith(first)]):
            names = [first, *names[names.index(ends[0]) + 1 :]]
    return names if _REQUIRED.issubset(names) else None


def claims(text: str) -> bool:
    head = text[:HEAD]
    if not any(word in head for word in ("metric", "Metric", "METRIC")):
        return False
    return any(_header(cells) for _, cells in csv_rows(head, Parsed()))


def parse(text: str) -> Parsed:
    parsed = Parsed()
    add_entries(parsed, _entries(text, parsed))
    return parsed


def _shows_whole(names: list[str], cells: list[str]) -> bool:
    last = max(map(names.index, _REQUIRED))
    has_four_decimals = names[last] == "value" and len(cells[-1].partition(".")[2]) == 4
    return len(cells) > last + 1 or (len(cells) == last + 1 and has_four_decimals)


def _is_lone_number(cells: list[str]) -> bool:
    return is_number(cells[0]) and not any(cells[1:])


def _entries(text: str, parsed: Parsed) -> Iterator[tuple[int, Entry]]:
    cut_line = None if text.endswith("\n") else text.count("\n") + 1
    names: list[str] = []
    for (line, cells), (_, below) in pairwise(chain(csv_rows(text, parsed), [(0, [""])])):
        if header := _header(cells):
            names = header
            parsed.facts.append(line)
            if (len(names), len(names[0])) != (len(cells), len(cells[0])):
                parsed.warn(line, "the text in front of this header was not read")
        elif not names:
            continue
        elif line == cut_line and not _shows_whole(names, cells):
            parsed.warn_cut(line)
        elif _is_lone_number(below) and not _shows_whole(names, cells):
            parsed.warn(line, "not read: the digits below may be the end of this row's figure")
        elif any(cells[len(names) :]) or len(cells) <= names.index("unit"):
            if sum(map(bool, cells)) > 1:
                parsed.warn(line, f"not read: {len(cells)} cells under {len(names)} column names")
        else:
            # Of two columns of one name, the first is clpeak's and the second was added.
            entry = dict(reversed(list(zip(names, cells, strict=False))))
            if not entry.get("format_version", "0").isdigit() or is_number(entry["unit"]):
                parsed.warn(line, "not read: this is no row of clpeak's")
            # An unquoted decimal comma moves the fraction into the next column.
            elif entry.get("value") and entry.get("reason", "").isdigit():
                parsed.warn(line, "not read: the figure seems split by a decimal comma")
            else:
                yield line, entry
