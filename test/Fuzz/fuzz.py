"""Runs seeded random programs serially and through parcc, and shrinks each one that differs.

A seed always gives the same program: C++ for the odd hundreds, and C for the even ones. GCC
and Clang take turns to build them.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from itertools import zip_longest
from pathlib import Path
from random import Random

from nests import Nests
from pitfalls import Pitfalls
from program import BATCH, MPIRUN, Program, compiler_of, is_cxx, is_strict, reductions, source_of
from scalars import Scalars
from vectors import Vectors

FLAGS = ["-O1", "-w", "-ffp-contract=off"]
# For each target: the ways to run a program, and the profile's count of the runs on the target.
WAYS: dict[str, list[tuple[list[str], str]]] = {
    "threads": [([], threads) for threads in "1237"], "cuda-emu": [([], "1")],
    "mpi": [([*MPIRUN, ranks], threads)
            for ranks, threads in [("2", "2"), ("3", "1"), ("6", "1")]]}
RUNS = {"threads": "parallel_runs", "cuda-emu": "gpu_runs", "mpi": "mpi_runs"}


def generate(seed: int) -> Program:
    nests, vectors = Nests(seed, is_cxx(seed)), Vectors(seed)
    families = [nests.contraction, nests.stencil, nests.pivot, nests.fold, nests.affine,
                nests.affine, Scalars(seed).program, Scalars(seed).program, vectors.limits,
                vectors.operators, vectors.sweeps, vectors.memory, nests.packed,
                *[vectors.objects] * 3 * is_cxx(seed)]
    pitfalls = Pitfalls(seed)
    if Random(f"pitfall {seed}").random() < 0.25:
        families = [pitfalls.compilers, pitfalls.hidden, pitfalls.speculation, pitfalls.rounding,
                    *[pitfalls.closures] * 2 * is_cxx(seed)]
    return Random(f"family {seed}").choice(families)()


@dataclass
class Result:
    faults: dict[int, str] = field(default_factory=dict)
    parallel: set[int] = field(default_factory=set)
    is_valid: bool = True


def run(command: list[str], folder: str, **environment: str) -> tuple[bool, str]:
    try:
        done = subprocess.run(command, cwd=folder, env={**os.environ, **environment}, timeout=600,
                              capture_output=True, text=True, errors="replace", check=False)
    except subprocess.TimeoutExpired:
        return False, "time-out"
    return (True, done.stdout) if done.returncode == 0 else (False, done.stderr[-600:])


def check(programs: list[Program], options: argparse.Namespace) -> Result:
    """A crash is blamed on every program, as nothing tells which of them caused it."""
    cxx, mode = is_cxx(programs[0].seed), ["--fp=strict"] * is_strict(programs[0].seed)
    name = "random.cpp" if cxx else "random.c"
    text, lines = source_of(programs)

    def owners(line: int) -> list[int]:
        return [seed for seed, own in lines.items() if line in own]

    with tempfile.TemporaryDirectory(prefix="parcc-fuzz-") as folder:
        Path(folder, name).write_text(text, encoding="utf-8")
        compiler = compiler_of(programs[0].seed)
        works, want = run([compiler, name, "-o", "serial", *FLAGS], folder)
        works, want = run(["./serial"], folder) if works else (works, want)
        if not works:
            return Result(dict.fromkeys(lines, f"the serial build fails: {want}"), is_valid=False)
        # The programs are small, so only a small GPU gets the kernels for large sizes.
        device = ["--one-multiprocessor"] * (programs[0].seed // 50 % 2)
        works, why = run([str(options.parcc), *device, name, "-o", "parcc",
                          f"--target={options.target}", "--report-file=report.json", *mode, "--",
                          *FLAGS], folder, **{"CXX" if cxx else "CC": compiler})
        if not works:
            return Result(dict.fromkeys(lines, f"parcc fails: {why}"))
        result = Result()
        for loop in json.loads(Path(folder, "report.json").read_text(encoding="utf-8"))["loops"]:
            if loop["code"] == "internal-error":
                result.faults.update(dict.fromkeys(owners(loop["line"]), loop["reason"]))
        for launcher, threads in WAYS[options.target]:
            works, got = run([*launcher, "./parcc"], folder, PARCC_FORCE="1",
                             PARCC_NUM_THREADS=threads, PARCC_PROFILE="profile.json")
            if not works:
                return Result(dict.fromkeys(lines, f"the program fails: {got}"))
            for line, _ in filter(lambda pair: pair[0] != pair[1],
                                  zip_longest(want.splitlines(), got.splitlines())):
                seed, call, _ = line.split()
                result.faults[int(seed)] = f"the output differs: call {call}, {threads} threads"
        profile = Path(folder, "profile.json")
        for nest in json.loads(profile.read_bytes())["nests"] if profile.exists() else []:
            if nest[RUNS[options.target]]:
                result.parallel.update(owners(int(nest["id"].split(":")[-2])))
        return result


def check_each(programs: list[Program], options: argparse.Namespace) -> Result:
    """Halves a batch until a crash has its culprit."""
    result = check(programs, options)
    if len(programs) == 1 or len(result.faults) < len(programs):
        return result
    half = len(programs) // 2
    first, second = check_each(programs[:half], options), check_each(programs[half:], options)
    return Result(first.faults | second.faults or result.faults, first.parallel | second.parallel)


def shrink(program: Program, fault: str, options: argparse.Namespace) -> Program:
    """Drops statements for as long as the same kind of fault stays."""
    for body in reductions(program.body):
        smaller = replace(program, body=body)
        result = check([smaller], options)
        kind = result.faults.get(program.seed, "").split(":")[0]
        if result.is_valid and kind == fault.split(":")[0]:
            return shrink(smaller, fault, options)
    return program


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parcc", default="build/bin/parcc",
                        type=lambda path: Path(path).resolve())
    parser.add_argument("--target", default="threads", choices=list(WAYS))
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=200, help="how many programs")
    parser.add_argument("--jobs", type=int, default=1, help="how many batches to run at once")
    parser.add_argument("--keep", type=Path, default=Path(), help="the folder for failing programs")
    parser.add_argument("--no-shrink", action="store_true")
    options = parser.parse_args()

    batches: dict[int, list[Program]] = {}
    for seed in range(options.first, options.first + options.count):
        batches.setdefault(seed // BATCH, []).append(generate(seed))
    tried, parallel, failed = Counter[str](), Counter[str](), 0
    results = ThreadPoolExecutor(options.jobs).map(lambda batch: check_each(batch, options),
                                                   batches.values())
    for batch, result in zip(batches.values(), results):
        tried.update(program.family for program in batch)
        parallel.update(program.family for program in batch if program.seed in result.parallel)
        for program in (program for program in batch if program.seed in result.faults):
            seed, fault = program.seed, result.faults[program.seed]
            path = options.keep / f"seed{seed}{'.cpp' if is_cxx(seed) else '.c'}"
            kept = program if options.no_shrink else shrink(program, fault, options)
            path.write_text(source_of([kept])[0], encoding="utf-8")
            print(f"{path} ({program.family}): {fault}", flush=True)
            failed += 1
    print(", ".join(f"{family} {parallel[family]}/{tried[family]}" for family in sorted(tried)))
    print(f"{tried.total()} programs, {failed} failed, {parallel.total()} ran in parallel")
    return int(failed > 0 or 2 * parallel.total() < tried.total())


if __name__ == "__main__":
    sys.exit(main())
