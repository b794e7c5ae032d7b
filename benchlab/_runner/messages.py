"""What the parent and a measuring child say to each other, as one line of JSON each."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from benchlab._wording import joined
from benchlab.parsers.records import Status


@dataclass(frozen=True)
class DeviceInfo:
    """A device as its driver describes it. `index` counts across all platforms."""

    index: int
    name: str
    kind: str  # GPU, CPU or accelerator
    platform: str
    vendor: str
    driver: str
    opencl_version: str
    compute_units: int
    clock_mhz: int
    memory_bytes: int
    cache_bytes: int
    shares_host_memory: bool
    capability: int = 0  # NVIDIA's compute capability times ten
    pci: str | None = None
    board: str | None = None  # the card's name, where `name` is its chip's

    @property
    def title(self) -> str:
        return joined(self.name, self.board)


@dataclass(frozen=True)
class StepRequest:
    """One test on one device. Without a width, tuning finds the best one.

    If `sustained`, an outcome that is `ok` also means that the child is ready to hold the test's
    load. When the request comes again it does so, and answers with each `Second` until it ends.
    """

    device: int
    metric: str
    width: int | None
    quick: bool
    sustained: bool = False
    later: Sequence[str] = ()  # the metrics that will follow, whose kernels may be built meanwhile


@dataclass(frozen=True)
class Second:
    """One second of a sustained load."""

    rate: float  # in its metric's unit
    clock_mhz: float  # 0 where the device counts no cycles
    launches: int = 0
    busy: float = 0.0  # the seconds that they took
    elapsed: float = 0.0  # since the last launch of the second before
    is_right: bool = True


@dataclass
class StepOutcome:
    """A test's samples, in its metric's unit, or the reason why there are none."""

    status: Status = "ok"
    samples: list[float] = field(default_factory=list)
    width: int | None = None
    note: str | None = None
    finding: str | None = None
    context: dict[str, str] = field(default_factory=dict)
    is_noisy: bool = False  # the time limit came before the samples settled

    def add_note(self, note: str) -> None:
        self.note = note if self.note is None else f"{self.note}; {note}"
