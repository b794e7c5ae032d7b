"""What goes wrong, as an exception or as data."""

import importlib
import sys
from types import ModuleType
from typing import Literal, NamedTuple


class BenchlabError(Exception):
    """Nothing could be done. The message is written for the user."""


class Diagnostic(NamedTuple):
    """A remark on an input. An `error` is an input that failed; `info` changes no result."""

    severity: Literal["info", "warning", "error"]
    source: str
    line: int | None
    message: str

    def __str__(self) -> str:
        place = self.source if self.line is None else f"{self.source}:{self.line}"
        return f"{place}: {self.message}"


def cause(error: BaseException) -> str:
    """An exception in a few words, without the path and number that the system adds."""
    words = getattr(error, "strerror", None) or str(error) or type(error).__name__
    return words.splitlines()[0]


def is_lack_of_memory(error: BaseException) -> bool:
    """Under `ulimit -v`, a library that does not fit fails to load, in these words of glibc's."""
    is_unmapped = isinstance(error, ImportError) and "failed to map segment" in str(error)
    return is_unmapped or isinstance(error, MemoryError)


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say how to get it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        if is_lack_of_memory(error):
            raise MemoryError from error
        raise BenchlabError(
            f"this needs {module}, which is not installed. "
            f'Run: {sys.executable} -m pip install "benchlab[{extra}]"'
        ) from error
