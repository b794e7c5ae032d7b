"""Worker processes.

They are plain child interpreters fed through pipes. `multiprocessing` would either fork a
process that has threads, or run the user's script again where it has no main guard.
"""

import os
import pickle
import queue
import signal
import subprocess
import sys
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Any

from .batch import Batch, read_batch

_WORKER = (
    "import benchlab._startup as start; start.collect_garbage_rarely(); start.load_arrow_alone(); "
    f"import {__name__} as module; module.serve()"
)


class WorkerPool:
    """Each thread feeds one process, and starts another if that one dies."""

    def __init__(self, size: int) -> None:
        self.size = size
        self._threads = ThreadPoolExecutor(size)
        self._idle: queue.SimpleQueue[subprocess.Popen[bytes]] = queue.SimpleQueue()
        self._started: list[subprocess.Popen[bytes]] = []
        self._is_closed = False

    def submit(self, *arguments: Any) -> Future[Batch]:
        return self._threads.submit(self._call, arguments)

    def _call(self, arguments: tuple[Any, ...]) -> Batch:
        try:
            process = self._idle.get_nowait()
        except queue.Empty:
            process = self._start()
        assert process.stdin and process.stdout
        try:
            pickle.dump(arguments, process.stdin, pickle.HIGHEST_PROTOCOL)
            process.stdin.flush()
            batch: Batch = pickle.load(process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError) as error:
            process.kill()
            raise ChildProcessError(f"it ended with status {process.wait()}") from error
        self._idle.put(process)
        return batch

    def _start(self) -> subprocess.Popen[bytes]:
        process = subprocess.Popen(
            [sys.executable, "-P", "-c", _WORKER],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},
        )
        self._started.append(process)
        if self._is_closed:
            process.kill()
        return process

    def close(self) -> None:
        self._is_closed = True
        for process in self._started:
            process.kill()
        self._threads.shutdown(cancel_futures=True)
        for process in self._started:
            with suppress(OSError), process:  # closes its pipes and waits for it
                pass


def serve() -> None:
    """A worker's life: it ends when its parent does, since its input then ends."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # an outside format that prints must not spoil the answers
    with suppress(EOFError):
        while True:
            batch = read_batch(*pickle.load(sys.stdin.buffer))
            pickle.dump(batch, answers, pickle.HIGHEST_PROTOCOL)
            answers.flush()
