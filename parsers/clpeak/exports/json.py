"""clpeak's JSON: the flat entries of format 2, and the nested devices of formats 3 and 4."""

from typing import Any

from ...documents import CutObject, json_objects, json_roots, json_text
from ...fields import integer, timestamp
from ...records import Case, Parsed, Run
from ...registry import CLPEAK_JSON_MARKERS
from .. import facts
from .entries import Entry, add_entries, add_figure, case_of, identity, run_of

_ENTRY_KEYS = ('"platform"', '"device"', '"test"', '"metric"', '"unit"')
_DIRECTIONS: dict[str | None, bool] = {"higher_is_better": True, "lower_is_better": False}


def claims(text: str) -> bool:
    # Another program may have sorted the keys, so the telling ones can stand anywhere.
    if "{" not in text[:1000]:
        return False
    return any(m in text for m in CLPEAK_JSON_MARKERS) or all(key in text for key in _ENTRY_KEYS)


def parse(text: str) -> Parsed:
    parsed = Parsed()
    for root in json_roots(text, parsed):
        if isinstance(root, list):  # development builds of spring 2026
            _read_entries(parsed, {"entries": root})
        elif "entries" in root:
            _read_entries(parsed, root)
        else:
            first = len(parsed.runs)
            for device in json_objects(root, "devices"):
                _read_device(parsed, root, device)
            facts.number_devices(parsed.runs[first:])
    return parsed


def _texts(node: Any) -> Entry:
    return {key: json_text(node, key) for key in node} if isinstance(node, dict) else {}


def _whole(nodes: list[dict[str, Any]]) -> list[Entry]:
    return [_texts(node) for node in nodes if not isinstance(node, CutObject)]


def _read_entries(parsed: Parsed, root: dict[str, Any]) -> None:
    entries = ((None, entry) for entry in _whole(json_objects(root, "entries")))
    version, system = json_text(root, "clpeak_version"), json_text(root, "os")
    devices = {identity(_texts(device)): device for device in json_objects(root, "devices")}
    for entry, run in add_entries(parsed, entries, version, system):
        for prop in _whole(json_objects(devices.get(identity(entry)), "props")):
            facts.set_property(run, prop.get("k") or "property", prop.get("v"))


def _read_device(parsed: Parsed, root: dict[str, Any], device: dict[str, Any]) -> None:
    run = _nested_run(root, device)
    parsed.runs.append(run)
    for test in json_objects(device, "tests"):
        for metric in json_objects(test, "metrics"):
            if not isinstance(metric, CutObject):
                add_figure(parsed, run, _nested_case(test, metric), _texts(metric), None)


def _nested_case(test: dict[str, Any], metric: dict[str, Any]) -> Case:
    """A metric has its test's unit, direction and dims, except those that it states itself."""
    ours, own = _texts(test), _texts(metric)
    # The console prints the title and the label, and not the ids. So those decide the case's key.
    title = " ".join(filter(None, (ours.get("title") or ours.get("id"), ours.get("variant"))))
    label, unit = own.get("label") or own.get("id"), own.get("unit") or ours.get("unit")
    dims = {**_texts(test.get("dims")), **_texts(metric.get("dims"))}
    return case_of({"test": ours.get("id"), "metric": label, "unit": unit})._replace(
        test_id=title,
        test_version=ours.get("revision"),
        higher_is_better=_DIRECTIONS.get(own.get("direction") or ours.get("direction")),
        arguments=tuple((name, value) for name, value in dims.items() if value),
    )


def _nested_run(root: dict[str, Any], device: dict[str, Any]) -> Run:
    version = json_text(root, "clpeak_version") or json_text(root.get("generator"), "version")
    names = {**_texts(device), "device": json_text(device, "name")}
    run = run_of(names, version or json_text(root, "generator"), None)
    run.device_index = integer(json_text(device, "device_index"))
    run.measured_at = timestamp(json_text(root, "generated_at"))
    _set_host(run, root.get("host") or root.get("system"))
    for key, value in {**_texts(root.get("conditions")), **_texts(root.get("annotations"))}.items():
        facts.set_property(run, key, value)
    if root.get("cancelled") is True:
        run.context["cancelled"] = "true"
    for prop in _whole(json_objects(device, "properties")):
        facts.set_property(run, prop.get("key") or "property", prop.get("value"))
    _set_hardware(run, root, device)
    return run


def _set_host(run: Run, node: Any) -> None:
    """Format 3's `host`, or format 4's `system`, in which `os` has members of its own."""
    host = dict(_texts(node))
    system = _texts(node.get("os")) if host else {}
    host |= {f"os_{key}": value for key, value in system.items()}
    run.os = host.pop("os", None) or host.pop("os_name", None)
    run.system = host.pop("hostname", None)
    run.context |= {f"host {key}": value for key, value in host.items() if value}


def _set_hardware(run: Run, root: dict[str, Any], device: dict[str, Any]) -> None:
    """Format 4's `facts`. What a backend does not state, the processor that it names may."""
    stated = {key: value for key, value in _texts(device.get("facts")).items() if value}
    name = json_text(device, "processor")
    processors = _whole(json_objects(root, "processors"))
    processor = next((p for p in processors if name and p.get("id") == name), {})
    known = {**processor, **stated}
    run.vendor = run.vendor or known.get("vendor_name") or known.get("vendor")
    run.compute_units = integer(known.get("compute_units")) or run.compute_units
    run.clock_mhz = integer(known.get("clock_mhz")) or run.clock_mhz
    run.memory_bytes = integer(known.get("memory_bytes"), digits=18) or run.memory_bytes
    columns = ("compute_units", "clock_mhz", "memory_bytes")
    run.context |= {key: value for key, value in stated.items() if key not in columns}
