"""Finding the formats' markers in a text."""

from collections.abc import Iterable
from functools import cached_property, lru_cache

from ahocorasick_rs import AhoCorasick, Implementation, MatchKind

from .lines import pieces


class MarkerSearch:
    """Looks for all markers in one pass, so that a further format costs no time."""

    def __init__(self, markers: Iterable[str]) -> None:
        self._markers = list(markers)

    @cached_property
    def _every_match(self) -> AhoCorasick:
        return AhoCorasick(self._markers, implementation=Implementation.DFA)

    @cached_property
    def _leftmost_match(self) -> AhoCorasick:
        """It misses a marker that overlaps another, but for a few markers is five times as fast."""
        return AhoCorasick(self._markers, MatchKind.LeftmostFirst)

    def found_in(self, content: str) -> set[str]:
        found: set[str] = set()
        for piece in pieces(content):
            found.update(self._every_match.find_matches_as_strings(piece, overlapping=True))
        return found

    def marked_lines(self, content: str) -> list[tuple[int, int]]:
        """Where each line that holds a marker begins and ends."""
        spans, offset = [], 0
        for piece in pieces(content):
            end = -1
            for _, position, _ in self._leftmost_match.find_matches_as_indexes(piece):
                if position > end:
                    end = len(piece) if (end := piece.find("\n", position)) < 0 else end
                    spans.append((offset + piece.rfind("\n", 0, position) + 1, offset + end))
            offset += len(piece) + 1
        return spans


@lru_cache(maxsize=256)
def search_for(markers: frozenset[str]) -> MarkerSearch:
    return MarkerSearch(markers)
