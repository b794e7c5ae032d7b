"""Figures as people read them."""

_SCALES = {
    "s": ((1, "s"), (1e-3, "ms"), (1e-6, "µs"), (1e-9, "ns")),
    "GFLOP/s": ((1e6, "PFLOP/s"), (1e3, "TFLOP/s"), (1, "GFLOP/s")),
    "GOP/s": ((1e6, "POP/s"), (1e3, "TOP/s"), (1, "GOP/s")),
}


def digits(value: float) -> str:
    """Up to seven significant digits, with thousands grouped."""
    return f"{value:,.7g}" if not 1e7 <= abs(value) < 1e12 else f"{value:,.0f}"


def rescaled(value: float, unit: str | None) -> tuple[float, str]:
    """The figure in the multiple of its unit that suits its size."""
    scales = _SCALES.get(unit or "", ((1, unit or ""),))
    factor, name = next((s for s in scales if abs(value) >= s[0]), scales[-1 if value else 0])
    return value / factor, name
