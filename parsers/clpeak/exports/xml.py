"""clpeak's XML: the nested form of 1.x, and format 2."""

from xml.etree.ElementTree import Element

from ...documents import xml_roots
from ...records import Parsed
from .. import facts
from .entries import add_figure, case_of, run_of


def claims(text: str) -> bool:
    return "<clpeak " in text or "<clpeak>" in text


def parse(text: str) -> Parsed:
    parsed = Parsed()
    for root in xml_roots(text, "clpeak", parsed):
        first = len(parsed.runs)
        for platform in root.iter("platform"):
            for device in platform.iter("device"):
                _read_device(parsed, device, platform.get("name"), root.get("os"))
        for run in root.iter("run"):
            _read_run(parsed, run, root.get("clpeak_version"), root.get("os"))
        facts.number_devices(parsed.runs[first:])
    return parsed


def _read_device(parsed: Parsed, device: Element, platform: str | None, os: str | None) -> None:
    names = {"platform": platform, "device": device.get("name")}
    run = run_of({**names, "driver": device.get("driver_version")}, None, os)
    facts.set_property(run, "Compute units", device.get("compute_units"))
    if clock := device.get("clock_frequency"):
        facts.set_property(run, "Clock frequency", f"{clock} MHz")
    parsed.runs.append(run)
    for test in device:
        # The latency is its test's own text; every other test has an element for each row.
        rows = [(row.tag, row.text) for row in test] or [(None, test.text)]  # type: ignore[list-item]
        for label, value in rows:
            entry = {"test": test.tag, "metric": label, "unit": test.get("unit"), "value": value}
            if label is None and not (value or "").strip():
                entry |= {"status": "error", "reason": "the test gave no figure"}
            add_figure(parsed, run, case_of(entry), entry, None)


def _read_run(parsed: Parsed, element: Element, version: str | None, os: str | None) -> None:
    run = run_of(element.attrib, version, os)
    parsed.runs.append(run)
    for prop in element.iter("prop"):
        facts.set_property(run, prop.get("name") or "property", prop.get("value"))
    for test in element.iter("test"):
        for metric in test.iter("metric"):
            entry = {
                "unit": test.get("unit"),
                **metric.attrib,
                "test": test.get("name"),
                "metric": metric.get("name"),
                "value": metric.text,
            }
            add_figure(parsed, run, case_of(entry), entry, None)
