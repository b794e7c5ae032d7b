"""The console text: from each job's output to what it says."""

from itertools import pairwise

from ..fields import timestamp
from ..logs import cut_line, parse_log
from ..records import Parsed, Run
from .figures import add_job
from .jobs import NCCL_TESTS, PLACES, RCCL_TESTS, Failure, Job, Row
from .outputs import Output, divided
from .transformer import ToItems

_OPTIONS = ("agg_iters", "graph", "blocking", "unalign")
_ROW_FACTS = ("timestamp", "algo", "proto", "nchannels")  # printed once, after the last half


def parse(text: str) -> Parsed:
    parsed = Parsed()
    outputs = divided(parse_log("nccl_tests", ToItems, text), cut_line(text), parsed)
    for earlier, output in pairwise([Output(), *outputs]):
        if output.has_begun or output.has_ended:
            job = _job(output, earlier, parsed)
            add_job(parsed, job)
            _warn_of_ending(output, job, parsed)
    return parsed


def _job(output: Output, earlier: Output, parsed: Parsed) -> Job:
    facts, header = dict(output.facts), output.header
    run = Run(RCCL_TESTS if output.is_rccl else NCCL_TESTS, output.line)
    run.tool_version = facts.pop("version", None)
    concluded = output.footers.get("concluded")
    job = Job(run, facts.pop("program", concluded and concluded.value), output.commands)
    job.options = {name: facts.pop(name) for name in _OPTIONS if name in facts}
    job.rows = _rows(output, parsed)
    if header:
        job.timer, job.check_name = header.timer, header.check_name
    elif job.rows:
        job.check_name = _check_name(job.rows)
    job.time_unit = facts.pop("time_unit", "ms" if job.check_name == "res" else "us")
    run.context = facts
    if job.rows and (context := job.rows[0].halves[0].context):
        run.measured_at = timestamp(context.get("timestamp"))
    _set_ranks(job, output, earlier, parsed)
    _set_outcome(job, output)
    return job


def _set_ranks(job: Job, output: Output, earlier: Output, parsed: Parsed) -> None:
    """Of jobs that wrote at once, only what they agree on is kept."""
    if _is_shared(output, earlier):
        parsed.warn(output.line, "several jobs wrote here at once, so the rows name no system")
        job.ranks = 1 if {rank.number for rank in earlier.ranks + output.ranks} == {0} else None
        job.program = job.program if job.program == earlier.facts.get("program") else None
    elif output.ranks:
        job.set_ranks(output.ranks)


def _set_outcome(job: Job, output: Output) -> None:
    """The first failure line counts, and a line of its trace only where there is no other."""
    if failure := min(output.failures, key=lambda failure: failure.is_trace, default=None):
        job.failure = Failure(failure.line, failure.message)
    if summary := output.footers.get("out_of_bounds"):
        job.is_verified = summary.value == "OK"
        if not job.is_verified:
            job.wrong_summary = Failure(summary.line, "the summary says that results were wrong")


def _rows(output: Output, parsed: Parsed) -> list[Row]:
    """The rows that fit the header, with each half's place."""
    header, places, rows = output.header, _places(output), []
    for start, halves in output.rows:
        if halves and header and header.has_root != (start.labels.root is not None):
            parsed.warn(start.line, "not read: the row does not fit its header")
            continue
        if int(start.labels.size) < int(start.labels.elements or 0):
            parsed.warn(start.line, "not read: the size is below the count, so it has lost digits")
            continue
        if len(halves) < len(places) and not (output.failures and start is output.rows[-1][0]):
            parsed.warn(start.line, "some of this row's figures are missing")
        for half, place in zip(halves, places, strict=False):
            half.place = place
        if halves and (last := halves[-1].context):
            shared = {name: last[name] for name in _ROW_FACTS if name in last}
            halves[0].context = (halves[0].context or {}) | shared
        if halves:
            rows.append(Row(start.labels, halves))
    return rows


def _places(output: Output) -> tuple[str | None, ...]:
    header = output.header
    if (header and header.has_two_halves) or any(len(halves) > 1 for _, halves in output.rows):
        return PLACES
    return output.places or (None,)


def _check_name(rows: list[Row]) -> str:
    """The header's name for the check, from the forms that went with it."""
    # Only the oldest form, in milliseconds, printed three decimals.
    if len(rows[0].halves[0].time.partition(".")[2]) == 3:
        return "res"
    checks = (str(half.check) for row in rows for half in row.halves)
    return "error" if any("e-" in check or "e+00" in check for check in checks) else "#wrong"


def _is_shared(output: Output, earlier: Output) -> bool:
    """Whether jobs wrote at once, as copies of a program without MPI do under mpirun.

    Ranks then come twice, or sizes do below a job that never ended.
    """
    if len({rank.number for rank in output.ranks}) < len(output.ranks):
        return True
    if earlier.has_ended or not (earlier.ranks or earlier.header):
        return False
    labels = [start.labels for start, _ in output.rows if start.labels.size != "0"]
    return len(set(labels)) < len(labels)


def _warn_of_ending(output: Output, job: Job, parsed: Parsed) -> None:
    average = output.footers.get("average")
    if average and average.value == "FAILED":
        parsed.warn(average.line, "the average bus bandwidth is below the least that was asked for")
    if average and not output.rows:
        parsed.warn(average.line, "an average is no result: it depends on the sizes that were run")
    elif not output.has_ended:
        line = output.rows[-1][0].line if output.rows else job.run.line
        parsed.warn(line, "this run has no footer: it was stopped, or the log is cut")
