"""Runs seeded random programs with calls, serially and through parcc, and compares the two.

Output, errors and status must agree, and no loop with a dependence may get a kept body. By turns,
a batch is C or C++, is built by GCC or Clang, and is one file or three.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from batches import make_parser, run, split_seeds
from callees import Program, files_of, generate

BATCH = 25


def build(batch: int, programs: list[Program], folder: Path,
          options: argparse.Namespace) -> str:
    """Makes serial/program and parcc/program, as a failed assertion prints the name."""
    suffix, variable, compiler = [("c", "CC", "gcc"), ("cpp", "CXX", "g++"),
                                  ("c", "CC", "clang-22"), ("cpp", "CXX", "clang++-22")][batch % 4]
    names = []
    for index, text in enumerate(files_of(programs, 3 if is_split(batch) else 1)):
        names.append(f"file{index}.{suffix}")
        Path(folder, names[-1]).write_text(text, encoding="utf-8")
    # Both get the sanitizer, as it flushes the streams when a program aborts.
    flags = ["-O1", "-w"] + ["-fsanitize=thread"] * options.tsan
    for kind, command in [("serial", [compiler, *names, *flags]),
                          ("parcc", [str(options.parcc), *names, "--report-file=report.json"])]:
        Path(folder, kind).mkdir()
        rest = ["--", *flags] if kind == "parcc" else []
        status, _, errors = run([*command, "-o", f"{kind}/program", *rest], folder,
                                **{variable: compiler})
        if status != 0 or b"warning" in errors:
            return f"the {kind} build fails: {errors[-600:].decode(errors='replace')}"
    return ""


def is_split(batch: int) -> bool:
    return batch // 4 % 2 == 1


def check(batch: int, seeds: range, options: argparse.Namespace) -> tuple[dict[int, str], int, int]:
    """The faults by seed; how many loops are independent, and how many of those are parallel."""
    programs = [generate(seed, batch % 2 == 1, "" if is_split(batch) else "static ")
                for seed in seeds]
    with tempfile.TemporaryDirectory(prefix="parcc-fuzz-") as name:
        folder = Path(name)
        if failure := build(batch, programs, folder, options):
            return {seeds[0]: failure}, 0, 0
        report = json.loads(Path(folder, "report.json").read_text(encoding="utf-8"))
        kept = {nest["id"] for nest in report["nests"] if nest["body"] == "kept"}
        faults, parallel = {}, 0
        for program in programs:
            loop = next(loop for loop in report["loops"]
                        if loop["function"] == f"loop{program.seed}")
            is_parallel = loop["verdict"] == "parallel" and loop["nest"] is not None
            parallel += is_parallel and not program.is_dependent
            if loop["code"] == "internal-error":
                faults[program.seed] = loop["reason"]
            elif is_parallel and program.is_dependent and loop["nest"] in kept:
                faults[program.seed] = "a loop with a dependence is shared"
            elif options.verbose and not is_parallel and not program.is_dependent:
                print(f"seed {program.seed} stays serial: {loop['reason']}")
            for size, threads in [("1", "2"), ("40", "1"), ("40", "3"), ("300", "2"), ("300", "7")]:
                command = ["./program", str(program.seed), size]
                if run(command, folder / "serial") != run(command, folder / "parcc",
                                                          PARCC_FORCE="1",
                                                          PARCC_NUM_THREADS=threads):
                    faults[program.seed] = f"the result differs: size {size}, {threads} threads"
        if faults:
            subprocess.run(["cp", "-r", name, str(options.keep / f"batch{batch}")], check=True)
        return faults, sum(not program.is_dependent for program in programs), parallel


def main() -> int:
    parser = make_parser(__doc__)
    parser.add_argument("--tsan", action="store_true", help="build with ThreadSanitizer")
    parser.add_argument("--verbose", action="store_true", help="say why a loop stays serial")
    options = parser.parse_args()

    batches = split_seeds(options, BATCH)
    failed = independent = parallel = 0
    for faults, could, did in ThreadPoolExecutor(options.jobs).map(
            lambda batch: check(batch, batches[batch], options), batches):
        for seed, fault in faults.items():
            print(f"seed {seed}: {fault}", flush=True)
        failed, independent, parallel = failed + len(faults), independent + could, parallel + did
    print(f"{options.count} programs, {failed} failed, "
          f"{parallel} of {independent} independent loops are parallel")
    return int(failed > 0 or 2 * parallel < independent)


if __name__ == "__main__":
    sys.exit(main())
