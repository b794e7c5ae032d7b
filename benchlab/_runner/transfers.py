"""The transfer tests: bytes a second copied between the host and the device."""

import mmap
import time
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

import numpy as np
import pyopencl as cl

from benchlab._runner import buffers
from benchlab._runner.buffers import MIB, WINDOW_WORDS, pattern
from benchlab._runner.messages import Outcome
from benchlab._runner.opencl import Array, Bench
from benchlab._runner.timing import Launch, measure

_LINK_BYTES = 64 * MIB  # a millisecond or more on any link
_TO_DEVICE = {"h2d": [True], "d2h": [False], "bidirectional": [True, False]}
_BLOCK_WORDS = 262_139  # random data repeats after so many words: a prime, to show any shift


def measure_transfer(bench: Bench, test: str) -> Outcome:
    """`test` is a direction, with `_pinned` after it or not."""
    direction, _, pinned = test.partition("_")
    shared = bench.info.shares_host_memory
    wanted = max(2 * _LINK_BYTES, 4 * bench.info.cache_bytes) if shared else _LINK_BYTES

    def attempt(size: int) -> Outcome:
        with ExitStack() as mappings:
            return measure(_Transfer(bench, direction, size, bool(pinned), mappings), bench.effort)

    outcome = buffers.with_room(min(wanted, buffers.largest_size(bench, 4, on_host=True)), attempt)
    if shared:
        outcome.remark("a copy within shared memory, where mapping would be zero-copy")
    return outcome


class _Leg:
    """One direction: an array on the host, a buffer on the device, and a queue of their own."""

    def __init__(self, bench: Bench, host: Array, buffer: cl.Buffer, *, to_device: bool) -> None:
        self._bench = bench
        self._host = host
        self._buffer = buffer
        self._to_device = to_device
        self._queue = bench.new_queue()
        self._block = pattern(np.arange(_BLOCK_WORDS), bench.seed + to_device)
        for first in range(0, len(host), _BLOCK_WORDS):  # which also touches every page
            host[first : first + _BLOCK_WORDS] = self._block[: len(host) - first]
        if not to_device:
            bench.write(buffer, host)

    def start(self, *, half: bool, wait: bool) -> cl.Event:
        host = self._host[: len(self._host) // 2] if half else self._host
        if self._to_device:
            event = cl.enqueue_copy(self._queue, self._buffer, host, is_blocking=wait)
        else:
            event = cl.enqueue_copy(self._queue, host, self._buffer, is_blocking=wait)
        self._queue.flush()
        return event

    def clear(self) -> None:
        for first in buffers.windows(self._host.nbytes):
            if self._to_device:
                self._bench.write(self._buffer, np.zeros(WINDOW_WORDS, np.uint32), first)
            else:
                self._host[first : first + WINDOW_WORDS] = 0

    def is_correct(self) -> bool:
        return all(
            np.array_equal(
                self._arrived(first), self._block[(first + np.arange(WINDOW_WORDS)) % _BLOCK_WORDS]
            )
            for first in buffers.windows(self._host.nbytes)
        )

    def _arrived(self, first: int) -> Array:
        if self._to_device:
            return self._bench.read(self._buffer, np.uint32, WINDOW_WORDS, first)
        return self._host[first : first + WINDOW_WORDS]


class _Transfer:
    def __init__(
        self, bench: Bench, direction: str, size: int, pinned: bool, mappings: ExitStack
    ) -> None:
        self._legs = []
        ways = _TO_DEVICE[direction]
        for to_device, buffer in zip(ways, bench.large_buffers(len(ways), size), strict=True):
            host = _pinned(bench, size, mappings) if pinned else _pageable(size)
            self._legs.append(_Leg(bench, host, buffer, to_device=to_device))
        self.work = size * len(self._legs)
        self.width: int | None = None
        self.context = {"buffer_bytes": str(size)}

    def launch(self, *, half: bool = False) -> Launch:
        """By the host's clock alone: events leave out a driver's own staging copy."""
        started = time.perf_counter()
        events = [leg.start(half=half, wait=len(self._legs) == 1) for leg in self._legs]
        for event in events:
            event.wait()
        return Launch(time.perf_counter() - started)

    def clear(self) -> None:
        for leg in self._legs:
            leg.clear()

    def is_correct(self) -> bool:
        return all(leg.is_correct() for leg in self._legs)


def _pageable(size: int) -> Array:
    """It starts on a page, as the device's buffer does: copies are slower otherwise."""
    room = np.empty(size + mmap.PAGESIZE, np.uint8)
    first = -room.ctypes.data % mmap.PAGESIZE
    return room[first : first + size].view(np.uint32)


def _pinned(bench: Bench, size: int, mappings: ExitStack) -> Array:
    """OpenCL's way to page-locked memory is to map a buffer that the driver keeps on the host."""
    buffer = cl.Buffer(bench.context, cl.mem_flags.READ_WRITE | cl.mem_flags.ALLOC_HOST_PTR, size)
    access = cl.map_flags.READ | cl.map_flags.WRITE
    map_buffer: Callable[..., Any] = cl.enqueue_map_buffer  # its declared types are wrong
    mapped, _ = map_buffer(bench.queue, buffer, access, 0, (size // 4,), np.uint32)
    mappings.callback(lambda: mapped.base.release(bench.queue).wait())
    return np.asarray(mapped)
