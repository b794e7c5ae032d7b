"""Wording that messages of every layer share."""

from collections.abc import Iterable

# Begins the note of a figure whose samples did not settle. Stored rows have it: never reword it.
NOISY = "noisy:"

_PREFIXES = ((1e-6, "P"), (1e-3, "T"), (1.0, "G"), (1e3, "M"))
# For each unit, largest first: from what value on a scale is used, its factor, and its name.
_SCALES = {
    "s": [(1 / f, f, name) for f, name in ((1.0, "s"), (1e3, "ms"), (1e6, "µs"), (1e9, "ns"))],
    "GFLOP/s": [(1 / factor, factor, f"{prefix}FLOP/s") for factor, prefix in _PREFIXES],
    "GOP/s": [(1 / factor, factor, f"{prefix}OP/s") for factor, prefix in _PREFIXES],
    # Data sheets give a card's memory in GB/s, up to several thousand.
    "GB/s": [(1e4, 1e-3, "TB/s"), (1.0, 1.0, "GB/s"), (1e-3, 1e3, "MB/s")],
}


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(names: Iterable[str], most: int = 4) -> str:
    """The first few names, and how many more there are."""
    names = list(names)
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def joined(*parts: object, by: str = ", ") -> str:
    """The parts that are there, each once."""
    return by.join(dict.fromkeys(str(part) for part in parts if part))


def digits(value: float) -> str:
    """Up to seven significant digits, with thousands grouped."""
    return f"{value:,.7g}" if not 1e7 <= abs(value) < 1e12 else f"{value:,.0f}"


def scale_of(unit: str | None, value: float) -> tuple[float, str]:
    """The factor and the unit in which figures of about this size read best."""
    scales = _SCALES.get(unit or "")
    if not scales or not value:
        return 1, unit or ""
    return next((scale for scale in scales if abs(value) >= scale[0]), scales[-1])[1:]


def rescaled(value: float, unit: str | None) -> tuple[float, str]:
    factor, name = scale_of(unit, value)
    return value * factor, name
