"""Runs seeded random programs with data scopes, serially and on the emulator, and compares the two.

Each also runs with little device memory, and with one call of CUDA failing. For MPI, each runs on
2, 3 or 4 ranks instead. Every function must get a scope. By turns, a batch is C or C++.
"""

import argparse
import json
import random
import shutil
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from batches import make_parser, run, split_seeds
from program import MPIRUN
from steps import generate

BATCH = 50
LOST_DATA = 69


def check(seeds: range, options: argparse.Namespace) -> dict[int, str]:
    is_cxx = seeds[0] // BATCH % 2 == 1
    compiler, source = ("g++", "steps.cpp") if is_cxx else ("gcc", "steps.c")
    with tempfile.TemporaryDirectory(prefix="parcc-fuzz-") as name:
        folder = Path(name)
        (folder / source).write_text(generate(seeds, is_cxx), encoding="utf-8")
        faults = {}
        for command in ([compiler, source, "-o", "serial"],
                        [str(options.parcc), source, f"--target={options.target}", "-O0",
                         "-o", "parcc", "--report-file=report.json"]):
            status, _, errors = run(command, folder)
            if status != 0:
                faults[seeds[0]] = f"{command[0]} fails: {errors[-600:].decode(errors='replace')}"
        if not faults:
            faults = compare(seeds, folder, options.target)
        if faults:
            shutil.copytree(folder, options.keep / f"batch{seeds[0]}", dirs_exist_ok=True)
        return faults


def compare(seeds: range, folder: Path, target: str) -> dict[int, str]:
    report = json.loads((folder / "report.json").read_text(encoding="utf-8"))
    scoped = {scope["function"] for scope in report["scopes"] if not scope["reason"]}
    faults = {seed: "it has no scope" for seed in seeds if f"program{seed}" not in scoped}
    for seed in seeds:
        _, want, _ = run(["./serial", str(seed)], folder)
        if target == "mpi":
            status, got, _ = run([*MPIRUN, str(2 + seed % 3), "./parcc", str(seed)], folder,
                                 PARCC_FORCE="1", PARCC_NUM_THREADS="1")
            if (status, got) != (0, want):
                faults[seed] = "the result differs"
            continue
        failing = f"fail={random.Random(seed).randint(1, 120)}"
        for setting in [f"seed={seed}", "memory=3000", failing]:
            status, got, errors = run(["./parcc", str(seed)], folder, PARCC_FORCE="1",
                                      PARCC_NUM_THREADS="1", PARCC_EMULATOR=setting)
            stops = setting == failing and status == LOST_DATA and b"are lost" in errors
            if not (want.startswith(got) if stops else (status, got) == (0, want)):
                faults[seed] = f"the result differs with {setting}"
    return faults


def main() -> int:
    parser = make_parser(__doc__)
    parser.add_argument("--target", default="cuda-emu", choices=["cuda-emu", "mpi"])
    options = parser.parse_args()
    batches = split_seeds(options, BATCH).values()
    failed = 0
    for faults in ThreadPoolExecutor(options.jobs).map(lambda each: check(each, options), batches):
        for seed, fault in faults.items():
            print(f"seed {seed}: {fault}", flush=True)
        failed += len(faults)
    print(f"{options.count} programs, {failed} failed")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())
