"""A file's records, joined from each of its streams and formats."""

from dataclasses import dataclass, field

from benchlab._text.lines import Stream
from benchlab.parsers.records import Format, Parsed, Run


@dataclass
class Recognised:
    """A file's records, with the original's line numbers. No `reasons`: it is of no format."""

    parsed: Parsed = field(default_factory=Parsed)
    formats: dict[Run, str] = field(default_factory=dict)
    reasons: dict[str, str] = field(default_factory=dict)  # why each format was chosen


def join(result: Recognised, form: Format, parsed: Parsed, stream: Stream) -> None:
    whole = result.parsed
    if stream.superseded is not None:
        parsed = _old_side(parsed, stream.superseded, whole.runs)
    for run in parsed.runs:
        result.formats[run] = form.name
        if stream.label is not None:
            run.system = run.system or stream.label
            run.context["stream"] = stream.label
    whole.runs += parsed.runs
    whole.figures += parsed.figures
    whole.facts += parsed.facts
    whole.noise += parsed.noise
    whole.problems += parsed.problems


def _old_side(parsed: Parsed, removed: frozenset[int], new_runs: list[Run]) -> Parsed:
    """Only a diff's `-` lines, in the new side's run wherever that is the same one."""
    same = {(run.tool, run.line, run.device, run.system): run for run in new_runs}
    figures = [figure for figure in parsed.figures if figure.line in removed]
    own: dict[Run, None] = {}
    for figure in figures:
        run = figure.run
        figure.run = same.get((run.tool, run.line, run.device, run.system), run)
        figure.status = "superseded"
        if figure.run is run:
            own[run] = None
    problems = [problem for problem in parsed.problems if problem.line in removed]
    return Parsed(list(own), figures, parsed.facts, parsed.noise, problems)
