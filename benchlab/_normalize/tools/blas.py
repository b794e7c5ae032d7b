"""What the columns of hipblas-bench, rocblas-bench and hipblaslt-bench mean."""

import re
from collections.abc import Iterable
from functools import lru_cache

from ahocorasick_rs import AhoCorasick

from benchlab.parsers.blas.columns import BANDWIDTH, RATE, TIME
from benchlab.parsers.records import Arguments, Case, Meaning, Tool

from .keys import join_key

_METRICS = {RATE: "blas.rate", BANDWIDTH: "blas.bandwidth", TIME: "blas.time"}
_LETTERS = {"h": "f16_r", "s": "f32_r", "d": "f64_r", "c": "f32_c", "z": "f64_c"}
_COMPLEX = {"f16_c": "complex32", "f32_c": "complex64", "f64_c": "complex128"}
_BASES = {"f": "fp", "i": "int", "u": "uint"}
_TYPE_COLUMNS = ("a_type", "b_type", "c_type", "d_type", "compute_type")

# Columns that only some releases print, with the value that the other releases ran with.
_DEFAULTS = {
    # hipblas-bench, from 2023
    "compute_type_gemm": "c32f",
    "stride_scale": "1",
    **dict.fromkeys(("with_flags", "flags"), "0"),
    # hipblaslt-bench
    "activation_type": "none",
    **dict.fromkeys(("grouped_gemm", "bias_vector", "amaxd", "swizzle_a", "swizzle_b"), "0"),
    **dict.fromkeys(("scalea", "scaleb", "scalec", "scaled"), "0"),
    **dict.fromkeys(("rotating_buffer", "flush", "use_gpu_timer", "splitk", "wgm"), "0"),
}
# What a key must hold for `_without_defaults` to take anything from it. Most hold none of it.
_MAYBE_DEFAULT = AhoCorasick(
    [
        *map("=".join, _DEFAULTS.items()),
        *("batch_count=1", "/gemm_ex/", "bias_type=", "aux_type=", "_type_2="),
    ]
)
# blas.rate/gemm/fp32/k=8,m=8: the function and the type may be missing.
_KEY = re.compile(r"(blas\.\w+(?:/[^/=]+){0,2})/([^/=]+=.*)")
_BETWEEN_ARGUMENTS = re.compile(r",(?=[^,=]+=)")


def meaning(case: Case) -> Meaning:
    metric = _METRICS[(case.unit or "").lower()]
    function, data_type = (case.test or "").lower(), _data_type(case.data_type)
    key = join_key(metric, function, data_type, _key_arguments(case.arguments, function, data_type))
    if _counts_binary_gigabytes(case):
        note = "hipblaslt's GB is 2^30 bytes; converted"
        return Meaning(metric, key, data_type, unit="GiB/s", note=note)
    return Meaning(metric, key, data_type)


def current_key(case_key: str) -> str:
    """A key without the arguments at their defaults, which benchlab's first release kept."""
    words = case_key.encode(errors="replace").decode()  # a typed key need not be Unicode
    if not (_MAYBE_DEFAULT.find_matches_as_strings(words) and (match := _KEY.fullmatch(case_key))):
        return case_key
    parts = match[1].split("/")[1:] or [""]
    pairs = (pair.partition("=")[::2] for pair in _BETWEEN_ARGUMENTS.split(match[2]))
    return join_key(match[1], _without_defaults(pairs, function=parts[0], data_type=parts[-1]))


def _counts_binary_gigabytes(case: Case) -> bool:
    """mblas-bench times the same library in decimal GB. Only it prints `transA_option` there."""
    if (case.variant or "").lower() != f"hipblaslt-{BANDWIDTH}":
        return False
    has_option = any(name.lower().endswith("_option") for name, _ in case.arguments)
    return not (has_option or case.variant == "hipBLASLt-GB/s")


@lru_cache(maxsize=256)
def _data_type(printed: str | None) -> str | None:
    if not printed:
        return None
    name = _LETTERS.get(printed, printed).replace("fp", "f")
    if name.endswith("_c"):
        return _COMPLEX.get(name, name)
    name = name.removesuffix("_r")
    return _BASES[name[0]] + name[1:] if name[:1] in _BASES and name[1:2].isdigit() else name


@lru_cache(maxsize=64)  # a row's rate, bandwidth and time come one after the other
def _key_arguments(arguments: Arguments, function: str, data_type: str | None) -> str:
    """The arguments without what changed from release to release: order, spelling and defaults."""
    pairs = [_respelled(*pair, data_type) for pair in arguments]
    return _without_defaults(filter(None, pairs), function, data_type)


@lru_cache(maxsize=4096)
def _respelled(printed_name: str, value: str, data_type: str | None) -> tuple[str, str] | None:
    """None for a type that the key names already."""
    name = printed_name.lower().removesuffix("_option")
    if name.startswith("stride") and name[6:]:
        name = f"stride_{name[6:].lstrip('_')}"
    if name in _TYPE_COLUMNS:
        return None if _data_type(value) == data_type else (name, f"{_data_type(value)}")
    if name in ("alpha", "beta") and "(" in value:
        value = value.strip("'").replace(" ", "").replace(",", ":")
    return name, value


def _without_defaults(
    pairs: Iterable[tuple[str, str]], function: str, data_type: str | None
) -> str:
    given = dict(pairs)
    defaults = dict(_DEFAULTS)
    # Where no function is named, these two columns are all that tells gemm_ex from gemm.
    if function in ("matmul", "gemm_ex"):
        defaults["batch_count"] = "1"
    if function == "gemm_ex" and "ldc" in given:
        defaults["ldd"] = given["ldc"]
    if given.get("bias_vector", "0") == "0":
        given.pop("bias_type", None)
    # hipblaslt's bias and auxiliary output have the result's type unless another is asked for.
    for name in ("bias_type", "aux_type"):
        if _data_type(given.get(name)) in (given.get("d_type", data_type), "non-supported type"):
            given.pop(name, None)
    # From 2023 hipblas-bench prints some types a second time.
    for name in ("a_type", "c_type", "compute_type"):
        if _data_type(given.get(f"{name}_2")) == given.get(name, data_type):
            given.pop(f"{name}_2", None)
    kept = [f"{name}={value}" for name, value in given.items() if defaults.get(name) != value]
    return ",".join(sorted(kept))


TOOLS = (
    Tool(name="hipblas-bench", catalogue=meaning, is_workload=True),
    Tool(name="rocblas-bench", catalogue=meaning, is_workload=True),
    Tool(name="hipblaslt-bench", catalogue=meaning, is_workload=True, tries_candidates=True),
)
