"""Starting quickly, in the processes that are benchlab's own."""

import gc
import os


def collect_garbage_rarely() -> None:
    """Imports and parsing make many objects, and next to no cycles."""
    gc.set_threshold(2_000_000)


def reserve_no_memory() -> None:
    """Keep libraries from reserving addresses, which a batch system's `ulimit -v` counts.

    Call it before they are imported.
    """
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")  # its own takes 1 GB at once
    # Threads take 70 MB each: one of Arrow's that is then idle, and vl-convert's for each core.
    os.environ.setdefault("JE_ARROW_MALLOC_CONF", "background_thread:false")
    os.environ.setdefault("TOKIO_WORKER_THREADS", "1")


def use_one_blas_thread() -> None:
    """NumPy and SciPy each reserve a thread's addresses for every core, as they are imported.

    It is not for every command, since a benchmark that `run` starts would inherit it.
    """
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
