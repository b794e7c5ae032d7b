"""Starting quickly, in the processes that are benchlab's own."""

import gc
import importlib
import sys


def collect_garbage_rarely() -> None:
    """Imports and parsing make many objects, and next to no cycles."""
    gc.set_threshold(200_000)


def load_arrow_alone() -> None:
    """Import pyarrow without numpy, which is a fifth of the time of converting a log.

    pyarrow can then hand nothing to pandas, so this is only for processes that never do.
    """
    if "numpy" in sys.modules:
        return
    sys.modules["numpy"] = None  # type: ignore[assignment]
    try:
        importlib.import_module("pyarrow.compute")
    finally:
        del sys.modules["numpy"]
