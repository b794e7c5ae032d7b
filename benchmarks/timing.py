"""Timing whole processes, side by side."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

BENCHLAB = [str(Path(sys.executable).with_name("benchlab"))]


class Timing(NamedTuple):
    seconds: float
    megabytes: float  # the peak of the largest process
    processor_seconds: float = 0


def limited_to(gibibytes: int) -> list[str]:
    """benchlab under `ulimit -v`, which counts reserved addresses as well as data."""
    return ["sh", "-c", f'ulimit -v {gibibytes * 2**20} && exec "$@"', "sh", *BENCHLAB]


def timed(command: Sequence[object]) -> Timing:
    start = time.perf_counter()
    process = subprocess.Popen(
        [str(word) for word in command], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    if status:
        raise SystemExit(f"{command} ended with status {os.waitstatus_to_exitcode(status)}")
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return Timing(seconds, megabytes, usage.ru_utime + usage.ru_stime)


def medians(repeats: int, *trials: Callable[[], Timing]) -> list[Timing]:
    """The trials take turns, so that a busy moment does not fall on one of them alone."""
    rounds = [[trial() for trial in trials] for _ in range(repeats)]
    return [
        Timing(
            statistics.median(t.seconds for t in timings),
            max(t.megabytes for t in timings),
            statistics.median(t.processor_seconds for t in timings),
        )
        for timings in zip(*rounds, strict=True)
    ]
