"""Comma-separated text that a spreadsheet has saved again in its own way."""

import csv
import io
import re

from .lines import Text, from_lines

_PADDING = re.compile(r",(?<!,,),+$", re.MULTILINE)
_DECIMAL_COMMA = re.compile(r"[-+]?(?:\d{1,3}(?:[. ']\d{3})+|\d+),\d+(?:[eE][-+]?\d+)?")
_GROUPED = re.compile(r"[-+]?\d{1,3}(?:(?:[, ']\d{3})+\.\d+|(?:[, ']\d{3}){2,})")
_DECIMAL_POINT = re.compile(r"[-+]?\d+\.\d+(?:[eE][-+]?\d+)?")
_MAY_BE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")


def without_padding(text: Text) -> Text:
    """Spreadsheets fill every row up to the widest with empty cells."""
    return text.rewritten(_PADDING.sub("", text.content)) if ",,\n" in text.content else text


def as_plain_csv(text: Text) -> Text | None:
    """The text with commas between cells and points in numbers; None if it has them already."""
    content = text.content
    separator = max(";\t", key=content.count)
    if content.count(separator) < max(2, content.count("\n") / 4):
        separator = ","
    if separator == "," and '"' not in content:
        return None
    rows = []
    reader = csv.reader(io.StringIO(content), delimiter=separator)
    try:
        for row in reader:
            rows.append((reader.line_num - sum(cell.count("\n") for cell in row), row))
    except csv.Error:
        return None
    cells = [cell.strip() for _, row in rows for cell in row]
    commas_are_decimal = _commas_are_decimal(cells, separator)
    lines = [(text.number(line), _plain_row(row, commas_are_decimal)) for line, row in rows]
    return from_lines([*lines, (lines[-1][0], "")] if content.endswith("\n") else lines)


def _commas_are_decimal(cells: list[str], separator: str) -> bool | None:
    """None where nothing tells whether `1,234` is a thousand times `1.234`."""
    if any(_DECIMAL_COMMA.fullmatch(c) and not _MAY_BE_THOUSANDS.fullmatch(c) for c in cells):
        return True
    if any(_GROUPED.fullmatch(cell) for cell in cells):
        return False
    return True if separator == ";" and not any(map(_DECIMAL_POINT.fullmatch, cells)) else None


def _plain_row(row: list[str], commas_are_decimal: bool | None) -> str:
    while row and not row[-1].strip():
        row.pop()
    return ",".join(_plain_cell(cell.replace("\n", " "), commas_are_decimal) for cell in row)


def _plain_cell(cell: str, commas_are_decimal: bool | None) -> str:
    number = cell.strip()
    if commas_are_decimal and _DECIMAL_COMMA.fullmatch(number):
        return re.sub(r"[. ']", "", number).replace(",", ".")
    if _GROUPED.fullmatch(number) or (
        commas_are_decimal is False and _MAY_BE_THOUSANDS.fullmatch(number)
    ):
        return re.sub(r"[, ']", "", number)
    return '"' + cell.replace('"', '""') + '"' if "," in cell or '"' in cell else cell
