"""Measures parcc's own CPU time and peak memory on a file, and on one with ten times the nests.

Fails if either grows more than twelvefold.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

MOST_GROWTH = 12
PARAMETERS = "int n, double *a, double *b, double *sum"
NESTS = ["for (int i = 0; i < n; i++) a[i] = b[i] + {k};",
         "for (int i = 0; i < n; i++) *sum += a[i + {k}];",
         "for (int i = 1; i < n; i++) b[i] = b[i - 1] * b[i - 1] + {k};",
         "for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) a[i * n + j] += b[j] * {k};"]


def nest(number: int) -> str:
    return NESTS[number % len(NESTS)].format(k=number)


def in_one_function(count: int, between: str) -> str:
    return (f"void other(void);\nvoid all({PARAMETERS}) {{\n"
            + "".join(f"{nest(k)} {between}\n" for k in range(count)) + "}\n")


SHAPES: dict[str, Callable[[int], str]] = {
    "functions": lambda count: "".join(f"void f{k}({PARAMETERS}) {{ {nest(k)} }}\n"
                                       for k in range(count)),
    "apart": lambda count: in_one_function(count, "other();"),
    "adjacent": lambda count: in_one_function(count, ""),
    "templates": lambda count: "".join(
        f"template <int K> void f{k}({PARAMETERS}) {{ {nest(k)} }}\n"
        f"template void f{k}<1>({PARAMETERS});\n" for k in range(count)),
}


def measure(parcc: str, text: str) -> tuple[float, float]:
    """Seconds and megabytes."""
    with tempfile.TemporaryDirectory(prefix="parcc-scaling-") as folder:
        Path(folder, "in.cpp").write_text(text, encoding="utf-8")
        with subprocess.Popen([parcc, f"{folder}/in.cpp", "-o", f"{folder}/out.cpp",
                               f"--report-file={folder}/report.json"],
                              stderr=subprocess.DEVNULL) as process:
            _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"parcc failed with status {status}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parcc", default="build/bin/parcc")
    parser.add_argument("--nests", type=int, default=200, help="in the smaller file")
    parser.add_argument("--shape", action="append", choices=SHAPES, help="default: all")
    options = parser.parse_args()
    worst = 0.0
    for shape in options.shape or SHAPES:
        small, large = (measure(options.parcc, SHAPES[shape](options.nests * factor))
                        for factor in (1, 10))
        time, memory = (after / before for before, after in zip(small, large))
        print(f"{shape:10} {small[0]:6.2f} s to {large[0]:6.2f} s ({time:4.1f}x)   "
              f"{small[1]:4.0f} MB to {large[1]:4.0f} MB ({memory:3.1f}x)", flush=True)
        worst = max(worst, time, memory)
    return int(worst > MOST_GROWTH)


if __name__ == "__main__":
    sys.exit(main())
