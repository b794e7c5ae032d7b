"""`benchlab report`."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from benchlab._errors import BenchlabError, import_extra
from benchlab._startup import use_one_blas_thread

from . import options
from .request import Request, with_request


class PageForm(StrEnum):
    html = "html"


@with_request
def report(
    request: Request,
    sources: options.Sources,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="Write an .html file.", readable=False),
    ] = None,
    to: Annotated[
        PageForm | None,
        typer.Option("--to", metavar="FORM", help="html: to stdout, or to a file of any name."),
    ] = None,
    require: options.Require = None,
    title: Annotated[
        str, typer.Option("--title", metavar="TEXT", help="The page's heading.")
    ] = "Benchmark report",
) -> None:
    """Write one HTML page with charts, which works offline.

    It needs the extra `report`.

    \b
    Examples:
      benchlab report logs/ -o report.html
      benchlab report store/ --require fleet.toml -o fleet.html
      benchlab report store/ --where 'device=*A100*' --title A100s -o a100.html
    """
    from benchlab._tables.atomic import check_not_an_input, replacing

    path = None if output == Path("-") else output
    if not (to or output) or (path and not to and path.suffix.lower() not in (".html", ".htm")):
        raise BenchlabError("the report is a page: give -o FILE.html, or --to html for stdout")
    use_one_blas_thread()
    for module in ("altair", "jinja2", "vl_convert"):
        import_extra(module, "report")

    from benchlab._analysis.checks.fleet import scan_fleet
    from benchlab._analysis.checks.requirements import read_requirements
    from benchlab._report.page import NEEDS, page

    def made() -> bytes:
        requirements, stream = read_requirements(require), request.stream(sources)
        where, devices = request.where or (), request.known_devices()
        fleet = scan_fleet(stream, where, request.latest, requirements, devices, NEEDS)
        if path:
            check_not_an_input(path, (entry.path for entry in stream.entries), are_resolved=True)
        return page(fleet, stream.tally.why_no_rows, title).encode()

    if path:
        check_not_an_input(path, [*sources, *filter(None, (require, request.devices))])
        with replacing(path) as file:
            file.write(made())
    else:
        sys.stdout.buffer.write(made())
    request.finish()
