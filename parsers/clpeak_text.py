"""clpeak's console text. Other programs' lines may stand anywhere in it."""

from dataclasses import dataclass, field
from functools import lru_cache

from lark import Token

from . import clpeak_facts as facts
from .fields import collapse, integer, is_number, split_bracket
from .lines import Node, indent_of, line_of, parse_lines
from .records import Case, Figure, Format, Parsed, Run

_UNIT_ENDINGS = ("FLOPS", "OPS", "B/s", "exel/s", "exels/s", "TEXELS", "GBPS")
_TIME_UNITS = ("s", "ms", "us", "µs", "\u03bcs", "ns")
_OWN_PROPERTIES = ("Driver version", "Compute units", "Clock frequency", "Arch", "VRAM", "ISA")
_TITLE_WORDS = ("compute", "bandwidth", "latency", "GEMM", "mma", "MMA", "matrix", "Atomic")


@lru_cache(maxsize=4096)
def _case(title: str, label: str | None, unit: str | None) -> Case:
    return Case(collapse(title), collapse(label), unit, statistic="mean")


def _figure_in(words: str) -> tuple[str, str | None, str] | None:
    """The number that the words begin with, its unit if it has one, and what follows."""
    number, _, rest = words.partition(" ")
    if not is_number(number):
        return None
    unit, _, remark = rest.strip().partition(" ")
    if unit in _TIME_UNITS or unit.endswith(_UNIT_ENDINGS):
        return number, unit, remark.strip()
    # "64 warnings generated." can land where the figure belongs.
    is_figure = not rest or rest.lstrip().startswith("(") or _has_two_decimals(number)
    return (number, None, rest.strip()) if is_figure else None


def _has_two_decimals(number: str) -> bool:
    return number[-3:-2] == "." and number[-2:].isdigit()


@dataclass
class _Test:
    title: str
    unit: str | None
    indent: int
    line: int
    cases: set[Case] = field(default_factory=set)
    row_indent: int | None = None
    spacing: int | None = None  # lines from the title to the first row: 2 where they were doubled
    last_line: int = 0


