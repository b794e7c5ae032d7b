"""Times show, compare, check, history, query and report on made-up stores.

python benchmarks/analysis.py [--rows 600000] [--keep FOLDER]
python benchmarks/analysis.py --fleet GENERATOR [--against OTHER_BENCHLAB] [--keep FOLDER]

The first form sets them beside `pandas.read_parquet`. The second answers from 5.8 million rows,
under limits on the address space.
"""

import argparse
import compileall
import random
import shutil
import sys
import tempfile
from collections.abc import Iterator
from datetime import date, timedelta
from functools import partial
from pathlib import Path

from timing import BENCHLAB, limited_to, medians, timed

WIDTHS = ("", "2", "4", "8", "16")
TESTS = (
    ("Global memory bandwidth (GBPS)", "float", 0.06),
    ("Single-precision compute (GFLOPS)", "float", 1),
    ("Half-precision compute (GFLOPS)", "half", 1.9),
    ("Double-precision compute (GFLOPS)", "double", 0.45),
    ("Integer compute (GIOPS)", "int", 0.7),
    ("Integer compute Fast 24bit (GIOPS)", "int", 0.72),
)
MODELS = {"Aurora X90": 48_000, "Aurora X70": 31_000, "Basalt M300": 39_000, "Cirrus 8": 17_500}
NIGHTS = 20
# The other benchlab may lack these.
UNRELEASED = ("`check --by card`", "`history`", "`compare --previous`")
Log = tuple[str, str]


def card(model: str, driver: str, speed: float, noise: random.Random) -> Iterator[str]:
    yield f"  Device: {model}\n    Driver version  : {driver} (Linux x64)"
    yield "    Compute units   : 108\n    Clock frequency : 1410 MHz"
    for title, label, share in TESTS:
        yield f"\n    {title}"
        for at, width in enumerate(WIDTHS):
            fall = 1 - 0.07 * abs(at - (len(model) + len(title)) % 5)
            figure = MODELS[model] * share * fall * speed * noise.gauss(1, 0.01)
            yield f"      {label + width:<8}: {figure:.2f}"
    yield "\n    Transfer bandwidth (GBPS)"
    yield f"      enqueueWriteBuffer              : {noise.gauss(24, 0.3):.2f}"
    yield f"      enqueueReadBuffer               : {noise.gauss(22, 0.3):.2f}"
    yield f"\n    Kernel launch latency : {noise.gauss(6, 0.2):.2f} us\n"


