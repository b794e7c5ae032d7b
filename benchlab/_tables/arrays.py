"""Arrow arrays from Python lists. `pyarrow.array` would import pandas, which is slow to load."""

from array import array
from collections.abc import Sequence
from contextlib import suppress
from itertools import accumulate, repeat
from operator import is_not
from typing import Any

import pyarrow as pa

_TYPE_CODES = {pa.int32(): "i", pa.int64(): "q", pa.float64(): "d", pa.timestamp("us", "UTC"): "q"}


def build(values: Sequence[Any], of_type: pa.DataType) -> pa.Array:
    """None becomes null. Times are given in microseconds."""
    if code := _TYPE_CODES.get(of_type):
        with suppress(TypeError):  # a None: looking for one first would take as long again
            return pa.Array.from_buffers(
                of_type, len(values), [None, pa.py_buffer(array(code, values))]
            )
    elif of_type == pa.string():
        with suppress(TypeError):
            return pa.Array.from_buffers(of_type, len(values), [None, *_strings(values)])
    nulls = values.count(None)
    if nulls == len(values):
        return pa.nulls(nulls, of_type)
    valid = _bitmap(bytes(map(is_not, values, repeat(None))))
    children = None
    if code:
        buffers = [pa.py_buffer(array(code, [0 if value is None else value for value in values]))]
    elif of_type == pa.bool_():
        buffers = [_bitmap(bytes(map(bool, values)))]
    elif of_type == pa.string():
        buffers = _strings([value or "" for value in values])
    else:
        lists = [value or () for value in values]
        buffers = [_offsets(lists)]
        children = [build([item for items in lists for item in items], of_type.value_type)]
    return pa.Array.from_buffers(of_type, len(values), [valid, *buffers], nulls, children=children)


def indices(numbers: Sequence[int]) -> pa.Array:
    return pa.Array.from_buffers(
        pa.int32(), len(numbers), [None, pa.py_buffer(array("i", numbers))]
    )


def _strings(texts: Sequence[str]) -> list[pa.Buffer]:
    joined = "".join(texts)
    if joined.isascii():
        return [_offsets(texts), pa.py_buffer(joined.encode())]
    # A file's name need not be Unicode.
    encoded = [text.encode(errors="backslashreplace") for text in texts]
    return [_offsets(encoded), pa.py_buffer(b"".join(encoded))]


def _offsets(items: Sequence[Any]) -> pa.Buffer:
    return pa.py_buffer(array("i", list(accumulate(map(len, items), initial=0))))


def _bitmap(flags: bytes) -> pa.Buffer:
    digits = flags[::-1].translate(bytes.maketrans(b"\0\1", b"01"))
    return pa.py_buffer(int(digits, 2).to_bytes((len(flags) + 7) // 8, "little"))
