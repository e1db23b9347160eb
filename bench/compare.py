"""Times parcc beside the serial build, Polly, hand-written OpenMP, oneTBB and OpenBLAS.

Prints speed-ups over a baseline as a Markdown table. The runs are interleaved, the fastest of each
counts, and every result is compared with the baseline's. `sync` is the cost of a fork and of a
barrier, beside libgomp and libomp.
"""

import argparse
import hashlib
import math
import os
import re
import shlex
import statistics
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
FLAGS = ["-std=c++20", "-O3", "-march=native", f"-I{HERE}"]
CXX = os.environ.get("CXX", "g++")
CLANG = "clang++-22"


@dataclass(frozen=True)
class Variant:
    compiler: str
    flags: str = ""
    macro: str = ""
    """If set, the variant exists for the kernels that test this macro."""


VARIANTS = {
    "serial": Variant(CXX),
    "parcc": Variant("parcc"),
    "Polly": Variant(CLANG, "-mllvm -polly -mllvm -polly-parallel "
                            "-mllvm -polly-vectorizer=stripmine -lgomp"),
    "OpenMP": Variant(CXX, "-fopenmp"),
    "oneTBB": Variant(CXX, "-fopenmp-simd -ltbb", "WITH_TBB"),
    "OpenBLAS": Variant(CXX, "-lopenblas", "WITH_OPENBLAS"),
}


def run(*command: object) -> str:
    words = [str(word) for word in command]
    done = subprocess.run(words, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(f"{shlex.join(words)} ended with status {done.returncode}:\n{done.stderr}")
    return done.stdout


def build(source: Path, variant: Variant, options: argparse.Namespace) -> Path:
    """Builds with parcc every time, and with the others when their input has changed."""
    text = source.read_text()
    if "-fopenmp" not in variant.flags:  # parcc leaves a loop under an OpenMP pragma alone
        text = re.sub(r"#pragma omp.*", "", text)
    key = hashlib.sha1(f"{variant}{text}{(HERE / 'harness.h').read_text()}".encode()).hexdigest()
    program: Path = options.folder / f"{source.stem}-{key[:8]}"
    copy = program.with_suffix(".cpp")
    copy.write_text(text)
    if variant.compiler == "parcc":
        run(options.parcc, copy, "-o", program, f"--fp={options.fp}", "--", *FLAGS)
    elif not program.exists():
        run(variant.compiler, copy, "-o", program, *FLAGS, *variant.flags.split(),
            *([f"-D{variant.macro}"] if variant.macro else []))
    return program


def build_kernel(name: str, options: argparse.Namespace) -> dict[str, Path]:
    source = HERE / "kernels" / f"{name}.cpp"
    return {label: build(source, variant, options) for label, variant in VARIANTS.items()
            if label in options.variants and variant.macro in source.read_text()}


def measure(programs: dict[str, Path], options: argparse.Namespace) -> dict[str, list[list[float]]]:
    """The numbers that each program printed in each round."""
    printed: dict[str, list[list[float]]] = {label: [] for label in programs}
    for _ in range(options.repeat):
        for label, program in programs.items():
            printed[label].append([float(word) for word in run(program, options.scale).split()])
    return printed


def print_row(first: str, cells: list[str]) -> None:
    print(f"| {first:14} | " + " | ".join(f"{cell:>9}" for cell in cells) + " |", flush=True)


def print_head(first: str, cells: list[str]) -> None:
    print_row(first, cells)
    print_row("---", ["---:"] * len(cells))


def compare_kernels(names: list[str], options: argparse.Namespace) -> None:
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        built = list(pool.map(lambda name: build_kernel(name, options), names))
    baseline = options.baseline
    speedups: dict[str, list[float]] = {
        label: [] for label in VARIANTS if label in options.variants and label != baseline}
    print_head("kernel", [f"{baseline}, s", *speedups])
    for name, programs in zip(names, built):
        printed = measure(programs, options)
        for label, rounds in printed.items():
            if not all(math.isclose(result, printed[baseline][0][0], rel_tol=1e-7)
                       for result, _ in rounds):
                sys.exit(f"{name}: the result of {label} differs from the baseline: {printed}")
        best = {label: min(seconds for _, seconds in rounds) for label, rounds in printed.items()}
        for label in speedups.keys() & best.keys():
            speedups[label].append(best[baseline] / max(best[label], 1e-6))
        print_row(name, [f"{best[baseline]:.3f}", *(
            f"{ratios[-1]:.2f}" if label in best else "" for label, ratios in speedups.items())])
    print_row("geometric mean", ["", *(
        f"{statistics.geometric_mean(ratios):.2f}" if len(ratios) == len(names) else ""
        for ratios in speedups.values())])


def compare_runtimes(options: argparse.Namespace) -> None:
    source, ours = HERE / "sync.cpp", options.folder / "sync"
    run(CXX, source, "-o", ours, *FLAGS, *shlex.split(run(options.parcc, "--cflags", "--libs")))
    printed = measure({"parcc": ours, "libgomp": build(source, Variant(CXX, "-fopenmp"), options),
                       "libomp": build(source, Variant(CLANG, "-fopenmp"), options)}, options)
    print_head("microseconds", list(printed))
    for column, name in enumerate(["fork and join", "barrier"]):
        print_row(name, [f"{min(row[column] for row in rounds):.2f}"
                         for rounds in printed.values()])


def parse_options() -> argparse.Namespace:
    known = [*sorted(path.stem for path in (HERE / "kernels").glob("*.cpp")), "sync"]
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("kernels", nargs="*", default=known, metavar="KERNEL",
                        help=f"default: {' '.join(known)}")
    parser.add_argument("--variants", type=lambda text: text.split(","),
                        default=list(VARIANTS), help=f"some of {','.join(VARIANTS)}")
    parser.add_argument("--baseline", default="serial", choices=VARIANTS)
    parser.add_argument("--scale", type=float, default=1.0, help="a factor on the work")
    parser.add_argument("--repeat", type=int, default=3)
    parser.add_argument("--fp", default="reproducible", help="for parcc")
    parser.add_argument("--parcc", type=Path, default=HERE.parent / "build/bin/parcc")
    parser.add_argument("--folder", type=Path, default=HERE.parent / "build/bench",
                        help="for the programs")
    options = parser.parse_args()
    options.variants.append(options.baseline)
    if unknown := (set(options.kernels) - set(known)) | (set(options.variants) - set(VARIANTS)):
        parser.error(f"unknown: {', '.join(sorted(unknown))}")
    return options


def main() -> None:
    options = parse_options()
    options.folder = options.folder.resolve()
    options.folder.mkdir(parents=True, exist_ok=True)
    os.environ["CXX"] = CXX
    print(f"{len(os.sched_getaffinity(0))} cores; {CXX} {' '.join(FLAGS[:-1])}\n")
    if kernels := [name for name in options.kernels if name != "sync"]:
        compare_kernels(kernels, options)
        print()
    if "sync" in options.kernels:
        compare_runtimes(options)


if __name__ == "__main__":
    main()
