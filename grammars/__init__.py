"""The Lark grammars, and their loading."""

import os
import sys
from functools import cache
from pathlib import Path

from lark import Lark

_HERE = Path(__file__).parent


@cache
def load(name: str) -> Lark:
    """The LALR parser of `<name>.lark`. Building one takes 0.1 s, so it is cached on disk."""
    return Lark(
        (_HERE / f"{name}.lark").read_text(encoding="utf-8"),
        parser="lalr",
        import_paths=[str(_HERE)],
        cache=_cache_file(name),
    )


def _cache_file(name: str) -> str | bool:
    # Lark's default is the shared temporary folder, where others could plant a pickle.
    # Lark checks the file against the grammar and its own version, and rebuilds a damaged one.
    try:
        base = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA")
        folder = (Path(base) if base else Path.home() / ".cache") / "benchlab"
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except (OSError, RuntimeError):
        return False
    if not os.access(folder, os.W_OK):
        return False
    return str(folder / f"{name}-{sys.implementation.cache_tag}.lark-cache")
