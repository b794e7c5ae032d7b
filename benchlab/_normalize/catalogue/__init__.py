"""The catalogue of known tests: it, and never the unit, decides what a figure means."""

from collections.abc import Callable

from benchlab.parsers.records import Case

from . import blas, clpeak, opencl_benchmark, phoronix
from .meaning import Meaning, as_stated

_BY_TOOL: dict[str, Callable[[Case], Meaning]] = {
    "clpeak": clpeak.meaning,
    "opencl-benchmark": opencl_benchmark.meaning,
    "phoronix-test-suite": phoronix.meaning,
    **dict.fromkeys(blas.TOOLS, blas.meaning),
}


def meaning_of(tool: str, case: Case) -> Meaning:
    return _BY_TOOL.get(tool, as_stated)(case)
