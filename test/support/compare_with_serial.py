"""Builds a program as it is and through parcc, and fails unless both print the same.

Unknown options go to parcc; those that a compiler takes go to the serial build too. The parcc
build runs unforced, then forced at 1, 2, 3 and 7 threads (for cuda-emu at 3, with and
without a GPU; for mpi on 1, 2, 6 and 3 ranks, which must agree to the bit).
Prints one line for each nest, in source order, from the run that was forced at 3. Only kernels
count as parallel runs for CUDA, and only those that ranks share for MPI:

    nest a.c:12:3: runs=4 parallel_runs=3 fallbacks=1 ('a' overlaps 'b')
"""

import argparse
import hashlib
import json
import math
import os
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

MARK = re.compile(r"//\s*expect:\s*(parallel|serial)\b( on threads)?")
COMPILER_FLAGS = ("-I", "-D", "-U", "-O", "-l", "-L", "-std=", "-march=")
MPIRUN = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none", "-np"]

Record = dict[str, Any]


def run(command: list[str], **environment: str) -> str:
    done = subprocess.run(command, env={**os.environ, **environment}, capture_output=True,
                          text=True, errors="replace", timeout=600, check=False)
    if done.returncode:
        sys.exit(f"{shlex.join(command)} {environment or ''} ended with status "
                 f"{done.returncode}:\n{done.stderr}")
    return done.stdout


def are_close(want: str, got: str, tolerance: float) -> bool:
    if want == got or want.lstrip("-").isdigit():
        return want == got
    try:
        return math.isclose(float(want), float(got), rel_tol=tolerance)
    except ValueError:
        return False


def agree(want: str, got: str, tolerance: float) -> bool:
    if not tolerance:
        return want == got
    return len(want.split()) == len(got.split()) and all(
        are_close(a, b, tolerance) for a, b in zip(want.split(), got.split()))


def serial_output(options: argparse.Namespace, flags: list[str], folder: Path) -> str:
    """Each serial program is built and run once, however often it is compared."""
    is_c = options.source.suffix == ".c"
    compiler = os.environ.get("CC", "cc") if is_c else os.environ.get("CXX", "c++")
    command = [*shlex.split(compiler), str(options.source), "-O0", *flags]
    key = hashlib.sha256(repr((command, options.argument, options.source.read_bytes())).encode())
    kept: Path = (options.references or folder) / key.hexdigest()
    if not kept.exists():
        run([*command, "-o", str(folder / "serial")])
        # Another test may look for it at the same time.
        draft = kept.with_suffix(f".{os.getpid()}")
        draft.write_text(run([str(folder / "serial"), *options.argument]), encoding="utf-8")
        draft.replace(kept)
    return kept.read_text(encoding="utf-8")


def build(options: argparse.Namespace, extra: list[str], folder: Path) -> str:
    """Returns what the serial program prints."""
    ours, theirs = (extra[:extra.index("--")], extra[extra.index("--") + 1:]) \
        if "--" in extra else (extra, [])
    flags = ["-std=gnu11" if options.source.suffix == ".c" else "-std=c++20",
             *(word for word in ours if word.startswith(COMPILER_FLAGS)), *theirs,
             "-ffp-contract=off", "-pthread", "-lm"]
    # The level is that of host code. Kernels are always optimized.
    level = "-O2" if options.target in ("threads", "mpi") else "-O0"
    run([options.parcc, str(options.source), "-o", str(folder / "parcc"),
         f"--target={options.target}", f"--report-file={folder / 'report.json'}",
         *(word for word in ours if not word.startswith(COMPILER_FLAGS)), "--", level, *flags])
    return serial_output(options, flags, folder)


def compare_on_ranks(options: argparse.Namespace, want: str, folder: Path) -> list[Record]:
    program, profile = [str(folder / "parcc"), *options.argument], folder / "profile.json"
    alone = run(program, PARCC_FORCE="1")
    if not want or not agree(want, alone, options.tolerance):
        sys.exit(f"the output is empty or differs\nserial:\n{want[:2000]}\nparcc:\n{alone[:2000]}")
    for ranks, threads in ("2", "3"), ("6", "1"), ("3", "1"):
        got = run([*MPIRUN, ranks, *program], PARCC_FORCE="1", PARCC_NUM_THREADS=threads,
                  PARCC_PROFILE=str(profile))
        if got != alone:
            sys.exit(f"the output differs\n1 rank:\n{alone[:2000]}\n{ranks} ranks:\n{got[:2000]}")
    return [{**nest, "parallel_runs": nest["mpi_runs"]}
            for nest in json.loads(profile.read_text())["nests"]]


