"""The parts of a huge log that can hold results, so that the rest is never decoded or parsed."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

from .decode import decode
from .lines import Text

LARGE = 4 * 2**20  # smaller logs are parsed whole
_BLOCK = 2**17
_OVERLAP = 256  # more than any marker's length


class Excerpt(NamedTuple):
    text: Text
    edges: list[range]  # lines at the end of a part: a figure there shows that more may follow


def marked_blocks(data: bytes, markers_in: Callable[[str], list[str]]) -> dict[str, list[int]]:
    """The numbers of the blocks in which each marker stands."""
    blocks = defaultdict(list)
    for start in range(0, len(data), _BLOCK):
        for marker in markers_in(data[start : start + _BLOCK + _OVERLAP].decode("latin-1")):
            blocks[marker].append(start // _BLOCK)
    return blocks


def _spans(blocks: list[int], reach: int) -> Iterator[tuple[int, int]]:
    start, end = blocks[0] - 1, blocks[0] + reach + 1
    for block in blocks:
        if block - 1 > end:
            yield max(start, 0) * _BLOCK, end * _BLOCK
            start = block - 1
        end = block + reach + 1
    yield max(start, 0) * _BLOCK, end * _BLOCK


def excerpt(data: bytes, blocks: list[int], reach: int) -> Excerpt:
    """Whole lines, from one block before each marked one to `reach` blocks after it."""
    parts, edges = [], []
    numbers: list[int] = []
    line, counted = 1, 0
    for near, far in _spans(blocks, reach):
        start = data.find(b"\n", near, near + _BLOCK) + 1 or near if near else 0
        is_last = far >= len(data)
        end = len(data) if is_last else data.rfind(b"\n", start, far) + 1 or start
        line, counted = line + data.count(b"\n", counted, start), start
        last = line + data.count(b"\n", start, end)
        numbers += range(line, last)
        parts.append(decode(data[start:end]))
        if not is_last:
            edges.append(range(last - data.count(b"\n", max(start, end - _BLOCK // 2), end), last))
    return Excerpt(Text("".join(parts), [*numbers, last]), edges)