class _Reader:
    def __init__(self, cut_line: int | None) -> None:
        self.parsed = Parsed()
        self.cut_line = cut_line
        self.backend: str | None = None
        self.platform: str | None = None
        self.run: Run | None = None
        self.test: _Test | None = None
        self.others: list[Token] = []  # unread lines since the last line that was clpeak's
        self.waiting: Figure | None = None  # a label whose figure may yet come on its own line

    def read(self, nodes: list[Node]) -> Parsed:
        for node in nodes:
            if isinstance(node, Token):
                _HANDLERS[node.type](self, node)
            elif node.data == "device":
                self.device(*node.children)  # type: ignore[arg-type]
            else:
                self.read(node.children)
        return self.parsed

    def backend_line(self, token: Token) -> None:
        self.end_run(token)
        name = token.strip().removeprefix("Backend:").strip("= ").removesuffix(" backend")
        self.backend, self.platform = name, None

    def platform_line(self, token: Token) -> None:
        self.end_run(token)
        key, _, self.platform = token.partition(":")
        if self.backend != "OpenCL":
            self.backend = None

    def end_run(self, token: Token) -> None:
        self.end_test()
        self.run = None
        self.parsed.facts.append(line_of(token))

    def device(self, heading: Token, *lines: Token) -> None:
        """Other programs print `Device: ...` too, so it begins a run only where one can begin."""
        properties = [
            (key.strip(), value, line_of(token))
            for token in lines
            if token.type == "PROPERTY"
            for key, _, value in [token.partition(":")]
        ]
        is_own = any(key in _OWN_PROPERTIES for key, _, _ in properties)
        key, _, name = heading.partition(":")
        if is_own or self.backend or not self.run or indent_of(heading) or self.platform is None:
            self.end_run(heading)
            words = key.split()
            self.backend = self.backend if words[0] == "Device" else words[0]
            self.run = self.new_run(name, line_of(heading))
            self.run.device_index = integer(words[-1])
            if is_own:
                self.recognise(self.run)
            for key, value, line in properties:
                self.device_property(self.run, key, value.strip(), line)
        self.others = [token for token in lines if token.type == "OTHER"]

    def device_property(self, run: Run, key: str, value: str, line: int) -> None:
        if line != self.cut_line:
            facts.set_property(run, key, value)
            self.parsed.facts.append(line)

    def new_run(self, device: str | None, line: int) -> Run:
        backend = self.backend or ("OpenCL" if device or self.platform else None)
        run = facts.new_run(device, backend, self.platform)
        run.line = line
        return run

    def recognise(self, run: Run) -> None:
        if not self.parsed.runs or self.parsed.runs[-1] is not run:
            self.parsed.runs.append(run)

    def current_run(self, line: int) -> Run:
        self.run = self.run or self.new_run(None, line)
        self.recognise(self.run)
        return self.run

    def title(self, token: Token) -> None:
        text = token.strip()
        title, unit = split_bracket(text) if token.type == "TITLE" else (text, None)
        self.begin_test(title, unit, token)

    def bare_title(self, token: Token) -> None:
        if self.test and self.test.unit:
            self.others.append(token)  # prose, unless a row with its own unit follows
        else:
            self.title(token)

    def begin_test(self, title: str, unit: str | None, token: Token) -> None:
        self.end_test()
        line = line_of(token)
        self.test = _Test(title, unit, indent_of(token), line, last_line=line)

    def end_test(self) -> None:
        test, self.test, self.waiting = self.test, None, None
        self.others = []
        if test and test.unit and not test.cases and self.run in self.parsed.runs[-1:]:
            self.parsed.warn(test.line, f"the test '{test.title}' has no results")

    def known_rows(self, token: Token) -> None:
        line = line_of(token)
        if self.others:
            self.look_for_title(indent_of(token), None)
        test = self.test
        if not test or not test.unit:
            for offset, row in enumerate(token.split("\n")):
                if row:
                    self.stray(line + offset, row)
            return
        self.note_layout(test, token)
        run, figures, seen = self.current_run(line), self.parsed.figures, test.cases
        for row in token.split("\n"):
            if row:
                label, _, value = row.partition(":")
                case = _case(test.title, label, test.unit)
                if case in seen or not self.test:
                    self.test = None
                    self.stray(line, row)
                else:
                    seen.add(case)
                    figures.append(Figure(run, case, value.strip(), line))
                    test.last_line = line
            line += 1

    def row(self, token: Token) -> None:
        label, _, words = token.partition(":")
        words, line = words.strip(), line_of(token)
        figure = _figure_in(words)
        if figure or words.startswith("["):
            self.look_for_title(indent_of(token), figure)
        test = self.test
        if test and self.belongs(test, token, label.strip(), figure is not None):
            case = _case(test.title, label, (figure and figure[1]) or test.unit)
            if case not in test.cases and (case.unit or not figure):
                self.note_layout(test, token)
                test.cases.add(case)
                test.last_line = line
                self.add(case, words, line)
                return
        if figure and line == self.cut_line and test:
            self.parsed.warn_cut(line)
        elif figure and (figure[1] or _has_two_decimals(figure[0])):
            self.stray(line, token)
        else:
            self.others.append(token)

    def belongs(self, test: _Test, token: Token, label: str, has_figure: bool) -> bool:
        """Whether a `label : words` line is a row of the test, or some other program's."""
        if label.rstrip("0123456789") in ("float", "double", "half", "int", "char", "short"):
            return True
        if label.startswith(("enqueue", "memcpy")) or label in ("dispatch", "roundtrip"):
            return True
        if not self.run and not self.backend and not any(w in test.title for w in _TITLE_WORDS):
            return False
        indent = indent_of(token)
        expected = test.indent + 2 if test.row_indent is None else test.row_indent
        if expected > test.indent and indent > test.indent:
            return indent == expected or (has_figure and test.row_indent is None)
        # Without indentation, only a place in an unbroken list of rows shows a row.
        if indent != test.indent or test.row_indent not in (None, indent):
            return False
        is_listed = line_of(token) - test.last_line <= (test.spacing or 2) and not self.others
        stated = token.partition(":")[2].lstrip().startswith(("[", "unsupported", "not "))
        return is_listed and (has_figure or stated) and label.count(" ") < 2

    def note_layout(self, test: _Test, token: Token) -> None:
        if test.row_indent is None:
            test.row_indent = indent_of(token)
            test.spacing = min(line_of(token) - test.line, 2)
            self.parsed.facts.append(test.line)
        if self.others:
            prose = (t for t in self.others if indent_of(t) > test.indent)  # --describe
            self.parsed.noise += map(line_of, prose)
        self.others, self.waiting = [], None

    def look_for_title(self, indent: int, figure: tuple[str, str | None, str] | None) -> None:
        """Titles are an open set: an unread line above a row may be one."""
        test = self.test
        has_unit = figure is not None and figure[1] is not None
        above = [t for t in self.others if indent_of(t) < indent] or self.others[-1:]
        if test and test.indent:
            above = [t for t in above if indent_of(t) == test.indent]
        if not above or not (self.run or self.backend or above[-1].type == "BARE_TITLE"):
            return
        title, bracket = split_bracket(text := above[-1].strip())
        if test and not test.cases and not (test.indent and test.unit):
            return
        if has_unit:
            if self.backend or above[-1].type == "BARE_TITLE":
                self.begin_test(text, None, above[-1])
        elif bracket and bracket.isalpha() and bracket.isupper():
            self.begin_test(title, bracket, above[-1])
        elif test and test.indent:
            self.begin_test(text, None, above[-1])  # its rows have no unit, and are reported

    def add(self, case: Case, words: str, line: int) -> None:
        run, figure = self.current_run(line), _figure_in(words)
        if line == self.cut_line and not (figure and self.is_whole(*figure)):
            self.parsed.warn_cut(line)
            if not words:
                self.parsed.figures.append(Figure(run, case, None, line, *facts.verdict(words)))
        elif figure:
            number, _, remark = figure
            note = None if remark.startswith("(was") else remark.strip("()") or None
            self.parsed.figures.append(Figure(run, case, number, line, note=note))
        else:
            self.waiting = Figure(run, case, None, line, *facts.verdict(words))
            self.parsed.figures.append(self.waiting)
            if not words:
                self.parsed.warn(line, "the run ended before this figure was printed")
            elif words[0].isdigit() and " " not in words:
                self.parsed.warn(line, f"'{words}' is not a number")

    @staticmethod
    def is_whole(number: str, unit: str | None, remark: str) -> bool:
        return unit is not None or _has_two_decimals(number)

    def lone_figure(self, token: Token) -> None:
        figure, self.waiting = self.waiting, None
        if figure is None or figure.status != "failed":
            self.others.append(token)
            return
        self.parsed.facts.append(figure.line or 1)
        self.parsed.problems = [p for p in self.parsed.problems if p.line != figure.line]
        figure.value, figure.line = token.split()[0], line_of(token)
        figure.status, figure.note = "ok", None

    def latency(self, token: Token) -> None:
        self.end_test()
        title, _, words = token.partition(":")
        figure = _figure_in(words := words.strip())
        self.add(_case(title, None, (figure and figure[1]) or "us"), words, line_of(token))

    def missing(self, token: Token) -> None:
        if self.test and not self.test.cases and self.test.unit:
            self.verdict(token)
            return
        self.end_test()
        title = "Half-precision compute" if "half" in token else "Double-precision compute"
        self.add_verdict(_case(title, None, None), token)

    def verdict(self, token: Token) -> None:
        test = self.test
        if token.lstrip().startswith("["):
            self.look_for_title(indent_of(token), ("", None if test and test.unit else "", ""))
            test = self.test
        if test and (self.run or self.backend) and not test.cases:
            case = _case(test.title, None, test.unit)
            test.cases.add(case)
            self.parsed.facts.append(test.line)
            self.add_verdict(case, token)
            self.end_test()
        elif self.run and token.lstrip().startswith("cl"):
            self.parsed.warn(line_of(token), f"clpeak reported an error: {token.strip()}")

    def add_verdict(self, case: Case, token: Token) -> None:
        line = line_of(token)
        status, reason = facts.verdict(" ".join(token.split()))
        self.parsed.figures.append(Figure(self.current_run(line), case, None, line, status, reason))

    def ending(self, token: Token) -> None:
        self.end_test()
        text, line = token.strip(), line_of(token)
        if text == "no platforms found":
            self.current_run(line)
            self.parsed.warn(line, "clpeak found no OpenCL platform")
        elif text.startswith("Build Log") and self.run:
            self.parsed.warn(line, "clpeak could not build its kernels for this device")

    def remark(self, token: Token) -> None:
        self.parsed.noise.append(line_of(token))

    def other(self, token: Token) -> None:
        self.others.append(token)

    def stray(self, line: int, text: str) -> None:
        self.parsed.warn(line, f"not read: '{collapse(text)}' is under no test that it fits")


_HANDLERS = {
    "BACKEND": _Reader.backend_line,
    "PLATFORM": _Reader.platform_line,
    "TITLE": _Reader.title,
    "BARE_TITLE": _Reader.bare_title,
    "ROWS": _Reader.known_rows,
    "ROW": _Reader.row,
    "LATENCY": _Reader.latency,
    "MISSING": _Reader.missing,
    "VERDICT": _Reader.verdict,
    "LONE_FIGURE": _Reader.lone_figure,
    "REMARK": _Reader.remark,
    "ENDING": _Reader.ending,
    "OTHER": _Reader.other,
}


def parse(text: str) -> Parsed:
    nodes, cut_line = parse_lines("clpeak", text)
    reader = _Reader(cut_line)
    reader.read(nodes)
    reader.end_test()
    return reader.parsed


FORMAT = Format(
    name="clpeak-text",
    description="clpeak's console text, of every version",
    markers=(
        "(GBPS)",
        "OPS)",
        "-precision compute",
        "emory bandwidth",
        "launch latency",
        "Driver version",
        "Backend: ",
        "no platforms found",
    ),
    parse=parse,
)
