"""Compares parcc's MPI builds of serial programs with their twins, which are written with MPI.

`time` runs both on two ranks of one thread, in turns, and leaves parcc's choice unforced.
`traffic` forces the ranks. Open MPI's own monitor counts all messages, also those within
collectives, and a step is the difference between a longer and a shorter run. The ratio to
the twin is for the steps of a timed run, with all that is sent once.
Both print a line of JSON for each result.
"""

import argparse
import json
import math
import os
import subprocess
import sys
import tempfile
from dataclasses import asdict, dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
FLAGS = ["-O3", "-march=native", "-fno-math-errno"]
# The size, and the steps of a timed run.
PROGRAMS = {"heat2d": (4096, 100), "heat3d": (256, 100), "cg": (1024, 200),
            "product": (2048, 4), "nbody": (8192, 10)}
KINDS = ("twin", "parcc")


@dataclass
class Traffic:
    bytes: float
    messages: float


def build(name: str, parcc: str, folder: Path) -> None:
    subprocess.run([parcc, "--target=mpi", f"{HERE}/serial/{name}.c", *FLAGS[:2], "-lm",
                    "-o", f"{folder}/{name}-parcc", "--", *FLAGS[2:]], check=True,
                   capture_output=True)
    subprocess.run(["mpicc", f"{HERE}/twins/{name}.c", *FLAGS, "-fopenmp-simd", "-lm",
                    *["-lopenblas"] * (name == "product"), "-o", f"{folder}/{name}-twin"],
                   check=True)


def launch(ranks: int, command: list[str], **environment: str) -> tuple[float, float]:
    """Returns the checksum and the seconds."""
    output = subprocess.run(
        ["mpirun", "--allow-run-as-root", "--oversubscribe", "-np", str(ranks), *command],
        env={**os.environ, "PARCC_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", **environment},
        check=True, stdout=subprocess.PIPE, text=True).stdout
    checksum, seconds = output.split()
    return float(checksum), float(seconds)


def demand_agreement(name: str, checksums: list[float]) -> None:
    if not all(math.isclose(each, checksums[0], rel_tol=1e-7) for each in checksums):
        sys.exit(f"{name}: the results differ: {checksums}")


def time(name: str, folder: Path, repeat: int, problem: tuple[int, int]) -> None:
    runs = [[launch(2, [f"{folder}/{name}-{kind}", *map(str, problem)]) for kind in KINDS]
            for _ in range(repeat)]
    demand_agreement(name, [checksum for turn in runs for checksum, _ in turn])
    twin, ours = (min(seconds for _, seconds in column) for column in zip(*runs))
    print(json.dumps({"program": name, "twin": twin, "parcc": ours,
                      "speed": round(twin / ours, 2)}), flush=True)


def count(program: str, ranks: int, size: int, steps: int) -> tuple[float, Traffic, float]:
    """Returns the checksum, all traffic, and the peak megabytes of the largest rank but 0."""
    with tempfile.TemporaryDirectory() as logs:
        monitor = {"enable": "1", "enable_output": "3", "filename": f"{logs}/sent"}
        checksum, _ = launch(
            ranks, ["sh", "-c", f'exec time -f %M -o {logs}/peak.$OMPI_COMM_WORLD_RANK "$@"', "sh",
                    program, str(size), str(steps)],
            PARCC_FORCE="1", **{f"OMPI_MCA_pml_monitoring_{k}": v for k, v in monitor.items()})
        rows = [line.split() for path in Path(logs).glob("sent*")
                for line in path.read_text().splitlines() if line.startswith("E\t")]
        peak = max(int(Path(logs, f"peak.{rank}").read_text()) for rank in range(1, ranks))
    traffic = Traffic(sum(int(row[3]) for row in rows), sum(int(row[5]) for row in rows))
    return checksum, traffic, peak / 1024


def traffic(name: str, folder: Path, ranks: int) -> None:
    few, more = 2, 4
    record: dict[str, object] = {"program": name, "ranks": ranks}
    checksums, totals = [], []
    for kind in KINDS:
        program, (size, steps) = f"{folder}/{name}-{kind}", PROGRAMS[name]
        _, short, _ = count(program, ranks, size, few)
        checksum, long, peak = count(program, ranks, size, more)
        checksums.append(checksum)
        step = Traffic((long.bytes - short.bytes) / (more - few),
                       (long.messages - short.messages) / (more - few))
        record[kind] = {**asdict(step), "other_bytes": short.bytes - few * step.bytes,
                        "peak_megabytes": round(peak)}
        totals.append(short.bytes + (steps - few) * step.bytes)
    demand_agreement(name, checksums)
    record["bytes_over_twin"] = round(totals[1] / totals[0], 2)
    print(json.dumps(record), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=["time", "traffic"])
    parser.add_argument("programs", nargs="*", default=list(PROGRAMS))
    parser.add_argument("--parcc", default="build/bin/parcc")
    parser.add_argument("--repeat", type=int, default=5, help="the fastest run counts")
    parser.add_argument("--ranks", type=int, nargs="+", default=[4, 16, 64])
    parser.add_argument("--problem", type=int, nargs=2, metavar=("SIZE", "STEPS"),
                        help="for `time`, in place of the usual one")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for name in options.programs:
            build(name, options.parcc, Path(folder))
            if options.what == "time":
                time(name, Path(folder), options.repeat, options.problem or PROGRAMS[name])
            for ranks in options.ranks if options.what == "traffic" else []:
                traffic(name, Path(folder), ranks)


if __name__ == "__main__":
    main()
