"""From the rules of nccl_tests.lark to the items of a log."""

from typing import NamedTuple

from lark import Token, Transformer, v_args

from ..logs import count_rows, line_of, lines_below
from .jobs import Half, Labels, Rank, dotted_version

# The openings of a job, in the order in which it prints them.
VERSION_LINE, STARTING_LINE, BANNER_LINE = range(3)


class RowStart(NamedTuple):
    line: int
    labels: Labels


class Command(NamedTuple):
    line: int
    program: str


class Fact(NamedTuple):
    """What a line states of its job. `opening` is set for the lines that can begin one."""

    line: int
    facts: dict[str, str]
    opening: int | None = None
    is_rccl: bool = False


class RankLine(NamedTuple):
    line: int
    rank: Rank


class Places(NamedTuple):
    line: int
    places: tuple[str, ...]


class Header(NamedTuple):
    line: int
    has_root: bool
    timer: str
    check_name: str
    has_two_halves: bool


class Footer(NamedTuple):
    line: int
    name: str
    value: str | None  # the verdict, or the program


class FailureLine(NamedTuple):
    line: int
    message: str
    is_trace: bool = False


class Stray(NamedTuple):
    """A row in no form of the tool's, or some numbers that may be part of one."""

    line: int
    is_row: bool = False
    is_one_number: bool = False
    lines_below: int = 0


Statement = Fact | RankLine | Places | Header | Footer | FailureLine
Item = Statement | RowStart | Half | Command | Stray | range  # a range is lines of noise


def _last_word(token: str) -> str:
    return token.rpartition(" ")[2]


@v_args(inline=True)
class ToItems(Transformer[Token, list[Item]]):
    """A method for each rule. A token keeps the blanks round its field."""

    def start(self, *children: Item | Token) -> list[Item]:
        return [child for child in children if not isinstance(child, Token)]

    def labels(
        self, size: Token, count: Token, type: Token, redop: Token | None, root: Token | None
    ) -> RowStart:
        labels = Labels(
            size.strip(),
            count.strip(),
            type.strip(),
            redop and redop.strip(),
            root and root.strip(),
        )
        return RowStart(line_of(size), labels)

    def half(
        self,
        time: Token,
        algbw: Token,
        busbw: Token,
        check: Token,
        per_iteration: dict[str, str] | None,
        ending: dict[str, str] | None,
    ) -> Half:
        count_rows(figures_each=3)
        context = per_iteration | ending if per_iteration and ending else per_iteration or ending
        return Half(time.line, time.strip(), algbw.strip(), busbw.strip(), check.strip(), context)

    def per_iteration(self, *figures: Token) -> dict[str, str]:
        return dict(zip(("i_min", "i_max", "i_p99", "i_cv%"), map(str.strip, figures), strict=True))

    def timestamp(self, time: Token) -> dict[str, str]:
        return {"timestamp": time.strip()}

    def algorithm(self, *words: Token) -> dict[str, str]:
        return dict(zip(("algo", "proto", "nchannels"), map(str.strip, words), strict=True))

    def command(self, program: Token) -> Command:
        return Command(line_of(program), program.strip())

    def version(self, version: Token, library: Token | None) -> Fact:
        facts = {"version": version.strip()}
        if library:
            facts["nccl_version"] = dotted_version(int(library.rpartition("=")[2]))
        return Fact(line_of(version), facts, VERSION_LINE)

    def starting(self, program: Token) -> Fact:
        return Fact(line_of(program), {"program": program.strip()}, STARTING_LINE)

    def banner(self, threads: Token, *settings: tuple[str, str]) -> Fact:
        facts = {"nThread": _last_word(threads), **dict(settings)}
        return Fact(line_of(threads), facts, BANNER_LINE, is_rccl=threads.startswith(":"))

    def setting(self, name: Token, value: Token) -> tuple[str, str]:
        spelled = name.strip(" :").replace(" ", "_").replace("Iters", "_iters")
        return spelled, value.strip()

    def rccl_version(self, version: Token) -> Fact:
        return Fact(line_of(version), {"version": version.strip()}, is_rccl=True)

    def library(self, words: Token, version: Token) -> Fact:
        name = _last_word(words.rpartition(" version")[0]).lstrip("#").lower()
        return Fact(line_of(words), {f"{name}_version": version.strip()}, is_rccl=name == "rccl")

    def blocking(self, words: Token) -> Fact:
        mode = "2" if "no barrier" in words else "3" if "outer iteration" in words else "1"
        return Fact(line_of(words), {"blocking": mode})

    def asterisks(self, words: Token) -> Fact:
        return Fact(line_of(words), {}, is_rccl=True)

    def rank(
        self, number: Token, group: Token | None, host: Token, bus_id: Token, device: Token
    ) -> RankLine:
        name = " ".join(device.rstrip("#").split()) or None
        rank = Rank(int(number), group and _last_word(group), host.strip(), bus_id[:-1], name)
        return RankLine(line_of(number), rank)

    def places(self, *places: Token) -> Places:
        return Places(line_of(places[0]), tuple(p.strip("# ").split()[0] for p in places))

    def header(self, root: Token | None, timer: Token, check: Token, later: Token) -> Header:
        name = _last_word(check)
        name = "#wrong" if name == "wrong" else name
        return Header(line_of(timer), bool(root), timer.strip(), name, "busbw" in later)

    def units(self, unit: Token) -> Fact:
        return Fact(line_of(unit), {"time_unit": str(unit)})

    def out_of_bounds(self, verdict: Token) -> Footer:
        return Footer(line_of(verdict), "out_of_bounds", verdict.strip())

    def average(self, words: Token, verdict: Token | None) -> Footer:
        return Footer(line_of(words), "average", verdict and verdict.strip())

    def concluded(self, program: Token) -> Footer:
        return Footer(line_of(program), "concluded", program.strip())

    def failure(self, message: Token) -> FailureLine:
        return FailureLine(line_of(message), message.strip())

    def trace(self, message: Token) -> FailureLine:
        return FailureLine(line_of(message), message.strip(" .\n"), is_trace=True)

    def numbers(self, text: Token) -> Stray:
        return Stray(
            line_of(text), is_one_number=text.strip().isdigit(), lines_below=lines_below(text)
        )

    def other_row(self, text: Token) -> Stray:
        return Stray(line_of(text), is_row=True)

    def noise(self, text: Token) -> range:
        return range(line_of(text), line_of(text) + lines_below(text) + 1)
