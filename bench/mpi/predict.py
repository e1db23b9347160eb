"""Predicts the scaling of the programs from a model of latency and bandwidth.

It reads what `measure.py time` and `measure.py traffic` have printed. A step takes the measured
time for its points, divided by the ranks, and then its messages, with no overlap. The formulas for
the bytes must match each measured count within a tenth.
"""

import argparse
import json
import math
import sys
from dataclasses import dataclass
from pathlib import Path

from measure import PROGRAMS

MESSAGE_SECONDS, HOP_SECONDS, EXCHANGE_SECONDS = 1.5e-6, 0.1e-6, 3e-6
LINK_BYTES_PER_SECOND = 3e9  # a rank's share
FAT_TREE_HOPS, FAT_TREE_TAPER = 5, 2
# The size to predict for, and the power of the size that the work grows with.
PROBLEMS = {"heat2d": (32768, 2), "heat3d": (1024, 3), "cg": (8192, 2), "product": (16384, 3),
            "nbody": (262144, 2)}


@dataclass
class Step:
    bytes: float  # of all ranks
    rounds: float  # messages that a rank handles one after another
    exchanges: int
    torus_hops: float  # how far the bytes go on a 3-D torus, and so how many share a link


def grid_of(ranks: int, axes: int) -> list[int]:
    """For a power of two."""
    bits = ranks.bit_length() - 1
    return [1 << ((bits + axis) // axes) for axis in range(axes)]


def step_of(name: str, size: int, ranks: int) -> Step:
    levels, side = math.log2(ranks), ranks ** (1 / 3)
    cuts = {axes: sum(grid_of(ranks, axes)) - axes for axes in (2, 3)}
    return {"heat2d": Step(16 * (size - 2) * cuts[2], 4, 1, 2),
            "heat3d": Step(16 * (size - 2) ** 2 * cuts[3], 6, 1, 1),
            "cg": Step(16 * size * (ranks - 1), 2 + 4 * levels, 3, 1),
            "product": Step(8 * size ** 2 * cuts[2], cuts[2], 2, max(1, side / 2)),
            "nbody": Step(24 * size * (ranks - 1), 2 * levels, 2, max(1, side / 2))}[name]


def seconds_to_send(step: Step, ranks: int, hops: float, sharing: float) -> float:
    return (step.exchanges * EXCHANGE_SECONDS + step.rounds * (MESSAGE_SECONDS + hops * HOP_SECONDS)
            + sharing * step.bytes / ranks / LINK_BYTES_PER_SECOND)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("times", type=Path)
    parser.add_argument("traffic", type=Path)
    options = parser.parse_args()
    for record in map(json.loads, options.traffic.read_text().splitlines()):
        name, measured = record["program"], record["parcc"]["bytes"]
        modelled = step_of(name, PROGRAMS[name][0], record["ranks"]).bytes
        if not math.isclose(modelled, measured, rel_tol=0.1):
            sys.exit(f"{name} on {record['ranks']} ranks sends {measured} bytes, not {modelled}")
    print("predicted speed-up over one rank, on a torus / on a fat tree")
    for record in map(json.loads, options.times.read_text().splitlines()):
        name = record["program"]
        (small, steps), (size, power) = PROGRAMS[name], PROBLEMS[name]
        alone = 2 * record["parcc"] / steps * (size / small) ** power
        cells = []
        for ranks in 64, 256, 1024:
            step = step_of(name, size, ranks)
            torus, tree = (alone / (alone / ranks + seconds_to_send(step, ranks, *network))
                           for network in [(step.torus_hops, step.torus_hops),
                                           (FAT_TREE_HOPS, FAT_TREE_TAPER)])
            cells.append(f"{ranks}: {torus:.0f} / {tree:.0f}")
        print(f"{name:8} size {size:<7}", *cells, sep="  ")


if __name__ == "__main__":
    main()
