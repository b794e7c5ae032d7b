"""BabelStream: its console text, and its CSV, which may stand among the same lines."""

from ..logs import cut_line, parse_log
from ..records import Parsed, Run
from .jobs import split_jobs
from .lines import CsvHeader, Header, ToItems
from .rows import with_results
from .runs import TOOL, add_job, number_cards


def parse(text: str) -> Parsed:
    parsed = Parsed()
    items = parse_log("babelstream", ToItems, text)
    for job in split_jobs(with_results(items, cut_line(text), parsed)):
        add_job(parsed, job)
    headers = (item for item in items if isinstance(item, Header | CsvHeader))
    if parsed.problems and not parsed.runs and (header := next(headers, None)):
        parsed.runs.append(Run(TOOL, header.line))  # so that its unread rows are reported
    number_cards(parsed)
    parsed.figures.sort(key=lambda figure: figure.line or 0)  # ranks' tables may be mixed
    return parsed
