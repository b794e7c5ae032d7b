"""benchlab's runner beside clpeak, on one device. Run it on an idle machine.

    python benchmarks/runner.py                       # a machine with one OpenCL device
    python benchmarks/runner.py --device H100 --clpeak="-p 1 -d 0" --keep out/

Times are from process start to exit. Each tool's first run has empty kernel caches.
"""

import argparse
import os
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import pandas as pd

import benchlab

BENCHLAB = [sys.executable, "-P", "-m", "benchlab", "run"]
CACHE_VARIABLES = ("CUDA_CACHE_PATH", "POCL_CACHE_DIR", "NEO_CACHE_DIR", "XDG_CACHE_HOME")
# Units x lanes x 2 x boost clock, and the memory's bus width x its clock.
LIMITS = {
    "NVIDIA H100 80GB HBM3": {
        "compute.fp64": 132 * 64 * 2 * 1.98,
        "compute.fp32": 132 * 128 * 2 * 1.98,
        "compute.fp16": 132 * 256 * 2 * 1.98,
        **{f"memory.{name}": 3352 for name in ("read", "write", "copy", "triad")},
    }
}


def timed(command: list[str], cache: Path, stdout: Path) -> float:
    environment = {**os.environ, **dict.fromkeys(CACHE_VARIABLES, str(cache))}
    with stdout.open("wb") as file:
        started = time.perf_counter()
        subprocess.run(command, env=environment, stdout=file, check=True)
        return time.perf_counter() - started


def good_rows(paths: list[Path]) -> pd.DataFrame:
    return benchlab.read(paths, where="status=ok").to_pandas()


def side_by_side(ours: pd.DataFrame, theirs: pd.DataFrame) -> pd.DataFrame:
    """Our median over the runs, and clpeak's best width."""
    (device,) = ours["device"].unique()
    theirs = theirs[theirs["device"] == device]
    if theirs.empty:
        sys.exit(f"clpeak did not measure {device}: choose it with --clpeak")
    runs = ours.groupby("metric", sort=False)
    values, best = runs["value"], theirs.groupby("metric")["value"].max()
    table = pd.DataFrame({"unit": runs["unit"].first(), "benchlab": values.median()})
    table["range %"] = (values.max() - values.min()) / values.median() * 100
    table["% of limit"] = table["benchlab"] / pd.Series(LIMITS.get(device), dtype=float) * 100
    # clpeak has no pinned transfers, so they stand beside its ordinary ones.
    table["clpeak"] = [best.get(name.removesuffix("_pinned"), None) for name in table.index]
    table["ratio"] = table["benchlab"] / table["clpeak"].astype(float)
    return table.astype(dict.fromkeys(table.columns[1:], float))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--device", default="0", help="as for benchlab run")
    parser.add_argument("--clpeak", default="", help="clpeak's options for the same device")
    parser.add_argument("--runs", type=int, default=5, help="runs with the kernels cached")
    parser.add_argument("--keep", type=Path, help="a folder for both tools' output")
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        folder = arguments.keep or scratch
        folder.mkdir(parents=True, exist_ok=True)
        subprocess.run([*BENCHLAB, "--list"], check=True)  # also reads the drivers from disk
        log = folder / "clpeak.log"
        clpeak_seconds = timed(["clpeak", *shlex.split(arguments.clpeak)], scratch / "a", log)
        tables = [folder / f"benchlab-{run}.parquet" for run in range(arguments.runs + 1)]
        command = [*BENCHLAB, "--device", arguments.device, "-o"]
        uncached, *cached = (
            timed([*command, str(table)], scratch / "b", folder / "benchlab.txt")
            for table in tables
        )
        comparison = side_by_side(good_rows(tables[1:]), good_rows([log]))

    print(comparison.to_string(na_rep="", float_format="{:.6g}".format))
    print(f"\nclpeak            {clpeak_seconds:6.2f} s")
    print(f"benchlab, first   {uncached:6.2f} s")
    print(f"benchlab, cached  {median(cached):6.2f} s ({min(cached):.2f} to {max(cached):.2f})")


if __name__ == "__main__":
    main()
