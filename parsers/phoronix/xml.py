"""Phoronix's `composite.xml`, in the schema of 3.0 and later and in the one before it."""

import json
import re
from datetime import UTC, datetime
from xml.etree.ElementTree import Element

from ..documents import HEAD, xml_roots
from ..fields import collapse, timestamp
from ..records import Parsed, Run
from .results import (
    DIRECTIONS,
    entry_context,
    flatten,
    make_case,
    make_figure,
    numbers,
    result_context,
)
from .systems import Systems, client_version, describe, split_details

_ROOT = "PhoronixTestSuite"
# Test profiles, suites and settings have the same root, but other children.
_RESULT_FILE = re.compile(r"<(?:Generated|System|Result|Suite|Benchmark)>")

# The tags of a result's title, version, description, profile and arguments, by its own tag.
_TAGS = {
    "Result": ("Title", "AppVersion", "Description", "Identifier", "Arguments"),
    "Benchmark": ("Name", "Version", "Attributes", "TestName", "TestArguments"),
}
# The wall time of each run is no result. Without it most entries' JSON is equal, and decoded once.
_RUN_TIMES = re.compile(r'"test-run-times":"[^"]*"')
_decode = json.JSONDecoder(parse_float=str, parse_int=str, strict=False).decode


def claims(text: str) -> bool:
    root = text.find(f"<{_ROOT}", 0, HEAD)
    return root >= 0 and _RESULT_FILE.search(text, root, root + HEAD) is not None


def parse(text: str) -> Parsed:
    parsed = Parsed()
    for root in xml_roots(text, _ROOT, parsed):
        systems = Systems(parsed, client_version(root.findtext("Generated/TestClient")))
        for system in root.iterfind("System"):
            for identifier in _identifiers(system, root):
                _describe(systems.add(identifier), system)
        for result in root:
            if result.tag in _TAGS:
                _read_result(result, systems, parsed)
    return parsed


def _identifiers(system: Element, root: Element) -> list[str | None]:
    """Before 3.0 a system could list several, though a comma may also be part of one."""
    listed = system.findtext("AssociatedIdentifiers")
    if listed is None:
        return [system.findtext("Identifier")]
    if "," not in listed or any(name.text == listed for name in root.iter("Identifier")):
        return [listed]
    return [*listed.split(",")]


def _describe(run: Run, system: Element) -> None:
    version = system.findtext("TestClientVersion") or system.findtext("Version")
    run.tool_version = client_version(version) or run.tool_version
    run.measured_at = timestamp(system.findtext("TimeStamp")) or _old_date(system)
    describe(run, split_details(system.findtext("Hardware")))
    describe(run, split_details(system.findtext("Software")))
    describe(run, flatten(_embedded_json(system.findtext("JSON", ""))))
    describe(run, {"Notes": system.findtext("Notes") or system.findtext("TestNotes") or ""})


def _old_date(system: Element) -> datetime | None:
    if not (printed := collapse(system.findtext("TestDate"))):
        return None
    try:
        return datetime.strptime(printed, "%B %d, %Y %I:%M %p").replace(tzinfo=UTC)
    except ValueError:
        return timestamp(printed)


def _embedded_json(text: str) -> object:
    try:
        return _decode(text) if text else None
    except (ValueError, RecursionError):
        return None  # it holds remarks only, never a figure


def _read_result(result: Element, systems: Systems, parsed: Parsed) -> None:
    title, version, description, profile, arguments = map(result.findtext, _TAGS[result.tag])
    direction = DIRECTIONS.get(collapse(result.findtext("Proportion")) or "")
    scale = result.findtext("Scale")
    case = make_case(title, description, scale, direction, version, collapse(profile))
    shared = result_context(profile, arguments)
    # Only an entry in which the file was cut has no `Value` element.
    values = {e: value for e in result.iter("Entry") if (value := e.findtext("Value")) is not None}
    runs = systems.runs_of(entry.findtext("Identifier") for entry in values)
    remarks: dict[str, tuple[dict[str, str], str | None]] = {}
    for (entry, value), run in zip(values.items(), runs, strict=True):
        samples = numbers(entry.findtext("RawString", "").strip().split(":"))
        details = _RUN_TIMES.sub('"":""', entry.findtext("JSON", ""))
        if details not in remarks:
            remarks[details] = entry_context(_embedded_json(details), shared)
        context, error = remarks[details]
        figure = make_figure(run, case, value.strip(), None, samples, context or None, error)
        parsed.figures.append(figure)
