"""The process that talks to the driver, so that a crash or a hang is not benchlab's own.

It writes the list of devices, and then answers each request that it reads. A driver's error during
a sustained load ends it, and the parent quotes that error.
"""

import json
import os
import queue
import signal
import sys
import threading
import traceback

import pyopencl as cl

from benchlab._errors import cause

from .arithmetic import measure_arithmetic
from .identity import describe, find_devices
from .latency import measure_latency
from .loads import HeldLoad, Tested
from .local_memory import measure_local_memory
from .matrix import build_matrix_ahead, measure_matrix
from .memory import measure_memory
from .messages import StepOutcome, StepRequest
from .opencl import Bench, BuildError, Unsupported
from .timing import QUICK, THOROUGH
from .transfers import measure_transfer


def prepare_load(
    bench: Bench, metric: str, width: int | None = None, *, sustained: bool = True
) -> tuple[StepOutcome, HeldLoad | None]:
    """Measure a metric's peak. If that is `ok`, also make its load ready to be held.

    A driver's error becomes the outcome's status and note.
    """
    try:
        outcome, load = _measure(bench, metric, width, sustained)
        outcome.context["seed"] = str(bench.seed)
        if sustained and load and outcome.status == "ok":
            return outcome, HeldLoad(bench, load, outcome.context["timer"])
    except Unsupported as error:
        outcome = StepOutcome("unsupported", note=str(error))
    except BuildError as error:
        outcome = StepOutcome("failed", note=f"the kernel did not build: {error}")
    except (cl.Error, MemoryError) as error:
        outcome = StepOutcome("failed", note=cause(error))
    return outcome, None


def _measure(bench: Bench, metric: str, width: int | None, sustained: bool) -> Tested:
    match metric.split("."):
        case "compute", data_type:
            return measure_arithmetic(bench, data_type, width)
        case "matrix", data_type:
            return measure_matrix(bench, data_type, is_heavy=sustained)
        case "memory", "local":
            return measure_local_memory(bench, width)
        case "memory", test:
            return measure_memory(bench, test, width)
        case "transfer", test:
            return measure_transfer(bench, test), None
        case _:
            return measure_latency(bench, metric.removeprefix("latency.")), None


def _read_requests(requests: queue.Queue[StepRequest]) -> None:
    """Queue the parent's requests, and exit when its pipe closes, even if the driver hangs."""
    for line in sys.stdin:
        requests.put(StepRequest(**json.loads(line)))
    os._exit(0)


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl-C ends
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # what drivers print must not mix with the answers
    requests: queue.Queue[StepRequest] = queue.Queue()
    threading.Thread(target=_read_requests, args=(requests,), daemon=True).start()

    def answer(message: object) -> None:
        print(json.dumps(message, default=vars), file=answers, flush=True)

    devices = find_devices()
    infos = [describe(index, device) for index, device in enumerate(devices)]
    answer(infos)
    request = requests.get()
    effort = QUICK if request.quick else THOROUGH
    bench = Bench(devices[request.device], infos[request.device], effort)
    for metric in request.later:
        if metric.startswith("matrix."):
            build_matrix_ahead(bench, metric.removeprefix("matrix."))
    while True:
        outcome, load = prepare_load(
            bench, request.metric, request.width, sustained=request.sustained
        )
        answer(outcome)
        # After a load's test, the next request is the signal to start it. It runs until the exit.
        request = requests.get()
        for second in load.seconds() if load else ():
            answer(second)


if __name__ == "__main__":
    try:
        main()
    except Exception:
        traceback.print_exc()
        os._exit(1)  # an orderly exit would wait for the reading thread, and for the driver
