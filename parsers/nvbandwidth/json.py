"""nvbandwidth's JSON, from v0.5."""

import re
from itertools import pairwise
from typing import Any

from ..documents import HEAD, CutObject, json_objects, json_roots, json_text
from ..fields import collapse, is_number, split_bracket
from ..records import Parsed, check_figure_count
from . import testcases
from .invocation import NO_FIGURE, Cell, Gpu, Invocation, Matrix, Options, with_bisect_peers
from .text import options_at_end

_ROOT = re.compile(r'"nvbandwidth"\s*:\s*\{\s*"')
_OWN_KEYS = ('"testcases"', '"git_version"', '"CUDA Runtime Version"')
# 0: Tesla T4 (00000000:3b:00): (node15)          (the host from v0.8)
_DEVICE = re.compile(r"(\d{1,5}): (.+?)(?: \(([\da-f]+:[\da-f:.]+)\))?(?:: \((.*)\))?", re.ASCII)
_NO_FACTS = ("version", "error", "warning", "version_major", "version_minor", "version_patch")


def claims(text: str) -> bool:
    return _ROOT.search(text) is not None and any(key in text for key in _OWN_KEYS)


def parse(text: str) -> Parsed:
    parsed, options = Parsed(), _first_options(text)
    for root in json_roots(text, parsed):
        for document in root if isinstance(root, list) else [root]:
            if isinstance(document, dict) and isinstance(body := document.get("nvbandwidth"), dict):
                _read_invocation(body, options, parsed)
                options = Options()
    return parsed


def _first_options(text: str) -> Options:
    """What a command above the first document says."""
    root = _ROOT.search(text)
    above = text[max(root.start() - HEAD, 0) : root.start()] if root else ""
    return options_at_end(above) if "nvbandwidth" in above else Options()


def _read_invocation(body: dict[str, Any], options: Options, parsed: Parsed) -> None:
    invocation = Invocation(parsed, version=json_text(body, "version"), devices=_devices(body))
    invocation.options = options
    for key in body:
        if key not in _NO_FACTS and (value := json_text(body, key)):
            invocation.facts["Built from Git version" if key == "git_version" else key] = value
    error, has_failed = collapse(json_text(body, "error")), False
    for testcase, following in pairwise([*json_objects(body, "testcases"), {}]):
        test, status = json_text(testcase, "name"), json_text(testcase, "status")
        # A test that throws is listed again, with its real status.
        is_listed_again = status == "Running" and json_text(following, "name") == test
        if isinstance(testcase, CutObject) or is_listed_again:
            continue
        if status == "Waived":
            invocation.add_outcome(test, "skipped", "waived", None)
        elif status != "Error" and test and (rows := _rows(testcase)):
            _read_matrices(invocation, test, rows, testcase)
        elif status == "Passed":
            parsed.warn(None, f"not read: {test or 'a testcase'} has no name or no even matrix")
        else:
            own_error = collapse(json_text(testcase, "error"))
            invocation.add_outcome(test, "failed", own_error or error or status or "failed", None)
            has_failed = True
    if error and not has_failed:
        invocation.add_outcome(None, "failed", error, None)
    if not invocation.runs:
        invocation.run()


def _devices(body: dict[str, Any]) -> dict[int, Gpu]:
    entries = body.get("GPU Device list")
    texts = [collapse(str(entry)) or "" for entry in entries] if isinstance(entries, list) else []
    found = filter(None, map(_DEVICE.fullmatch, texts))
    return {int(m[1]): Gpu(m[4] or None, int(m[1]), m[2], m[3]) for m in found}


def _rows(testcase: dict[str, Any]) -> list[list[str]]:
    """The matrix, if its rows are of one length and hold only figures."""
    rows = testcase.get("bandwidth_matrix")
    if not isinstance(rows, list) or not all(isinstance(row, list) and row for row in rows):
        return []
    cells = (cell for row in rows for cell in row)
    are_figures = all(isinstance(c, str) and (c == NO_FIGURE or is_number(c)) for c in cells)
    return rows if are_figures and len(set(map(len, rows))) == 1 else []


def _read_matrices(
    invocation: Invocation, test: str, rows: list[list[str]], testcase: dict[str, Any]
) -> None:
    """From v0.6, a bidirectional test stacks three matrices, with the sum of the last."""
    gpus = len(rows) if testcases.is_bisect(test) else len(rows[0])
    height = gpus if testcases.is_of_pairs(test) else 1
    variants = (testcases.parts(test) if len(rows) > height else ()) or (None,)
    if len(rows) != height * len(variants):
        invocation.parsed.warn(None, f"not read: {test} has {len(rows)} rows of {gpus} figures")
        return
    check_figure_count(len(invocation.parsed.figures) + len(rows) * len(rows[0]))
    _, unit = split_bracket(json_text(testcase, "bandwidth_description") or "")
    total = json_text(testcase, "sum")
    for part, variant in enumerate(variants):
        cells = [
            Cell(row, column, str(text), None)
            for row, texts in enumerate(rows[part * height : (part + 1) * height])
            for column, text in enumerate(texts)
        ]
        has_total = variant == variants[-1] and total and is_number(total)
        invocation.add_matrix(
            Matrix(
                test,
                variant,
                unit or testcases.unit_of(test),
                gpus,
                with_bisect_peers(test, cells, gpus),
                total if has_total else None,
            )
        )
