"""nvbandwidth's console text, with matrices or with a `&&&& PERF` line for each cell."""

from dataclasses import dataclass, field

from ..logs import Noise, Unread, are_interleaved, cut_line, parse_log
from ..records import Parsed
from .blocks import blocks
from .invocation import Invocation, Matrix, Options
from .lines import Banner, Closing, Command, Device, Error, Fact, Host, Line, Result, ToLines
from .matrices import Outcome, results

_Label = tuple[str, str | None]  # a matrix's test and variant


@dataclass
class _Output:
    """What one invocation printed: a header, and the lines below it. Either may be missing."""

    invocation: Invocation
    header_lines: list[int] = field(default_factory=list)
    host: str | None = None
    results: list[Result] = field(default_factory=list)
    is_closed: bool = False

    @property
    def has_begun(self) -> bool:
        """Whether it is surely nvbandwidth's: others print `Device 0:` and errors too."""
        return bool(self.invocation.version or self.results)

    def takes(self, line: Banner | Fact | Host | Device | Result) -> bool:
        """Whether the line can come next. A fact that comes again is the next invocation's."""
        known = self.invocation
        match line:
            case _ if self.is_closed or isinstance(line, Banner):
                return False
            case Fact(key=key):
                return not self.results and key not in known.facts
            case Host():
                return not self.results and not known.devices
            case Device(gpu=gpu, rank=rank):
                is_listed = gpu.number in known.devices if rank is None else rank in known.ranks
                return not self.results and not is_listed
        return True

    def add(self, line: Banner | Fact | Host | Device | Result) -> None:
        known = self.invocation
        match line:
            case Banner(version=version):
                known.version = version
            case Fact(key=key, value=value):
                known.facts |= {key: value} if value else {}
            case Host(name=name):
                self.host = name
            case Device(gpu=gpu, rank=int(rank)):
                known.ranks[rank] = gpu
            case Device(gpu=gpu):
                known.devices[gpu.number] = gpu._replace(host=self.host)
            case _:
                if self.has_begun or not isinstance(line, Error):
                    self.results.append(line)
                return
        self.header_lines.append(line.line)


def parse(text: str) -> Parsed:
    parsed, last_line = Parsed(), cut_line(text)
    earlier: list[_Label] | None = None
    for output in _outputs(parse_log("nvbandwidth", ToLines, text), parsed):
        invocation = output.invocation
        found = list(results(blocks(output.results), invocation, last_line))
        labels = [(item.test, item.variant) for item in found if isinstance(item, Matrix)]
        if earlier is not None and invocation.version and are_interleaved(earlier, labels):
            parsed.warn(invocation.line, "two runs wrote here at once, so the rows name no device")
            invocation = Invocation(parsed, invocation.line)
        earlier = labels if output.invocation.version else None
        _add_results(found, invocation)
        if output.has_begun:
            parsed.facts += output.header_lines
        if output.invocation.version and not invocation.runs:
            invocation.run()
    if parsed.problems and not parsed.runs:  # sums alone are recognised, so as to be reported
        Invocation(parsed, parsed.problems[0].line).run()
    return parsed


def _outputs(lines: list[Line], parsed: Parsed) -> list[_Output]:
    """Group the lines by invocation, and account for those of none in `parsed`."""
    outputs: list[_Output] = []
    commands: list[Command] = []  # since the last invocation began
    for line in lines:
        last = outputs[-1] if outputs else None
        match line:
            case Command(options=options):
                commands.append(line)
                if last and last.results and options != last.invocation.options:
                    last.is_closed = True
            case Closing() | Noise():
                parsed.noise.append(line.line)
                if last and isinstance(line, Closing):
                    last.is_closed = True
            case Unread(number, reason):
                parsed.warn(number, f"not read: {reason}")
            case _:
                if not last or not last.takes(line):
                    outputs.append(last := _Output(Invocation(parsed, line.line)))
                had_begun = last.has_begun
                last.add(line)
                if last.has_begun and not had_begun and commands:
                    last.invocation.options = _options(commands)
                    last.header_lines.append(commands[-1].line)
                    commands = []
    return outputs


def options_at_end(text: str) -> Options:
    """Those of a command below which the text has no output, for the JSON that follows."""
    lines = parse_log("nvbandwidth", ToLines, text)
    commands: list[Command] = []
    for line in lines:
        commands = [*commands, line] if isinstance(line, Command) else []
    return _options(commands)


def _options(commands: list[Command]) -> Options:
    """Those of the last command, unless others above it differ: any of a list may have run."""
    stated = {command.options for command in commands} - {Options()}
    return commands[-1].options if len(stated) == 1 else Options()


def _add_results(found: list[Matrix | Outcome], invocation: Invocation) -> None:
    """A matrix that comes again begins an invocation whose header was left out."""
    seen: set[_Label] = set()
    for item in found:
        if isinstance(item, Outcome):
            invocation.add_outcome(*item)
            continue
        if (item.test, item.variant) in seen and item.cells:
            invocation = Invocation(invocation.parsed, item.cells[0].line)
            seen.clear()
        seen.add((item.test, item.variant))
        invocation.add_matrix(item)
