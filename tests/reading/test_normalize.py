import pytest
from support import clpeak_log

import benchlab
from benchlab._normalize import units


@pytest.mark.parametrize(
    ("printed", "unit", "value", "name"),
    [
        ("16.597", "TFLOPs/s", 16597.0, "GFLOP/s"),
        ("4.3712e+13", "FLOPS", 43712.0, "GFLOP/s"),
        ("3.563", "TIOPs/s", 3563.0, "GOP/s"),
        ("1460.08", "GBPS", 1460.08, "GB/s"),
        ("1000", "MiB/s", 1.048576, "GB/s"),
        ("7195.83", "us", 0.00719583, "s"),
        ("9.5", "Gbps", 9.5, "Gbps"),
        ("9.5", "Mb/s", 9.5, "Mb/s"),
        ("9.5", "IOPS", 9.5, "IOPS"),
        ("60", "Frames Per Second", 60, "FPS"),
    ],
)
def test_units(printed, unit, value, name):
    assert (units.lookup(unit).convert(printed), units.lookup(unit).name) == (value, name)


def findings(text):
    rows = benchlab.parse(text).table.to_pylist()
    return [(row["value"], row["status"], *row["findings"]) for row in rows if row["findings"]]


def transfer(copy, mapped):
    return (
        f"Transfer bandwidth (GBPS)\n  enqueueReadBuffer : {copy:.2f}\n"
        f"  enqueueMapBuffer(for read) : {mapped:.2f}\n"
    )


def widths(title, *values):
    return title + "\n" + "".join(f"  float{2**n} : {v:.2f}\n" for n, v in enumerate(values, 1))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (clpeak_log(memory=50) + transfer(5, 49), []),
        (clpeak_log(memory=50) + transfer(5, 51), [(51, "invalid", "no_data_moved")]),
        (transfer(5, 499), []),
        (transfer(5, 501), [(501, "invalid", "no_data_moved")]),
        (clpeak_log(fp32=900_000, memory=40_000), []),
        (clpeak_log(fp32=21_943_033), [(21_943_033, "invalid", "beyond_any_device")]),
        (widths("Single-precision compute (GFLOPS)", 1, 2, 300), []),
        (
            widths("Single-precision compute (GFLOPS)", 1, 2, 900),
            [(900, "invalid", "beyond_own_run")],
        ),
        (widths("Global memory bandwidth (GBPS)", 1, 2, 900), [(900, "ok", "memory_outlier")]),
    ],
)
def test_plausibility(text, expected):
    assert findings(text) == expected


def test_a_blas_case_keeps_its_key_across_releases():
    old = "transA_option,M,alpha,ldb,beta,hipblas-Gflops,\nN,8,'(1,0)',8,0,5,\n"
    new = "transA,M,alpha,beta,ldb,hot_iters,hipblas-Gflops,\nN,8,'(1:0)',0,8,10,5,\n"
    assert benchlab.parse(old).table["case_key"] == benchlab.parse(new).table["case_key"]
