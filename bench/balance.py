"""Shows how the work of each kernel would divide among the cores of larger machines.

Each cell has two figures: how far the busiest thread's work lies above the mean, and how far the
whole run does, with its waits. Work is counted in basic blocks, so no run is timed.
"""

import argparse
import os
import re
import shlex
import subprocess
from pathlib import Path

from compare import CXX, HERE, print_head, print_row, run

FLAGS = ["-std=c++20", "-march=native", f"-I{HERE}"]

# Serial, or with kept bodies, whose chunks go to whichever thread is free.
UNCOUNTED = {"tiny", "scan", "softmax", "counting_sort", "monte_carlo", "sparse_sweep", "wave3d"}


def build(name: str, options: argparse.Namespace) -> Path:
    program: Path = options.folder / f"{name}-balance"
    source = program.with_suffix(".cpp")
    source.write_text(re.sub(r"#pragma omp.*", "", (HERE / "kernels" / f"{name}.cpp").read_text()))
    run(options.parcc, source, "-o", program.with_suffix(".o"), "--", *FLAGS, "-O1",
        "-fsanitize-coverage=trace-pc")
    run(CXX, program.with_suffix(".o"), options.folder / "balance.o", "-o", program,
        "-lboost_context", *shlex.split(run(options.parcc, "--libs")))
    return program


def excess(program: Path, cores: int, scale: float) -> str:
    done = subprocess.run([program, str(scale)], capture_output=True, text=True, check=True,
                          env={**os.environ, "PARCC_NUM_THREADS": str(cores)})
    mean, busiest, elapsed = map(float, done.stderr.split())
    return f"{busiest / mean - 1:.0%}, {elapsed / mean - 1:.0%}"


def main() -> None:
    known = sorted(path.stem for path in (HERE / "kernels").glob("*.cpp")
                   if path.stem not in UNCOUNTED)
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kernels", nargs="*", default=known, metavar="KERNEL")
    parser.add_argument("--cores", type=lambda text: [int(word) for word in text.split(",")],
                        default=[8, 64, 256])
    parser.add_argument("--scale", type=float, default=1.0, help="a factor on the work")
    parser.add_argument("--parcc", type=Path, default=HERE.parent / "build/bin/parcc")
    parser.add_argument("--folder", type=Path, default=HERE.parent / "build/bench")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    run(CXX, "-c", HERE / "balance.cpp", "-o", options.folder / "balance.o", *FLAGS, "-O2",
        *shlex.split(run(options.parcc, "--cflags")))
    print_head("kernel", [f"{cores} cores" for cores in options.cores])
    for name in options.kernels:
        program = build(name, options)
        print_row(name, [excess(program, cores, options.scale) for cores in options.cores])


if __name__ == "__main__":
    main()
