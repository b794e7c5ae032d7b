"""Phoronix's `result-file-to-json`: keyed by profile (5.8), an array (8.8), or whole (10.8)."""

import re
from collections.abc import Iterator
from typing import Any

from ..documents import HEAD, CutObject, json_roots, json_text
from ..fields import timestamp
from ..records import Case, Parsed
from .results import (
    DIRECTIONS,
    entry_context,
    flatten,
    make_case,
    make_figure,
    numbers,
    result_context,
)
from .systems import Systems, client_version, describe

Json = dict[str, Any]

_START = re.compile(r'\{\s*"')
# The beginning shows the members of a system, of an old result, or of a new one.
_MEMBERS = (
    ('"systems"', '"identifier"', '"hardware"'),
    ('"results"', '"arguments"', '"units"'),
    ('"results"', '"display_format"', '"title"'),
)
# The lists of an entry, and what the XML calls them.
_LISTS = {"min_result": "min-result", "max_result": "max-result"}


def claims(text: str) -> bool:
    head = text[:HEAD]
    known = any(all(name in head for name in names) for names in _MEMBERS)
    return known and _START.search(head) is not None


def parse(text: str) -> Parsed:
    parsed = Parsed()
    for root in json_roots(text, parsed):
        for document in root if isinstance(root, list) else [root]:
            systems = Systems(parsed)
            for identifier, system in _members(document, "systems"):
                _add_system(systems, identifier, system)
            for key, result in _members(document, "results"):
                _read_result(key, result, systems, parsed)
    return parsed


def _members(node: Any, name: str) -> Iterator[tuple[str | None, Json]]:
    """The objects in a member, with their keys. PHP writes an empty object as `[]`."""
    value = node.get(name) if isinstance(node, dict) else None
    if isinstance(value, list):  # as it does an object whose keys are 0, 1, 2…
        value = {str(index): item for index, item in enumerate(value)}
    for key, item in value.items() if isinstance(value, dict) else ():
        if isinstance(item, dict) or item == []:
            yield key, item if isinstance(item, dict) else {}


def _add_system(systems: Systems, identifier: str | None, system: Json) -> None:
    run = systems.add(identifier)
    run.tool_version = client_version(json_text(system, "client_version"))
    run.measured_at = timestamp(json_text(system, "timestamp"))
    for part in ("hardware", "software", "data"):
        describe(run, flatten(system.get(part)))
    describe(run, {"Notes": json_text(system, "notes") or ""})


def _case(key: str | None, result: Json) -> tuple[Case, dict[str, str]]:
    if "units" in result:  # before 10.8, where `arguments` holds the description
        profile = json_text(result, "test") or (None if (key or "").isdigit() else key)
        description, unit = json_text(result, "arguments"), json_text(result, "units")
        return make_case(None, description, unit, profile=profile), result_context(profile, None)
    profile = json_text(result, "identifier")
    case = make_case(
        json_text(result, "title"),
        json_text(result, "description"),
        json_text(result, "scale"),
        DIRECTIONS.get(json_text(result, "proportion") or ""),
        json_text(result, "app_version"),
        profile,
    )
    return case, result_context(profile, json_text(result, "arguments"))


def _read_result(key: str | None, result: Json, systems: Systems, parsed: Parsed) -> None:
    if isinstance(result, CutObject) and not result.keys() & {"units", "scale"}:
        return  # members that were put in another order may be lost with the end
    case, shared = _case(key, result)
    entries = [
        (identifier, entry)
        for identifier, entry in _members(result, "results")
        if "value" in entry or not isinstance(entry, CutObject)
    ]
    runs = systems.runs_of(identifier for identifier, _ in entries)
    for (_, entry), run in zip(entries, runs, strict=True):
        context, error = entry_context(entry.get("details"), shared)
        for member, name in _LISTS.items():
            if items := _strings(entry, member):
                context[name] = ":".join(items)
        runs_kept = _strings(entry, "raw_values") or (json_text(entry, "all_results") or "").split(
            ":"
        )
        samples = None if isinstance(entry, CutObject) else numbers(runs_kept)
        value = json_text(entry, "value")
        parsed.figures.append(make_figure(run, case, value, None, samples, context or None, error))


def _strings(entry: Json, name: str) -> list[str]:
    items = entry.get(name)
    return [str(i) for i in items if isinstance(i, str)] if isinstance(items, list) else []
