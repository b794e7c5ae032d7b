"""The matrix tests without matrix units: a plain kernel stands in for NVIDIA's instructions."""

import numpy as np
import pytest

from benchlab._runner import cycles, matrix, opencl
from benchlab._runner.child import prepare_load
from benchlab._runner.instructions import instructions, why_no_instruction
from benchlab._runner.operands import MATRIX_TYPES, Operands

pytestmark = pytest.mark.filterwarnings("ignore::pyopencl.CompilerWarning")

# It takes the same arguments as kernels/mma.cl, and decodes each type by its definition.
PLAIN = """
#if defined(FP64)
#define NUMBER(i) ((global const double *)operands)[i]
#elif defined(TF32)
#define NUMBER(i) as_float(operands[i] & 0xFFFFE000u)
#elif defined(FP16)
#define NUMBER(i) vload_half(i, (global const half *)operands)
#elif defined(BF16)
#define NUMBER(i) as_float((uint)((global const ushort *)operands)[i] << 16)
#elif defined(INT8)
#define NUMBER(i) ((global const char *)operands)[i]
#else
#define NUMBER(i) e4m3(((global const uchar *)operands)[i])
float e4m3(int bits) {
    const int exponent = bits >> 3 & 15, mantissa = bits & 7;
    const float size = exponent ? ((8 + mantissa) << exponent) / 1024.f : mantissa / 512.f;
    return bits & 128 ? -size : size;
}
#endif
#if defined(FP64) || defined(TF32)
#define DEPTH ROW_WORDS
#elif defined(FP16) || defined(BF16)
#define DEPTH (2 * ROW_WORDS)
#else
#define DEPTH (4 * ROW_WORDS)
#endif

kernel void multiply(global Sum *results, global const Word *operands, uint trips,
                     global ulong *marks) {
    results += get_global_id(0) / 32 * ROWS * COLUMNS;
    for (int at = get_local_id(0) % 32; at < ROWS * COLUMNS; at += 32) {
        Sum product = 0;
        for (int i = 0; i < TILES * DEPTH; i++)
            product += NUMBER((COLUMNS + i / DEPTH * ROWS + at / COLUMNS) * DEPTH + i % DEPTH)
                       * NUMBER(at % COLUMNS * DEPTH + i % DEPTH);
        volatile Sum sum = 0;
        for (uint trip = 0; trip < trips; trip++)
            sum += product;
        results[at] = sum;
    }
}
"""


@pytest.fixture
def hopper(open_bench, monkeypatch):
    """The CPU as a card of compute capability 9.0, whose driver refuses wgmma."""
    source = opencl.kernel_source
    monkeypatch.setattr(cycles, "_LEAST_CAPABILITY", 1000)
    monkeypatch.setattr(matrix, "_REST_SECONDS", 0)
    monkeypatch.setattr(
        opencl,
        "kernel_source",
        lambda names: source("matrix") + PLAIN if names == "matrix mma" else "#error no wgmma",
    )
    return open_bench(capability=90, compute_units=1)


@pytest.mark.parametrize("data_type", MATRIX_TYPES)
def test_every_type_is_stored_as_the_device_reads_it(hopper, data_type):
    way = instructions(80 if data_type != "fp8" else 89, data_type)[0]
    workload = matrix._MatrixWorkload(hopper, data_type, way, is_heavy=True)
    workload.launch()
    assert workload.is_correct()
    workload.launch(half=True)
    assert not workload.is_correct()


@pytest.mark.parametrize("is_built_ahead", [False, True])
def test_a_refused_instruction_gives_way_to_the_slower_one(hopper, monkeypatch, is_built_ahead):
    monkeypatch.setattr(matrix, "_FIRST_TRIPS", 3000)  # so that the trips outweigh the products
    if is_built_ahead:
        matrix.build_matrix_ahead(hopper, "tf32")
    outcome, _ = prepare_load(hopper, "matrix.tf32", sustained=False)
    assert outcome.status == "ok"
    assert outcome.context["instruction"].startswith("mma.sync.aligned.m16n8k8")
    assert outcome.context["data"] == "random whole numbers from -2 to 2"
    assert int(outcome.context["work_per_launch"]) == (
        int(outcome.context["work_items"]) // 32 * int(outcome.context["trips"]) * 8 * 16 * 64 * 16
    )
    assert "no wgmma" in outcome.note
    assert outcome.note.endswith("mma.sync cannot reach this card's peak")


def test_one_wrong_element_is_invalid(hopper, damage):
    damage("results[at] = sum;", "results[at] = sum + (get_global_id(0) == 201 && at == 777);")
    outcome, _ = prepare_load(hopper, "matrix.tf32", sustained=False)
    assert (outcome.status, outcome.finding) == ("invalid", "failed_verification")


def test_a_binary_that_cannot_be_retargeted_counts_as_refused():
    ptx = b".target sm_90, texmode_independent\n//hopper wgmma.fence;"
    assert matrix._for_hopper(ptx) == b".target sm_90a, texmode_independent\nwgmma.fence;"
    for binary in (b"\x7fELF", ptx.replace(b"sm_90", b"sm_100"), b".target sm_90\n"):
        with pytest.raises(opencl.BuildError):
            matrix._for_hopper(binary)


@pytest.mark.parametrize("is_heavy", [False, True])
@pytest.mark.parametrize("data_type", MATRIX_TYPES)
def test_sums_stay_exact_for_a_whole_launch_and_every_row_counts(data_type, is_heavy):
    kind = MATRIX_TYPES[data_type]
    for seed in range(5):
        operands = Operands(kind, instructions(90, data_type)[0].shape, seed, is_heavy=is_heavy)
        trips = operands.most_trips()
        assert trips > 4000
        steps = np.einsum("tik,jk->tij", operands.left, operands.right)
        last_trip = (trips - 1) * steps.sum(axis=0) + steps.cumsum(axis=0)
        assert abs(last_trip).max() <= kind.exact_up_to
        assert operands.sums(1).any(axis=1).all()


@pytest.mark.parametrize(
    ("capability", "data_type", "ways"),
    [
        (75, "fp16", []),
        (80, "fp16", [("mma", False)]),
        (80, "fp64", [("mma", False)]),
        (86, "fp64", []),
        (86, "fp8", []),
        (89, "fp8", [("mma", False)]),
        (90, "bf16", [("wgmma", False), ("mma", True)]),
        (90, "fp64", [("mma", False), ("mma", True)]),
        (100, "int8", [("mma", True)]),
        (120, "tf32", [("mma", False)]),
    ],
)
def test_each_cards_instructions_and_whether_they_fall_short(capability, data_type, ways):
    assert [(way.file, bool(way.caveat)) for way in instructions(capability, data_type)] == ways
    assert bool(why_no_instruction(capability, data_type)) == (not ways)