def compare(options: argparse.Namespace, want: str, folder: Path) -> list[Record]:
    """Returns the profile of the run that was forced at 3 threads."""
    if options.target == "mpi":
        return compare_on_ranks(options, want, folder)
    if not want:
        sys.exit("the program prints nothing, so there is nothing to compare")
    counts = ["1", "2", "7", "3"] if options.target == "threads" else ["3"]
    profile = folder / "profile.json"
    forced = [{"PARCC_FORCE": "1", "PARCC_NUM_THREADS": count, "PARCC_PROFILE": str(profile)}
              for count in counts]
    if options.target == "cuda-emu":
        forced.insert(0, {"PARCC_FORCE": "1", "PARCC_NUM_THREADS": "3", "PARCC_EMULATOR": "gpus=0"})
    for environment in [{"PARCC_FORCE": "0"}] + forced:
        got = run([str(folder / "parcc"), *options.argument], **environment)
        if not agree(want, got, options.tolerance):
            sys.exit(f"the output differs with {environment}\n"
                     f"serial:\n{want[:2000]}\nparcc:\n{got[:2000]}")
    nests: list[Record] = json.loads(profile.read_text())["nests"] if profile.exists() else []
    if options.target != "threads":
        for nest in nests:
            nest["parallel_runs"] = nest["gpu_runs"]
    return nests


def print_profile(nests: list[Record]) -> None:
    for nest in sorted(nests, key=lambda nest: [int(n) for n in nest["id"].split(":")[-2:]]):
        reasons = "; ".join(nest["fallback_reasons"])
        print(f"nest {Path(nest['id']).name}: runs={nest['runs']} "
              f"parallel_runs={nest['parallel_runs']} fallbacks={nest['fallbacks']}"
              + (f" ({reasons})" if reasons else ""))


def check_marks(options: argparse.Namespace, loops: list[Record], nests: list[Record]) -> None:
    ran = {nest["id"] for nest in nests if nest["parallel_runs"]}
    known_misses = {int(line) for line in options.missed.split(",") if line}
    faults = []
    for number, line in enumerate(options.source.read_text(encoding="utf-8").split("\n"), 1):
        mark = MARK.search(line)
        if not mark or (mark[2] and options.target != "threads"):
            continue
        here = [loop for loop in loops
                if loop["line"] == number and Path(loop["file"]).name == options.source.name]
        parallel = [loop for loop in here if loop["verdict"] == "parallel"]
        found = any(loop["nest"] in ran for loop in parallel)
        if not here:
            faults.append(f"line {number} is not in the report")
        elif mark[1] == "serial" and parallel:
            faults.append(f"line {number} is called parallel")
        elif mark[1] == "parallel" and found and number in known_misses:
            faults.append(f"line {number} now runs in parallel: take it out of --missed")
        elif mark[1] == "parallel" and not found and number not in known_misses:
            faults.append(f"line {number} did not run in parallel: {here[0]['reason']}")
    if faults:
        sys.exit("\n".join(faults))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("source", type=Path)
    parser.add_argument("--parcc", required=True)
    parser.add_argument("--references", type=Path, help="a folder for the serial outputs")
    parser.add_argument("--target", default="threads",
                        choices=["threads", "cuda-emu", "cuda", "mpi"])
    parser.add_argument("--tolerance", type=float, default=0.0,
                        help="the relative error allowed in numbers that are not integers")
    parser.add_argument("--argument", action="append", default=[], help="for the program")
    parser.add_argument("--marks", action="store_true",
                        help="check the loops marked `// expect: parallel`, `// expect: serial` "
                             "or `// expect: parallel on threads`")
    parser.add_argument("--missed", default="", metavar="LINE,...",
                        help="loops marked parallel that are known to stay serial")
    words = sys.argv[1:]
    end = words.index("--") if "--" in words else len(words)
    options, extra = parser.parse_known_args(words[:end])

    with tempfile.TemporaryDirectory(prefix="parcc-test-") as name:
        folder = Path(name)
        nests = compare(options, build(options, extra + words[end:], folder), folder)
        print_profile(nests)
        loops = json.loads((folder / "report.json").read_text())["loops"]
        for loop in loops:
            if loop["code"] == "internal-error":
                sys.exit(f"line {loop['line']}: {loop['reason']}")
        if options.marks:
            check_marks(options, loops, nests)


if __name__ == "__main__":
    main()
