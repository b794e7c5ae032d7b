"""nccl-tests' JSON (`-J`), from 2025-10."""

import re
from pathlib import PureWindowsPath
from typing import Any

from ..documents import CutObject, json_objects, json_roots, json_text
from ..fields import integer, is_number, timestamp
from ..records import Parsed, Run
from .figures import add_job
from .jobs import NCCL_TESTS, PLACES, Failure, Half, Job, Labels, Rank, Row, dotted_version

_SIGNS = (re.compile(r'"nccl_version" ?: ?\d'), re.compile(r'"ngpus" ?: ?\d'))
# The members of `config`, under the names that the text's banner gives them.
_SETTINGS = {
    "nthreads": "nThread",
    "ngpus": "nGpus",
    "minimum_bytes": "minBytes",
    "maximum_bytes": "maxBytes",
    "warmup_iters": "warmup_iters",
    "iterations": "iters",
    "validation": "validation",
}
_LABELS = ("size", "count", "type", "redop", "root")
_OPTIONS = {"aggregated_iterations": "agg_iters", "graph": "graph", "unalign": "unalign"}
_PER_ITERATION = {"min_us": "i_min", "max_us": "i_max", "p99_us": "i_p99", "cv_pct": "i_cv%"}


def claims(text: str) -> bool:
    return all(sign.search(text) for sign in _SIGNS)


def parse(text: str) -> Parsed:
    parsed = Parsed()
    for root in json_roots(text, parsed):
        if isinstance(root, dict) and "nccl_version" in root and "config" in root:
            add_job(parsed, _job(root, parsed))
    return parsed


def _job(root: dict[str, Any], parsed: Parsed) -> Job:
    config, arguments = root["config"], _strings(root, "args")
    run = Run(NCCL_TESTS, measured_at=timestamp(json_text(root, "start_time")))
    run.context = _renamed(config, _SETTINGS)
    if code := integer(json_text(root, "nccl_version")):
        run.context["nccl_version"] = dotted_version(code)
    # The rest of the environment may hold secrets.
    variables = (entry.partition("=") for entry in _strings(root, "env"))
    run.context |= {name: value for name, _, value in variables if name.startswith("NCCL_")}
    # A Windows path may have either kind of slash.
    job = Job(run, PureWindowsPath(arguments[0]).name if arguments else None)
    job.options = _renamed(config, _OPTIONS)
    if isinstance(config, dict) and config.get("blocking_collectives") is True:
        job.options["blocking"] = "1"
    _set_ranks(job, config)
    for result in json_objects(root, "results"):
        _add_row(job, result, parsed)
    summary = root.get("out_of_bounds")
    if isinstance(summary, dict) and summary.get("okay") is False:
        job.wrong_summary = Failure(None, "the summary says that results were wrong")
    elif summary is None and not isinstance(root, CutObject):
        reason = "; ".join(filter(None, _strings(root, "errors")))
        job.failure = Failure(None, reason or "the run ended before its summary")
    return job


def _set_ranks(job: Job, config: Any) -> None:
    """`devices` has only the first GPU of each process."""
    threads, gpus = (integer(json_text(config, key)) for key in ("nthreads", "ngpus"))
    ranks = [
        Rank(number, *(json_text(d, k) for k in ("group", "hostname", "device_hex", "device_info")))
        for d in json_objects(config, "devices")
        if (number := integer(json_text(d, "rank"))) is not None
    ]
    if ranks and threads and gpus:
        job.set_ranks(ranks, threads * gpus)


def _add_row(job: Job, result: dict[str, Any], parsed: Parsed) -> None:
    size, count, data_type, redop, root = (json_text(result, key) for key in _LABELS)
    halves = []
    for place in PLACES:
        key = place.replace("-", "_")
        if not isinstance(node := result.get(key), dict) or isinstance(node, CutObject):
            continue
        job.timer = "cputime" if "cpu_time" in node else "time"
        names = ("cpu_time" if "cpu_time" in node else "time", "alg_bw", "bus_bw")
        time, algbw, busbw = (json_text(node, name) or "" for name in names)
        wrong = json_text(node, "nwrong")
        if size and data_type and all(map(is_number, (time, algbw, busbw, wrong or "0"))):
            context = _renamed(result.get(f"{key}_per_iter"), _PER_ITERATION)
            halves.append(Half(None, time, algbw, busbw, wrong, context, place))
        else:
            parsed.warn(None, f"not read: an {place} result lacks its size, its type or a figure")
    if halves and size and data_type:
        job.rows.append(Row(Labels(size, count, data_type, redop, root), halves))


def _renamed(node: Any, names: dict[str, str]) -> dict[str, str]:
    return {name: value for key, name in names.items() if (value := json_text(node, key))}


def _strings(root: dict[str, Any], key: str) -> list[str]:
    items = root.get(key)
    return [item for item in items if isinstance(item, str)] if isinstance(items, list) else []
