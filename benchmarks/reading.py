"""Times `convert` and `import` beside a regex-and-pandas script, and prints a Markdown table.

python benchmarks/reading.py --folders ../shared/folders --baseline ../shared/baseline.py
"""

import argparse
import compileall
import random
import shutil
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pyarrow.parquet as pq
from timing import BENCHLAB, Timing, limited_to, medians, timed

ROOT = Path(__file__).parent.parent
IMPORT_PANDAS = [sys.executable, "-c", "import pandas"]
ONE_RUN_OF_EACH_TOOL = (
    "clpeak-text/h100.log",
    "blas-bench/hipblaslt-candidates.txt",
    "opencl-benchmark/v2.0-two-devices.txt",
    "phoronix-console/saved-run.log",
    "nvbandwidth-text/0.8-four-cards-one-slow.txt",
    "nccl-tests/2025-two-collectives.log",
    "babelstream/2026-units.txt",
    "vkpeak/2026-every-test.txt",
)

Line = tuple[str, Timing, str, Timing]


def make_tree(folders: Path, tree: Path, count: int) -> None:
    """The files of `folders` over and over, each with a first line of its own."""
    originals = [(p.name, p.read_bytes()) for p in sorted(folders.rglob("*")) if p.is_file()]
    for number in range(count):
        node, place = divmod(number, len(originals))
        path = tree / f"node{node:04}" / f"{place}-{originals[place][0]}"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(b"job %d\n" % number + originals[place][1])


def make_phoronix_xml(path: Path, systems: int = 40, results: int = 700) -> None:
    uniform = random.Random(0).uniform
    lines = ['<?xml version="1.0"?>', "<PhoronixTestSuite>"]
    for system in range(systems):
        lines.append(
            f"<System><Identifier>system {system}</Identifier>"
            f"<Hardware>Processor: CPU {system}, Graphics: GPU {system}</Hardware>"
            "<Software>OS: Linux</Software><TimeStamp>2026-01-01 10:00:00</TimeStamp></System>"
        )
    for result in range(results):
        lines.append(
            f"  <Result>\n    <Identifier>pts/test{result}-1.0.0</Identifier>\n"
            f"    <Title>Test {result}</Title>\n    <Description>Size: {result}</Description>\n"
            "    <Scale>Seconds</Scale>\n    <Proportion>LIB</Proportion>\n"
            "    <DisplayFormat>BAR_GRAPH</DisplayFormat>\n    <Data>"
        )
        for system in range(systems):
            runs = ":".join(f"{uniform(90, 110):.3f}" for _ in range(3))
            lines.append(
                f"      <Entry>\n        <Identifier>system {system}</Identifier>\n"
                f"        <Value>{uniform(90, 110):.3f}</Value>\n"
                f"        <RawString>{runs}</RawString>\n"
                '        <JSON>{"compiler-options":{"compiler-type":"CC","compiler":"gcc",'
                f'"compiler-options":"-O3"}},"test-run-times":"{runs}"}}</JSON>\n      </Entry>'
            )
        lines.append("    </Data>\n  </Result>")
    path.write_text("\n".join([*lines, "</PhoronixTestSuite>\n"]))


def nccl_log(job: int) -> str:
    """all_reduce or alltoall on a pair of nodes with eight GPUs each, from 8 B to 8 GiB."""
    uniform = random.Random(job).uniform
    test, redop, factor, check = (
        ("alltoall", "none", 15 / 16, "N/A") if job % 2 else ("all_reduce", "sum", 15 / 8, "0")
    )
    lines = [
        "# nccl-tests version 2.17.8 nccl-headers=22809 nccl-library=22809",
        f"# Collective test starting: {test}_perf",
        "# nThread 1 nGpus 1 minBytes 8 maxBytes 8589934592 step: 2(factor) warmup iters: 5 "
        "iters: 20 agg iters: 1 validation: 1 graph: 0\n#\n# Using devices",
        *(
            f"#  Rank {rank:2} Group  0 Pid {9000 + rank:6} on   node{job + rank // 8:04} "
            f"device {rank % 8:2} [0000:{24 + rank % 8 * 24:02x}:00] NVIDIA H100 80GB HBM3"
            for rank in range(16)
        ),
        f"#\n#{'out-of-place':>74}{'in-place':>31}",
        "#       size         count      type   redop    root"
        + "     time   algbw   busbw  #wrong" * 2,
        f"#{'(B)':>11}{'(elements)':>14}{'':26}" + "     (us)  (GB/s)  (GB/s)        " * 2,
    ]
    for size in (2**power for power in range(3, 34)):
        row = f"{size:12}  {size // 4:12}     float  {redop:>6}      -1"
        for wrong in ("0", check):
            time = (30 + size / 2e5) * uniform(0.98, 1.02)
            algbw = size / time / 1e3
            row += f"  {time:7.1f}  {algbw:6.2f}  {algbw * factor:6.2f}  {wrong:>6}"
        lines.append(row)
    return "\n".join([*lines, "# Out of bounds values : 0 OK\n# Avg bus bandwidth    : 99.5\n#\n"])


def fresh_import(tree: Path, store: Path) -> Timing:
    shutil.rmtree(store, ignore_errors=True)
    return timed([*BENCHLAB, "import", tree, "--into", store])


def rows_in(store: Path) -> int:
    return sum(pq.read_metadata(part).num_rows for part in store.glob("*.parquet"))


