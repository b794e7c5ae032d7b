"""Globs that choose among paths, for `--exclude` and `forget`."""

import os
import re
from collections.abc import Sequence
from functools import lru_cache

WILDCARDS = {"**/": "(?:[^/]*/)*", "**": ".*", "*": "[^/]*", "?": "[^/]"}

_PIECE = re.compile(r"(\*\*/|\*\*|\*|\?|\[!?[\w.-]+\])")


def with_slashes(path: str) -> str:
    """An archive counts as a folder."""
    return re.sub(r"(?<!\[)!", "/", path.replace(os.sep, "/"))


def _expression(piece: str) -> str:
    if piece in WILDCARDS or not _PIECE.fullmatch(piece):
        return WILDCARDS.get(piece) or re.escape(piece)
    try:
        return re.compile(piece.replace("[!", "[^/")).pattern
    except re.error:  # such as [z-a]
        return re.escape(piece)


@lru_cache
def _compiled(glob: str) -> re.Pattern[str]:
    glob = with_slashes(glob).removeprefix("./").rstrip("/")
    start = "^" if glob.startswith("/") else "(?:^|/)"
    return re.compile(start + "".join(map(_expression, _PIECE.split(glob))) + r"\Z")


def matches_any(path: str, globs: Sequence[str], below: str = "") -> bool:
    """Whether a glob matches the path's end, or that of a folder which holds it.

    Folders above the path `below` do not count.
    """
    if not globs:
        return False
    path = with_slashes(path)
    ends = [end for end, char in enumerate(path + "/") if char == "/" and end >= len(below)]
    return any(_compiled(glob).search(path[:end]) for glob in globs for end in ends)
