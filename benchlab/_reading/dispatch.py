"""Spreading files over processes. Batches come back in the input's order, whoever read them."""

from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import chain
from typing import Any, NamedTuple, Protocol

from benchlab._allowance import allowed_cores
from benchlab._errors import cause
from benchlab._sources.discover import Document

from .batch import Batch, Outcome, failed_batch, read_batch

_CHUNK_BYTES = 2**21
_CHUNK_FILES = 512
_SMALL_JOB = 3  # chunks: about the work that starting the workers would cost
_MOST_PENDING_BYTES = 2**27


class _Chunk(NamedTuple):
    items: list[Document | Outcome]
    size: int


class _Pool(Protocol):
    size: int

    def submit(self, *arguments: Any) -> Any: ...

    def close(self) -> None: ...


def read_all(
    items: Iterable[Document | Outcome | Batch],
    format: str | None,
    jobs: int | None,
    scheduler: str | None,
) -> Iterator[Batch]:
    chunks = _chunks(items)
    if scheduler:
        from .cluster import ClusterPool

        yield from _in_pool(ClusterPool(scheduler), chunks, format)
        return
    jobs = jobs or allowed_cores()
    ahead: deque[_Chunk | Batch] = deque()
    for chunk in chunks:
        ahead.append(chunk)
        if jobs > 1 and sum(map(_is_work, ahead)) >= _SMALL_JOB:
            from .workers import WorkerPool

            first = (ahead.popleft() for _ in range(len(ahead)))
            yield from _in_pool(WorkerPool(jobs), chain(first, chunks), format)
        elif jobs == 1 or not _is_work(chunk) or _size(chunk) > _CHUNK_BYTES * _SMALL_JOB * 5:
            yield from _here(ahead, format)
    yield from _here(ahead, format)


def _size(chunk: _Chunk | Batch) -> int:
    return 0 if isinstance(chunk, Batch) else chunk.size


def _is_work(chunk: _Chunk | Batch) -> bool:
    return isinstance(chunk, _Chunk) and any(isinstance(item, Document) for item in chunk.items)


def _here(chunks: deque[_Chunk | Batch], format: str | None) -> Iterator[Batch]:
    while chunks:
        chunk = chunks.popleft()
        yield chunk if isinstance(chunk, Batch) else read_batch(chunk.items, format)


def _chunks(items: Iterable[Document | Outcome | Batch]) -> Iterator[_Chunk | Batch]:
    pending: list[Document | Outcome] = []
    size = files = 0
    for item in items:
        if isinstance(item, Document):
            size, files = size + len(item.data), files + 1
        if not isinstance(item, Batch):
            pending.append(item)
        is_full = size >= _CHUNK_BYTES or files >= _CHUNK_FILES or len(pending) >= _CHUNK_FILES * 8
        if pending and (is_full or isinstance(item, Batch)):
            yield _Chunk(pending, size)
            pending, size, files = [], 0, 0
        if isinstance(item, Batch):
            yield item
    if pending:
        yield _Chunk(pending, size)


def _in_pool(pool: _Pool, chunks: Iterable[_Chunk | Batch], format: str | None) -> Iterator[Batch]:
    pending: deque[tuple[_Chunk | Batch, Any]] = deque()
    with closing(pool):
        for chunk in chunks:
            is_work = isinstance(chunk, _Chunk) and _is_work(chunk)
            pending.append((chunk, pool.submit(chunk[0], format) if is_work else None))
            while (
                len(pending) > pool.size * 3
                or sum(_size(waiting) for waiting, _ in pending) > _MOST_PENDING_BYTES
            ):
                yield _result(*pending.popleft(), format)
        while pending:
            yield _result(*pending.popleft(), format)


def _result(chunk: _Chunk | Batch, future: Any, format: str | None) -> Batch:
    if isinstance(chunk, Batch):
        return chunk
    if future is None:
        return read_batch(chunk.items, format)
    try:
        batch: Batch = future.result()
    except Exception as error:
        return failed_batch(chunk.items, f"the worker that was reading it died: {cause(error)}")
    return batch
