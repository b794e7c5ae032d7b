"""Large buffers: how large they may be, what they hold, and where they are checked."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import numpy as np
import pyopencl as cl

from benchlab._runner.opencl import Array, Bench, is_out_of_room

MIB = 1 << 20
GRAIN = 4 * MIB  # sizes are multiples of this, so that half of one holds whole work-groups
WINDOW_WORDS = 4096
_WINDOWS = 16
_CGROUP_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")

T = TypeVar("T")


def pattern(places: Array, seed: int) -> Array:
    """The words that `pattern` in kernels/memory.cl puts at these places."""
    x = (places.astype(np.uint32) + np.uint32(seed)) * np.uint32(0x9E3779B1)
    x = (x ^ (x >> np.uint32(15))) * np.uint32(0x85EBCA77)
    return np.asarray(x ^ (x >> np.uint32(13)))


def windows(size: int) -> list[int]:
    """The first words of the stretches that are checked, from a buffer's start to its end."""
    last = size // 4 - WINDOW_WORDS
    return [last * index // (_WINDOWS - 1) for index in range(_WINDOWS)]


def largest_size(bench: Bench, buffers: int, *, on_host: bool) -> int:
    """The size at which so many buffers take no more than a quarter of the memory."""
    memory = bench.info.memory_bytes
    if on_host:
        memory = min([memory, *_host_memory_limits()])
    return min(memory // 4 // buffers, int(bench.device.max_mem_alloc_size))


def with_room(size: int, attempt: Callable[[int], T]) -> T:
    """Call `attempt` with the size, and with half of it for as long as memory runs out."""
    while True:
        size = max(GRAIN, size // GRAIN * GRAIN)
        try:
            return attempt(size)
        except (cl.Error, MemoryError) as error:
            if not is_out_of_room(error) or size == GRAIN:
                raise
        size //= 2


def _host_memory_limits() -> list[int]:
    """The host's memory and its container's, where the system tells."""
    limits = []
    if "SC_PHYS_PAGES" in getattr(os, "sysconf_names", ()):
        limits.append(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"))
    for path in _CGROUP_LIMITS:
        try:
            limits.append(int(Path(path).read_text("ascii")))
        except (OSError, ValueError):
            continue
    return limits
