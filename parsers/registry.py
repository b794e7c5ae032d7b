"""The formats that benchlab brings, and the words by which each is recognised.

Documents are asked in this order whether a text is theirs.
"""

from collections.abc import Callable
from functools import cache
from pkgutil import resolve_name
from typing import Any

from .records import Format

PHORONIX_RUN_MARKERS = ("Trial Run Count:", "Started Run ", "Phoronix Test Suite v")
CLPEAK_JSON_MARKERS = ('"clpeak_version"', 'peak/run"')
_NVBANDWIDTH_TESTS = ("host_", "device_to_", "device_local_", "all_to_", "one_to_", "multinode_")

_resolve = cache(resolve_name)


def _lazy(function: str) -> Callable[[str], Any]:
    """A parser's `module:function`, imported when it is first called, as most runs need few."""
    return lambda text: _resolve(f"{__package__}.{function}")(text)


BUILT_IN = (
    Format(
        name="clpeak-text",
        description="clpeak's console text, of every version",
        markers=(
            "(GBPS)",
            "OPS)",
            "-precision compute",
            "Global memory",
            "Kernel launch",
            "Driver version",
            "Backend: ",
            "no platforms found",
        ),
        parse=_lazy("clpeak.text:parse"),
        revision=2,
    ),
    Format(
        name="clpeak-xml",
        description="clpeak's XML, of 1.x and 2.x",
        markers=("<clpeak",),
        parse=_lazy("clpeak.exports.xml:parse"),
        claims=_lazy("clpeak.exports.xml:claims"),
        revision=2,
    ),
    Format(
        name="clpeak-json",
        description="clpeak's JSON, formats 2 to 4",
        markers=CLPEAK_JSON_MARKERS,
        parse=_lazy("clpeak.exports.json:parse"),
        claims=_lazy("clpeak.exports.json:claims"),
        revision=2,
    ),
    Format(
        name="clpeak-csv",
        description="clpeak's CSV",
        markers=("test,metric,unit",),
        parse=_lazy("clpeak.exports.csv:parse"),
        claims=_lazy("clpeak.exports.csv:claims"),
        revision=2,
    ),
    Format(
        name="blas-bench",
        description="The console output of hipblas-bench, rocblas-bench and hipblaslt-bench",
        markers=("-Gflops", ",us", "-bench ", "Query device", "** On entry to"),
        hints=("blas", "-GFLOPS"),  # rare headers, or respelled
        parse=_lazy("blas.text:parse"),
        revision=2,
    ),
    Format(
        name="opencl-benchmark",
        description="OpenCL-Benchmark's console table, v1.0 to v2.0",
        markers=("OPs/s", " Bandwidth (", "Device Name", "| Error: "),
        parse=_lazy("opencl_benchmark:parse"),
        revision=2,
    ),
    Format(
        name="phoronix-text",
        description="Phoronix Test Suite text export",
        markers=(" Is Better", ", Kernel: ", "via the Phoronix Test Suite"),
        hints=(" |=",),  # before 7.4 a block has no direction
        parse=_lazy("phoronix.log:parse_export"),
        revision=2,
    ),
    Format(
        name="phoronix-console",
        description="Phoronix Test Suite console log",
        markers=PHORONIX_RUN_MARKERS,
        parse=_lazy("phoronix.log:parse_console"),
        revision=2,
    ),
    Format(
        name="phoronix-xml",
        description="Phoronix Test Suite result file (composite.xml)",
        markers=("<PhoronixTestSuite",),
        parse=_lazy("phoronix.xml:parse"),
        claims=_lazy("phoronix.xml:claims"),
        revision=2,
    ),
    Format(
        name="phoronix-json",
        description="Phoronix Test Suite JSON export",
        markers=('"client_version":', '"display_format":', '"units":'),
        parse=_lazy("phoronix.json:parse"),
        claims=_lazy("phoronix.json:claims"),
        revision=2,
    ),
    Format(
        name="phoronix-raw-csv",
        description="Phoronix Test Suite raw CSV export",
        markers=("Results Are Better",),
        parse=_lazy("phoronix.raw_csv:parse"),
        claims=_lazy("phoronix.raw_csv:claims"),
        revision=2,
    ),
    Format(
        name="phoronix-csv",
        description="Phoronix Test Suite CSV export",
        markers=("Processor,", "File-System,", ",HIB,", ",LIB,"),
        parse=_lazy("phoronix.csv:parse"),
        claims=_lazy("phoronix.csv:claims"),
        revision=2,
    ),
    Format(
        name="nvbandwidth-text",
        description="nvbandwidth's console text, v0.1 to v0.11",
        markers=(
            "nvbandwidth Version:",
            "&&&& PERF nvbandwidth/",
            *(f"{word} {test}" for word in ("Running", "SUM") for test in _NVBANDWIDTH_TESTS),
        ),
        hints=(
            "GPU(column)",
            "GPU(columns)",
            *(f"&&&& PERF {test}" for test in _NVBANDWIDTH_TESTS),
        ),
        parse=_lazy("nvbandwidth.text:parse"),
        reads_command=True,
    ),
    Format(
        name="nvbandwidth-json",
        description="nvbandwidth's JSON, from v0.5",
        markers=('"nvbandwidth"',),
        parse=_lazy("nvbandwidth.json:parse"),
        claims=_lazy("nvbandwidth.json:claims"),
        reads_command=True,
    ),
    Format(
        name="nccl-tests",
        description="The console output of nccl-tests and rccl-tests, 2017 to 2026",
        markers=(" minBytes", "algbw", "Out of bounds values", "Avg bus bandwidth"),
        # A command, a failure, and rows without their header.
        hints=(
            *(f"{e}_perf" for e in ("reduce", "gather", "scatter", "all", "allv", "cast", "recv")),
            *("cube_perf", "Test NCCL failure", "Test CUDA failure", "Test HIP failure"),
            *("Test timeout (", ": Test failure ", "float     sum ", "float    none "),
            *(" sum      -1 ", " none      -1 ", " sum -1 ", " none -1 "),
        ),
        parse=_lazy("nccl_tests.text:parse"),
        reads_command=True,
    ),
    Format(
        name="nccl-tests-json",
        description="nccl-tests' JSON",
        markers=('"nccl_version"',),
        parse=_lazy("nccl_tests.nccl_json:parse"),
        claims=_lazy("nccl_tests.nccl_json:claims"),
    ),
    Format(
        name="rccl-tests-json",
        description="rccl-tests' JSON",
        markers=('"busBw"',),
        parse=_lazy("nccl_tests.rccl_exports:parse_json"),
        claims=_lazy("nccl_tests.rccl_exports:claims_json"),
    ),
    Format(
        name="rccl-tests-csv",
        description="rccl-tests' CSV",
        markers=("busbw,#wrong", "busbw, #wrong"),
        parse=_lazy("nccl_tests.rccl_exports:parse_csv"),
        claims=_lazy("nccl_tests.rccl_exports:claims_csv"),
    ),
    Format(
        name="babelstream",
        description="BabelStream's console text and CSV, from GPU-STREAM on",
        markers=("Array size: ", "Min (sec)", "num_times,n_elements"),
        hints=("BabelStream", "GPU-STREAM", "Runtime (seconds): ", "n_elements"),
        parse=_lazy("babelstream:parse"),
    ),
    Format(
        name="vkpeak",
        description="vkpeak's console text, of every release",
        markers=("device       = ", "No vulkan device", "-scalar =", "-scalar  =", "-matrix  ="),
        hints=("-vec4 ", "-dotprod =", "-matrix =", "-matrix   =", "copy-h2", "copy-d2"),
        parse=_lazy("vkpeak:parse"),
    ),
)
