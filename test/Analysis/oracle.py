"""usage: oracle.py PARCC SCRATCH.c. Enumerates the accesses of seeded affine nests."""

import itertools
import json
import random
import re
import subprocess
import sys
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

COUNTERS = "ijk"
NESTS = 150
SIDE, MIDDLE = 200, 100
WITNESS = re.compile(r"note: iteration (.*) (reads|writes) (.*); iteration (.*) (reads|writes) it")

Point = tuple[int, ...]
Vector = tuple[int | str, ...]


@dataclass(frozen=True)
class Loop:
    first: str
    last: str
    descends: bool


@dataclass(frozen=True)
class Access:
    statement: int
    array: str
    subscripts: tuple[str, str]
    writes: bool

    def __str__(self) -> str:
        return self.array + "".join(f"[{subscript}]" for subscript in self.subscripts)


Nest = tuple[list[Loop], list[Access]]


def value(text: str, point: Point) -> int:
    return int(eval(text, {}, dict(zip(COUNTERS, point))))


def generate(dice: random.Random) -> Nest:
    depth = dice.randint(1, 3)
    loops = [Loop(dice.choice(["0", "1", *COUNTERS[:level]]), str(dice.randint(5, 7)),
                  dice.random() < 0.2) for level in range(depth)]

    def subscript(own: int) -> str:
        factors = [dice.choice([1, 1, 1, 2, -1, 0] if level == own else [0] * 6 + [1, -1])
                   for level in range(depth)]
        terms = [f"{factor} * {name}" for factor, name in zip(factors, COUNTERS) if factor]
        return " + ".join([*terms, str(MIDDLE + dice.randint(-2, 2))])

    return loops, [Access(statement, dice.choice("AAB"), (subscript(0), subscript(1)), writes)
                   for statement in range(dice.randint(1, 2)) for writes in (False, True)]


def spell(number: int, loops: list[Loop], accesses: list[Access]) -> list[str]:
    lines = [f"void nest{number}(void) {{"]
    for name, loop in zip(COUNTERS, loops):
        lines.append(f"for (int {name} = {loop.last}; {name} >= {loop.first}; {name}--)"
                     if loop.descends else
                     f"for (int {name} = {loop.first}; {name} <= {loop.last}; {name}++)")
    # No such update is a reduction or a scan.
    body = [f"{write} = {read} / 3 + 1;" for read, write in zip(accesses[::2], accesses[1::2])]
    return [*lines, "{", *body, "}}"]


def points(loops: list[Loop], outer: Point = ()) -> list[Point]:
    """In the order of their execution."""
    if len(outer) == len(loops):
        return [outer]
    loop = loops[len(outer)]
    values = range(value(loop.first, outer), value(loop.last, outer) + 1)
    return [point for counter in (reversed(values) if loop.descends else values)
            for point in points(loops, (*outer, counter))]


def summarize(values: set[int]) -> int | str:
    if len(values) == 1:
        return min(values)
    if min(values) >= 0:
        return "+" if min(values) else "0+"
    return "*" if max(values) > 0 else "-" if max(values) else "0-"


def enumerate_pairs(loops: list[Loop], accesses: list[Access]) -> tuple[set[Vector], set[int]]:
    """The distance vectors that a loop carries, and the levels across which a value flows."""
    history: dict[object, list[tuple[Access, Point]]] = defaultdict(list)
    distances: dict[object, list[Point]] = defaultdict(list)
    flows: set[int] = set()
    for point, access in itertools.product(points(loops), accesses):
        earlier = history[access.array, tuple(value(each, point) for each in access.subscripts)]
        last_write = max((n for n, (other, _) in enumerate(earlier) if other.writes), default=-1)
        for number, (other, before) in enumerate(earlier):
            distance = tuple((b - a) * (-1 if loop.descends else 1)
                             for a, b, loop in zip(before, point, loops))
            if any(distance) and (access.writes or other.writes):
                level = next(n for n, component in enumerate(distance) if component)
                distances[other, access, level].append(distance)
                if number == last_write and not access.writes:
                    flows.add(level)
        earlier.append((access, point))
    return {tuple(summarize(set(column)) for column in zip(*group))
            for group in distances.values()}, flows


def replay(witness: re.Match[str], loops: list[Loop], accesses: list[Access]) -> bool:
    """Whether the two iterations come in that order, and do to one element what it says."""
    first, second = (tuple(map(int, re.findall(r"=(-?\d+)", witness[n]))) for n in (1, 4))

    def touched(point: Point, verb: str) -> set[tuple[str, Point, str]]:
        return {(access.array, tuple(value(each, point) for each in access.subscripts), str(access))
                for access in accesses if access.writes == (verb == "writes")}

    later = {(array, element) for array, element, _ in touched(second, witness[5])}
    order = points(loops)
    return order.index(first) < order.index(second) and any(
        (array, element) in later and
        witness[3] in (f"'{spelling}'", array + "".join(f"[{each}]" for each in element))
        for array, element, spelling in touched(first, witness[2]))


def replay_all(parcc: str, scratch: Path, nest_at: dict[int, Nest]) -> int:
    text = subprocess.run([parcc, scratch, "--report=text", "--brief"], check=True, text=True,
                          capture_output=True).stdout
    count = 0
    for line in text.splitlines():
        if witness := WITNESS.search(line):
            count += 1
            place = int(line.removeprefix(f"{scratch}:").split(":")[0])
            if not replay(witness, *nest_at[max(first for first in nest_at if first <= place)]):
                sys.exit(f"{line}: the loop does no such thing")
    return count


def main(parcc: str, scratch: Path) -> None:
    nests = [generate(random.Random(seed)) for seed in range(NESTS)]
    lines, first_lines = [f"int A[{SIDE}][{SIDE}], B[{SIDE}][{SIDE}];"], []
    for number, nest in enumerate(nests):
        first_lines.append(len(lines) + 2)
        lines += spell(number, *nest)
    scratch.write_text("\n".join(lines) + "\n")
    report = subprocess.run([parcc, scratch, "--report=json"], check=True, capture_output=True)
    judged = {loop["line"]: loop for loop in json.loads(report.stdout)["loops"]}
    # Such a nest is an inner loop, for which the counters around it can have any value.
    checked = {nest["id"] for nest in json.loads(report.stdout)["nests"]
               if any("the offsets keep" in check for check in nest["checks"])}

    verdicts: dict[str, int] = defaultdict(int)
    for line, (loops, accesses) in zip(first_lines, nests):
        vectors, flows = enumerate_pairs(loops, accesses)
        for level in range(len(loops)):
            loop = judged[line + level]
            if loop.get("nest") in checked:
                continue
            expected = {vector[level:] for vector in vectors if not any(vector[:level])}
            found = {tuple(vector) for vector in loop["distances"] if any(vector)}
            # A private copy may remove what a loop carries, unless that is a value.
            allowed = (["carried"] if level in flows else
                       ["carried", "parallel"] if any(vector[0] for vector in expected) else
                       ["parallel"])
            if found != expected or loop["verdict"] not in allowed:
                sys.exit(f"{scratch}:{line + level}: {loop}, but {expected} and {allowed}")
            verdicts[loop["verdict"]] += 1
    print(f"{NESTS} nests agree; {verdicts['parallel']} loops are parallel "
          f"and {verdicts['carried']} carried")
    print(f"{replay_all(parcc, scratch, dict(zip(first_lines, nests)))} witnesses are true")


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
