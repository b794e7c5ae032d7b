"""Finding the results in a log too large to parse whole."""

from bisect import bisect_left
from collections.abc import Callable

from benchlab._text import excerpt
from benchlab._text.lines import Text

from .recognised import Recognised

_MANY_BLOCKS = 64

Read = Callable[[Text], Recognised]


def read_excerpts(data: bytes, markers_in: Callable[[str], list[str]], read: Read) -> Recognised:
    """Reads ever further past the markers, for as long as figures go on."""
    marked = excerpt.marked_blocks(data, markers_in)
    chatter = [m for m, blocks in marked.items() if _is_chatter(data, blocks, read)]
    blocks = sorted({block for m in marked if m not in chatter for block in marked[m]})
    result, reach = Recognised(), 1
    while blocks:
        part = excerpt.excerpt(data, blocks, reach)
        result = read(part.text)
        lines = sorted(figure.line or 0 for figure in result.parsed.figures)
        if all(bisect_left(lines, e.start) == bisect_left(lines, e.stop) for e in part.edges):
            break
        reach *= 8
    for marker in chatter:
        result.parsed.warn(None, f"{marker!r} stands all over this log, so was no sign of a result")
    return result


def _is_chatter(data: bytes, blocks: list[int], read: Read) -> bool:
    """Whether another program prints this marker all the time, as judged by four samples."""
    if len(blocks) < _MANY_BLOCKS:
        return False
    samples = (excerpt.excerpt(data, [blocks[len(blocks) * n // 5]], 0).text for n in range(1, 5))
    return sum(bool(read(sample).parsed.figures) for sample in samples) < 2