def small(options: argparse.Namespace, work: Path) -> Iterator[Line]:
    def convert(source: Path, against: list[object]) -> list[Timing]:
        command = [*BENCHLAB, "convert", source, "-o", work / "out.parquet"]
        timed(command)  # builds the grammars' cache
        return medians(options.repeats * 3, lambda: timed(command), lambda: timed(against))

    ours, theirs = convert(min(options.folders.rglob("*.log")), IMPORT_PANDAS)
    yield "`convert` of one log", ours, "`import pandas`", theirs
    baseline = [sys.executable, options.baseline, options.folders, work / "baseline.parquet"]
    ours, theirs = convert(options.folders, baseline)
    yield "`convert` of the folders", ours, "the script", theirs
    make_phoronix_xml(xml := work / "composite.xml")
    ours, theirs = convert(xml, IMPORT_PANDAS)
    size = xml.stat().st_size / 1e6
    yield (
        f"`convert` of a Phoronix XML, 28,000 values, {size:.1f} MB",
        ours,
        "`import pandas`",
        theirs,
    )


def bulk(options: argparse.Namespace, work: Path) -> Iterator[Line]:
    tree, store = work / "tree", work / "store"
    make_tree(options.folders, tree, 10_000)
    first, again, theirs = medians(
        options.repeats,
        lambda: fresh_import(tree, store),
        lambda: timed([*BENCHLAB, "import", tree, "--into", store]),
        lambda: timed([sys.executable, options.baseline, tree, work / "baseline.parquet"]),
    )
    yield f"`import` of 10,000 files, {rows_in(store):,} rows", first, "the script", theirs
    yield "the same `import` again", again, "the first", first
    if "huge" in options.parts:
        make_tree(options.folders, tree, 100_000)
        huge = fresh_import(tree, store)
        yield f"`import` of 100,000 files, {rows_in(store):,} rows", huge, "10,000 files", first


def collectives(options: argparse.Namespace, work: Path) -> Iterator[Line]:
    """As many logs of nccl-tests as of clpeak, in seconds for a million rows."""
    make_tree(options.folders / "clpeak-results", work / "clpeak", options.logs)
    for job in range(options.logs):
        path = work / "nccl" / f"night{job // 100:03}" / f"{job}.log"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(nccl_log(job))

    def per_million_rows(name: str) -> Timing:
        timing = fresh_import(work / name, work / "store")
        return timing._replace(seconds=timing.seconds / rows_in(work / "store") * 1e6)

    trials = (partial(per_million_rows, name) for name in ("nccl", "clpeak"))
    ours, theirs = medians(options.repeats, *trials)
    what = f"`import` of {options.logs:,} nccl-tests logs, for a million rows"
    yield what, ours, "as many clpeak logs", theirs


def large(options: argparse.Namespace, work: Path) -> Iterator[Line]:
    """A job's log with one run of each tool in its middle, and a sweep whose cases all differ."""
    chatter = "".join(f"step {step} loss : 0.25 lr 0.001\n" for step in range(3_000_000))
    runs = {name: (ROOT / "fixtures" / name).read_text() for name in ONE_RUN_OF_EACH_TOOL}
    logs = {
        f"job log with {Path(name).parent}": (chatter, run, chatter) for name, run in runs.items()
    }
    header = "function,transA,transB,M,N,K,lda,ldb,ldc,hipblas-Gflops,hipblas-GB/s,hipblas-us,\n"
    sweep = (
        f"{header}gemm,N,N,{m},500,500,{m},500,{m},5000, 612.5, {m / 10:g},\n"
        for m in range(1, 140_000)
    )
    for what, parts in (*logs.items(), ("BLAS sweep", sweep)):
        with open(path := work / "large.log", "w") as file:
            file.writelines(parts)
        command = [*limited_to(2), "convert", path, "-o", work / "out.parquet"]
        ours, theirs = medians(3, partial(timed, command), partial(timed, IMPORT_PANDAS))
        size = path.stat().st_size / 1e6
        yield f"`convert` of a {what} of {size:.0f} MB", ours, "`import pandas`", theirs


def one_by_one(options: argparse.Namespace, work: Path) -> Iterator[Line]:
    make_tree(options.folders, tree := work / "singles", 1000)
    store = work / "grown"
    times = [timed([*BENCHLAB, "import", p, "--into", store]) for p in sorted(tree.glob("*/*"))]
    first, last = (sorted(end)[len(end) // 2] for end in (times[:9], times[-9:]))
    parts = len(list(store.glob("*.parquet")))
    yield f"the last of 1,000 one-file imports ({parts} parts)", last, "the first", first


def main() -> None:
    parts = {
        "small": small,
        "bulk": bulk,
        "large": large,
        "collectives": collectives,
        "one-by-one": one_by_one,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folders", type=Path, required=True, help="real result folders")
    parser.add_argument("--baseline", type=Path, required=True, help="the script to beat")
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--logs", type=int, default=10_000, help="of each tool, in `collectives`")
    parser.add_argument("--parts", nargs="+", choices=[*parts, "huge"], default=[*parts, "huge"])
    options = parser.parse_args()
    for package in ("benchlab", "parsers", "grammars"):
        compileall.compile_dir(ROOT / package, quiet=1)
    print("| work | seconds | peak MB | against | its seconds | ratio |\n" + "|---" * 6 + "|")
    with tempfile.TemporaryDirectory() as work:
        for part in (parts[name] for name in options.parts if name in parts):
            for what, ours, against, theirs in part(options, Path(work)):
                cells = (
                    f"{ours.seconds:.2f} | {ours.megabytes:.0f} | {against} | {theirs.seconds:.2f}"
                )
                print(f"| {what} | {cells} | {ours.seconds / theirs.seconds:.2f} |", flush=True)


if __name__ == "__main__":
    main()
