"""What the fuzzers that build their programs in batches share."""

import argparse
import os
import subprocess
from pathlib import Path


def run(command: list[str], folder: Path, **environment: str) -> tuple[int, bytes, bytes]:
    try:
        done = subprocess.run(command, cwd=folder, env={**os.environ, **environment}, timeout=600,
                              capture_output=True, check=False)
    except subprocess.TimeoutExpired:
        return -1, b"", b"time-out"
    return done.returncode, done.stdout, done.stderr


def make_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--parcc", default="build/bin/parcc",
                        type=lambda path: Path(path).resolve())
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=200, help="how many programs")
    parser.add_argument("--jobs", type=int, default=1, help="how many batches to run at once")
    parser.add_argument("--keep", type=Path, default=Path(), help="the folder for failing batches")
    return parser


def split_seeds(options: argparse.Namespace, size: int) -> dict[int, range]:
    """The seeds of each batch. A seed is in the same batch whichever seed is the first."""
    end = options.first + options.count
    return {batch: range(max(options.first, batch * size), min(end, (batch + 1) * size))
            for batch in range(options.first // size, (end - 1) // size + 1)}
