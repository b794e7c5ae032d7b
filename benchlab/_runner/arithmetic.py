"""The arithmetic tests: multiply-adds a second, for each type."""

from functools import cache, partial

import numpy as np

from benchlab._runner.loops import Loop, in_rows
from benchlab._runner.messages import Outcome
from benchlab._runner.opencl import Array, Bench, BuildError, Unsupported, build_options
from benchlab._runner.plan import WIDTHS
from benchlab._runner.recurrences import COLUMNS, RECURRENCES
from benchlab._runner.timing import measure
from benchlab._runner.tuning import Shape, tune

_EXTENSIONS = {"fp64": "cl_khr_fp64", "fp16": "cl_khr_fp16", "int64": "cles_khr_int64"}
# A dot-product instruction, by the extension that marks a driver as likely to have it.
_DOT_INSTRUCTIONS = {
    "cl_nv_device_attribute_query": "DOT_PTX",
    "cl_amd_device_attribute_query": "DOT_AMD",
    "cl_khr_integer_dot_product": "DOT_KHR",
}
# Multiply-adds in a GPU's loop. The types that fill every cycle need a long one to hide the
# loop's own instructions; for the others it would only lengthen the build.
_LOOP_BODY = 256
_LONG_LOOP_BODIES = {"fp32": 1024, "fp16": 2048}
_LEAST_WIDTHS = {"fp16": 2, "int16": 2, "int8": 4}  # the lanes of a 32-bit register


def measure_arithmetic(bench: Bench, data_type: str, width: int | None) -> Outcome:
    start = Shape(width or _likely_width(bench, data_type), group=16 if bench.is_cpu else 256)
    # A processor's driver builds the kernel anew for each group size, which gains nothing there.
    choices = {
        "width": () if width else _widths_to_try(bench, data_type),
        "group": () if bench.is_cpu else (64, 256),
    }
    macros = _dot_instruction(bench, start.width) if data_type == "int8_dot" else {}
    lacking = _unadvertised_extension(bench, data_type)
    # A driver may handle a type that it does not advertise, so only trying can tell.
    try:
        workload = tune(partial(_Chains, bench, data_type, macros), [start], choices, bench.effort)
    except BuildError as error:
        if lacking:
            raise Unsupported(f"no {lacking}, and the type does not compile") from error
        raise
    outcome = measure(workload, bench.effort)
    if lacking and outcome.finding == "failed_verification":  # such as double, taken for float
        raise Unsupported(f"no {lacking}, and the type gives wrong results")
    if data_type in _EXTENSIONS:
        outcome.context["type_advertised"] = "false" if lacking else "true"
    if data_type == "int8_dot" and not macros:
        outcome.remark("made of shifts and multiplies: no dot-product instruction compiles")
    return outcome


def _unadvertised_extension(bench: Bench, data_type: str) -> str | None:
    extension = _EXTENSIONS.get(data_type)
    is_standard = data_type == "int64" and bench.device.profile == "FULL_PROFILE"
    return None if extension is None or is_standard or bench.advertises(extension) else extension


def _likely_width(bench: Bench, data_type: str) -> int:
    stated = _stated_width(bench, data_type, "native")
    packed = _LEAST_WIDTHS.get(data_type, 1)
    return max(width for width in WIDTHS if width <= max(stated, packed))


def _widths_to_try(bench: Bench, data_type: str) -> list[int]:
    """Less than the driver prefers leaves lanes idle, but bytes are often multiplied as shorts."""
    least = 1 if data_type == "int8" else _stated_width(bench, data_type, "preferred")
    return [width for width in WIDTHS if width >= least]


def _stated_width(bench: Bench, data_type: str, kind: str) -> int:
    signed = RECURRENCES[data_type].scalar.removeprefix("u")
    return int(getattr(bench.device, f"{kind}_vector_width_{signed}"))


def _dot_instruction(bench: Bench, width: int) -> dict[str, int]:
    """The macro that selects the device's own instruction, if it has one."""
    for extension, macro in _DOT_INSTRUCTIONS.items():
        if bench.advertises(extension):
            try:
                options = _options(bench, "int8_dot", width, {macro: 1})
                bench.kernel("arithmetic", "arithmetic", options)
            except BuildError:
                continue
            return {macro: 1}
    return {}


def _chains_and_rounds(bench: Bench, data_type: str, width: int) -> tuple[int, int]:
    """As many chains as keep the pipelines full without running out of registers."""
    if bench.is_cpu:
        return 12, 4
    chains = 8 if width <= 4 else 4
    return chains, _LONG_LOOP_BODIES.get(data_type, _LOOP_BODY) // (chains * width)


def _options(bench: Bench, data_type: str, width: int, macros: dict[str, int]) -> str:
    chains, rounds = _chains_and_rounds(bench, data_type, width)
    return build_options(
        **{data_type.upper(): 1, **macros},
        SCALAR=RECURRENCES[data_type].scalar,
        WIDTH=width,
        CHAINS=chains,
        ROUNDS=rounds,
        COLUMNS=COLUMNS,
    )


@cache
def _expected(data_type: str, seed: int, chains: int) -> Array:
    recurrence = RECURRENCES[data_type]
    return recurrence.expected(recurrence.seeds(seed, chains))


class _Chains(Loop):
    def __init__(self, bench: Bench, data_type: str, macros: dict[str, int], shape: Shape) -> None:
        self._data_type = data_type
        self._recurrence = recurrence = RECURRENCES[data_type]
        self._chains, rounds = _chains_and_rounds(bench, data_type, shape.width)
        options = _options(bench, data_type, shape.width, macros)
        super().__init__(
            bench,
            bench.kernel("arithmetic", "arithmetic", options),
            recurrence.seeds(bench.seed, self._chains),
            group=shape.group,
            trips=recurrence.steps // rounds,
            result_bytes=shape.width * np.dtype(recurrence.dtype).itemsize,
        )
        lanes = self.items * shape.width * self._chains
        self.work = lanes * recurrence.steps * recurrence.operations
        self.width: int | None = shape.width
        self.context = {**self.sizes, "build_options": options}

    def is_correct(self) -> bool:
        results = self.results(self._recurrence.dtype)
        expected = _expected(self._data_type, self._bench.seed, self._chains)
        return all(
            self._recurrence.agrees(rows, expected[: rows.shape[1]], self._chains)
            for rows in in_rows(results, COLUMNS)
        )
