"""Real kernels on the CPU, whole and damaged."""

import numpy as np
import pyopencl as cl
import pytest

from benchlab._runner import latency, memory, opencl, transfers
from benchlab._runner.buffers import MIB
from benchlab._runner.child import prepare_load
from benchlab._runner.cycles import CycleCounter

pytestmark = pytest.mark.filterwarnings("ignore::pyopencl.CompilerWarning")


def run_test(bench, metric, width=None):
    return prepare_load(bench, metric, width, sustained=False)[0]


@pytest.mark.parametrize(
    ("metric", "old", "new"),
    [
        ("compute.fp32", "trip < trips", "trip < trips / 2"),
        ("compute.int32", "results[get_global_id(0)] =", "if (get_global_id(0) != 9) $&"),
        ("memory.read", "words += source[PLACE(i)]", "words += source[PLACE(0)]"),
        ("memory.copy", "STORE(source[PLACE(i)], target + PLACE(i))", ""),
        ("memory.local", "place += stride", "place += 0"),
    ],
)
def test_a_kernel_that_skips_work_is_invalid(open_bench, damage, metric, old, new):
    damage(old, new.replace("$&", old))
    outcome = run_test(open_bench(), metric)
    assert (outcome.status, outcome.finding) == ("invalid", "failed_verification")


@pytest.mark.parametrize("metric", ["transfer.h2d", "transfer.d2h_pinned"])
def test_a_transfer_that_stops_halfway_is_invalid(open_bench, monkeypatch, metric):
    start = transfers._OneWayCopy.start
    monkeypatch.setattr(
        transfers._OneWayCopy, "start", lambda copy, half, wait: start(copy, half=True, wait=wait)
    )
    outcome = run_test(open_bench(), metric)
    assert (outcome.status, outcome.finding) == ("invalid", "failed_verification")


def test_an_unadvertised_type_counts_only_if_it_works(open_bench, damage, monkeypatch):
    monkeypatch.setattr(opencl.Bench, "advertises", lambda bench, extension: False)
    outcome = run_test(open_bench(), "compute.fp64")
    assert (outcome.status, outcome.context["type_advertised"]) == ("ok", "false")
    damage("typedef VECTOR(SCALAR)", "typedef VECTOR(float)")
    assert run_test(open_bench(), "compute.fp64").status == "unsupported"


def test_a_kernel_that_is_refused_after_its_build_counts_as_not_built(
    open_bench, damage, monkeypatch
):
    damage("kernel void arithmetic", "kernel void another")
    assert "INVALID_KERNEL_NAME" in run_test(open_bench(), "compute.fp64").note
    monkeypatch.setattr(opencl.Bench, "advertises", lambda bench, extension: False)
    assert run_test(open_bench(), "compute.fp64").status == "unsupported"


def test_a_kernel_that_does_not_build_fails_with_the_compilers_words(open_bench, damage):
    damage("kernel void nothing", "#error no such thing\nkernel void nothing")
    outcome = run_test(open_bench(), "latency.dispatch")
    assert outcome.status == "failed"
    assert "no such thing" in outcome.note


@pytest.mark.parametrize("metric", ["compute.fp32", "memory.triad"])
def test_the_shapes_of_a_gpu_give_the_right_output(open_bench, metric):
    outcome = run_test(open_bench(kind="GPU"), metric, 4)
    assert (outcome.status, outcome.width, outcome.context["group_size"]) == ("ok", 4, "256")


def test_a_read_that_prefetches_gives_the_right_output(open_bench, monkeypatch):
    monkeypatch.setattr(memory, "_CPU_READS", [s for s in memory._CPU_READS if s.ahead])
    outcome = run_test(open_bench(), "memory.read")
    assert (outcome.status, "-DAHEAD" in outcome.context["build_options"]) == ("ok", True)


def test_a_small_device_gets_small_buffers_and_a_remark(open_bench):
    outcome = run_test(open_bench(), "memory.triad")
    assert outcome.status == "ok"
    assert outcome.context["buffer_bytes"] == str(32 * MIB)  # three take a quarter of it
    assert "cache" in outcome.note


@pytest.mark.parametrize(("room", "status"), [(20 * MIB, "ok"), (MIB, "failed")])
def test_a_failed_allocation_is_halved_until_it_fits(open_bench, monkeypatch, room, status):
    bench, allocate = open_bench(), cl.Buffer
    too_large = bench.device.max_mem_alloc_size * 1024
    monkeypatch.setattr(
        cl,
        "Buffer",
        lambda context, flags, size: allocate(context, flags, size if size <= room else too_large),
    )
    outcome = run_test(bench, "memory.copy")
    assert outcome.status == status
    if status == "ok":
        assert outcome.context["buffer_bytes"] == str(16 * MIB)
    else:
        assert "INVALID_BUFFER_SIZE" in outcome.note


def test_the_marks_of_the_units_that_worked_give_cycles_and_a_clock(open_bench):
    bench = open_bench()
    counter, marks = CycleCounter(bench), np.zeros((8, 4), np.uint64)
    marks[[0, 7]] = [[500, 100, 4500, 2100], [9000, 150, 11000, 1150]]
    marks[[0, 7], :2] = ~marks[[0, 7], :2]
    bench.write(counter.marks, marks)
    assert counter.take()() == (3000, 2000)
    assert counter.take()() is None


def test_dispatch_latency_by_a_clock_that_counts_ticks_is_not_reported(open_bench, monkeypatch):
    assert latency.measure_latency(open_bench(), "dispatch").samples
    monkeypatch.setattr(latency, "event_seconds", lambda *marks: opencl.event_seconds(*marks) / 42)
    with pytest.raises(opencl.Unsupported):
        latency.measure_latency(open_bench(), "dispatch")