def nights() -> Iterator[tuple[date, bool]]:
    """Each night, and whether it came after the driver's update."""
    return ((date(2026, 3, 1) + timedelta(n), n >= NIGHTS // 2) for n in range(NIGHTS))


def fleet_logs(rows: int) -> Iterator[Log]:
    """clpeak each night, on nodes with one card each: few cases, and many runs and files."""
    noise = random.Random(0)
    for day, is_late in nights():
        for node in range(-(-rows // (33 * NIGHTS))):
            speed = (0.9 if node % 97 == 13 and day.day > 17 else 1) * (1.02 if is_late else 1)
            lines = card(list(MODELS)[node % 4], "560" if is_late else "550", speed, noise)
            yield f"node{node:04}/{day}/clpeak.log", "\n".join(["Platform: OpenCL", *lines, ""])


def sweep_logs(rows: int) -> Iterator[Log]:
    """hipblas-bench before and after an update: two figures of each of very many cases."""
    noise = random.Random(0)
    head = "function,a_type,transA,transB,M,N,K,lda,hipblas-Gflops,hipblas-GB/s,hipblas-us,"
    for day in ("2026-03-01", "2026-03-20"):
        for function in ("gemm", "symm", "syrk", "trmm", "trsm"):
            lines = []
            for case in range(-(-rows // 30)):
                m, n = 64 * (1 + case % 200), 64 * (1 + case // 200)
                time = (8 + m * n * 512 / 2e7) * noise.gauss(1, 0.02)
                figures = f"{m * n * 1.024 / time:.6g},{m * n / 250 / time:.6g},{time:.6g}"
                lines += [head, f"{function},f32_r,N,T,{m},{n},512,{m},{figures},"]
            yield f"node0000/{day}/{function}.csv", "\n".join([*lines, ""])


def make_store(folder: Path, logs: Iterator[Log]) -> Path:
    store = folder / "store"
    if not store.exists():
        for name, text in logs:
            path = folder / "logs" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
        labels = ["--tag-path", "{system}/{measured_at}/*"]
        timed([*BENCHLAB, "import", folder / "logs", "--into", store, *labels])
    return store


def measure(name: str, store: Path, repeats: int) -> None:
    page = store.with_name("report.html")
    copy = shutil.copytree(store, store.with_name("copy"), dirs_exist_ok=True)
    commands = {
        "show": ["show", store],
        "show --rank": [
            "show",
            store,
            "--rank",
            "compute.fp32" if name == "fleet" else "blas.rate",
        ],
        "compare, two slices": [
            *("compare", store, "--base", "measured_at<2026-03-11"),
            *("--new", "measured_at>=2026-03-11"),
        ],
        "compare, with itself": ["compare", store, store],
        "compare, with a copy (twice the rows)": ["compare", store, copy],
        "check": ["check", store, "--fail-on", "negative"],
        "history": ["history", store],
        "query": ["query", "select metric, max(value) from results group by all", store],
    }
    read = [sys.executable, "-c", f"import pandas; pandas.read_parquet({str(store)!r})"]
    trials = [partial(timed, [*BENCHLAB, *words]) for words in commands.values()]
    floor, *timings = medians(repeats, partial(timed, read), *trials)
    lines = {"pandas.read_parquet": floor, **dict(zip(commands, timings, strict=True))}
    report = timed([*BENCHLAB, "report", store, "-o", page])
    lines[f"report ({page.stat().st_size / 1e6:.1f} MB)"] = report
    for command, timing in lines.items():
        seconds = timing.processor_seconds
        ratio = seconds / floor.processor_seconds
        print(f"| {name} | {command} | {seconds:.2f} | {ratio:.2f} | {timing.megabytes:.0f} |")


def make_large_store(folder: Path, generator: Path) -> Path:
    store, logs = folder / "store", folder / "logs"
    if not store.exists():
        timed([sys.executable, generator, logs, "--nodes", 512, "--nights", 130])
        timed(
            [*BENCHLAB, "import", logs, "--into", store, "--tag-path", "{system}/{measured_at}/*"]
        )
    return store


def measure_limited(store: Path, repeats: int, other: Path | None) -> None:
    """Each command under its `ulimit -v`, in turns with another benchlab that has no limit."""
    copy = shutil.copytree(store, store.with_name("copy"), dirs_exist_ok=True)
    drivers = ["--base", "driver=580.10", "--new", "driver=590.20"]
    commands = {
        "`show`": (1, ["show", store]),
        "`show --where system=node07`": (1, ["show", store, "--where", "system=node07"]),
        "`show --latest`": (1, ["show", store, "--latest"]),
        "`show --rank`": (1, ["show", store, "--rank", "compute.fp32"]),
        "`check`": (2, ["check", store, "--fail-on", "negative"]),
        "`check --by card`": (2, ["check", store, "--by", "card", "--fail-on", "negative"]),
        "`history`": (2, ["history", store]),
        "`compare`, two slices": (2, ["compare", store, *drivers]),
        "`compare --previous`": (2, ["compare", store, "--previous"]),
        "`compare`, with a copy (twice the rows)": (2, ["compare", store, copy]),
        "`report`": (2, ["report", store, "-o", store.with_name("report.html")]),
    }
    heading = "| command | limit, GiB | seconds | processor seconds | peak MB |"
    print(heading, "the other's | | |" * bool(other))
    for name, (gibibytes, words) in commands.items():
        limited = limited_to(gibibytes)
        programs = [limited, [other]] if other and name not in UNRELEASED else [limited]
        timings = medians(repeats, *(partial(timed, [*program, *words]) for program in programs))
        cells = (
            f"{t.seconds:.1f} | {t.processor_seconds:.1f} | {t.megabytes:,.0f}" for t in timings
        )
        print(f"| {name} | {gibibytes} | {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=600_000)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--keep", type=Path, help="make the stores here, or use those that are")
    parser.add_argument("--fleet", type=Path, help="a script that writes a large fleet's logs")
    parser.add_argument("--against", type=Path, help="with --fleet: another benchlab program")
    arguments = parser.parse_args()
    compileall.compile_dir(Path(__file__).parent.parent / "benchlab", quiet=1)
    with tempfile.TemporaryDirectory() as temporary:
        folder = arguments.keep or Path(temporary)
        if arguments.fleet:
            store = make_large_store(folder / "large", arguments.fleet)
            measure_limited(store, arguments.repeats, arguments.against)
            return
        print("| store | command | processor s | x pandas | peak MB |\n|---|---|--:|--:|--:|")
        for name, logs in (("fleet", fleet_logs), ("sweep", sweep_logs)):
            measure(name, make_store(folder / name, logs(arguments.rows)), arguments.repeats)


if __name__ == "__main__":
    main()
