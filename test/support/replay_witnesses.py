"""usage: replay_witnesses.py PARCC CLANG SOURCE [ARGUMENT...]

Runs the serial program with each loop given the sizes of its witness, and fails unless the two
iterations do to one element what the witness says. One that says "may" need only find both.
"""

import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).parent
UNCONFIRMED, CONFIRMED = 2, 3
LINE = re.compile(r".*?:(?P<line>\d+):(?P<column>\d+): (?P<kind>remark|note): (?P<text>.*)")
WITNESS = re.compile(r"(?:with (?P<sizes>.*?), )?iteration (?P<first>.*?) (?:may )?"
                     r"(?P<verb>read|write)s? (?P<element>.*); iteration (?P<second>.*?) (?:may )?"
                     r"(?P<later>read|write)s? it")
NOISE = re.compile(rb"//.*|/\*(?s:.*?)\*/|\"(?:\\.|[^\"\\\n])*\"|'(?:\\.|[^'\\\n])'")


@dataclass(frozen=True)
class Loop:
    """Offsets in the source."""

    begin: int
    body: int
    end: int


class Source:
    def __init__(self, path: Path) -> None:
        self.code = NOISE.sub(lambda noise: re.sub(rb".", b" ", noise[0]), path.read_bytes())

    def offset(self, line: int, column: int) -> int:
        return sum(map(len, self.code.splitlines(keepends=True)[:line - 1])) + column - 1

    def past(self, at: int, ends: bytes) -> int:
        """Just after the first of those characters that is outside all brackets."""
        depth = 0
        for index in range(at, len(self.code)):
            depth += (self.code[index] in b"([{") - (self.code[index] in b")]}")
            if depth == 0 and self.code[index] in ends:
                return index + 1
        raise ValueError("a statement has no end")

    def statement_end(self, at: int) -> int:
        start = re.compile(rb"\s*(\{|(?:for|while|if|switch)\b)?").match(self.code, at)
        if not start or not start[1]:
            return self.past(at, b";")
        if start[1] == b"{":
            return self.past(at, b"}")
        end = self.statement_end(self.past(at, b")"))
        otherwise = re.compile(rb"\s*else\b").match(self.code, end)
        return self.statement_end(otherwise.end()) if otherwise and start[1] == b"if" else end

    def loop_at(self, at: int) -> Loop | None:
        """Nothing for a `do`, a macro, or a loop that a `goto` could enter."""
        if not self.code.startswith((b"for", b"while"), at):
            return None
        loop = Loop(at, self.past(at, b")"), self.statement_end(at))
        return None if re.search(rb"(?m)^\s*\w+:(?!:)", self.code[at:loop.end]) else loop

    def counter_of(self, loop: Loop) -> str:
        assigned = re.search(rb"^for\s*\([^;=]*?(\w+) *=", self.code[loop.begin:loop.body])
        return assigned[1].decode() if assigned else "0"


@dataclass(frozen=True)
class Witness:
    loop: Loop
    access: int
    says: re.Match[str]

    def iterations(self) -> list[list[str]]:
        return [self.says[side].split(", ") for side in ("first", "second")]

    def outer_levels(self) -> int:
        return next(level for level, (a, b) in enumerate(zip(*self.iterations())) if a != b)

    def least_outcome(self) -> int:
        return UNCONFIRMED if " may " in self.says[0] else CONFIRMED

    def as_initializer(self) -> str:
        def side(verb: str, loops: list[str]) -> str:
            numbers = ", ".join(f"{{{int('=' not in each)}, {re.split('[= ]', each)[-1]}}}"
                                for each in loops)
            return f"{{{int(verb == 'write')}, {len(loops)}, {{{numbers}}}}}"
        sides = map(side, (self.says["verb"], self.says["later"]), self.iterations())
        return f"{{{', '.join(sides)}}},\n"

    def element(self, source: Source) -> str | None:
        """What it names, if that means the same at the start of the loop's body."""
        plain = re.fullmatch(r"'(\w+)'|((\w+)(?:\[-?\d+\])+)", self.says["element"])
        if not plain or not self.loop.begin <= self.access < self.loop.end:
            return None
        declaration = rf"\w[ *&]+{plain[1] or plain[3]} *(=|;|\[\w*\] *[=;])".encode()
        is_inner = re.search(declaration, source.code[self.loop.body:self.access + 80])
        return None if is_inner else plain[1] or plain[2]


def read_report(text: str, source: Source) -> tuple[set[Loop], list[Witness]]:
    loops, witnesses, loop = set(), [], None
    for line in filter(None, map(LINE.fullmatch, text.splitlines())):
        at = source.offset(int(line["line"]), int(line["column"]))
        if line["kind"] == "remark" and (loop := source.loop_at(at)):
            loops.add(loop)
        if says := WITNESS.fullmatch(line["text"]):
            if not loop:
                sys.exit(f"{line[0]}: its loop cannot be traced")
            witnesses.append(Witness(loop, at, says))
    return loops, witnesses


def instrument(text: bytes, source: Source, loops: set[Loop], witnesses: list[Witness]) -> bytes:
    tries, elements = dict.fromkeys(loops, ""), dict.fromkeys(loops, "")
    for number, witness in enumerate(witnesses):
        around = sorted((loop for loop in loops if loop.begin <= witness.loop.begin < loop.end),
                        key=lambda loop: -loop.begin)
        sizes = "".join(f"WITNESS_SIZE({name}, {value})"
                        for name, value in re.findall(r"(\w+)=(\d+)", witness.says["sizes"] or ""))
        tries[around[witness.outer_levels()]] += f"if (witness_try({number})) {{ {sizes} }}"
        if element := witness.element(source):
            elements[witness.loop] += f"witness_element({number}, &{element});"
    edits = []
    for loop in loops:
        counter = source.counter_of(loop)
        edits += [(loop.begin, 2, f"{{ {tries[loop]} WITNESS_LOOP "),
                  (loop.body, 1, f"{{ {elements[loop]} WITNESS_ITERATION({counter}) "),
                  (loop.end, 0, "}}")]
    for at, _, addition in sorted(edits, reverse=True):
        text = text[:at] + addition.encode() + text[at:]
    # A loop that is traced is no constant expression.
    return re.sub(rb"(?m)^static_assert\(.*", b"", text)


def main(parcc: str, clang: str, path: Path, arguments: list[str]) -> None:
    standard = "-std=gnu11" if path.suffix == ".c" else "-std=c++20"
    report = subprocess.run([parcc, "--brief", "--dependences", standard, path], check=True,
                            capture_output=True)
    source = Source(path)
    loops, witnesses = read_report(report.stdout.decode(errors="replace"), source)
    if not witnesses:
        return
    with tempfile.TemporaryDirectory(prefix="parcc-test-") as folder:
        Path(folder, path.name).write_bytes(instrument(path.read_bytes(), source, loops, witnesses))
        Path(folder, "witnesses.inc").write_text("".join(map(Witness.as_initializer, witnesses)))
        for command in (
                [clang, standard, "-w", "-Wno-invalid-constexpr", "-c", path.name, "-o", "traced.o",
                 "-fsanitize-coverage=func,trace-loads,trace-stores",
                 f"--include={HERE / 'witness_tracer.h'}"],
                [f"{clang}++", "-I.", str(HERE / "witness_tracer.cpp"), "traced.o"]):
            subprocess.run(command, cwd=folder, check=True)
        log = subprocess.run(["./a.out", *arguments], cwd=folder, check=True, capture_output=True,
                             text=True, timeout=600).stderr
    outcomes = {int(n): int(outcome) for n, outcome in re.findall(r"witness (\d+) (\d+)", log)}
    faults = [f"{witness.says[0]}: " + ("the loop does no such thing"
                                        if outcomes.get(number) == UNCONFIRMED
                                        else "the loop has no such iterations")
              for number, witness in enumerate(witnesses)
              if outcomes.get(number, 0) < witness.least_outcome()]
    if faults:
        sys.exit("\n".join(faults))
    print(f"{list(outcomes.values()).count(CONFIRMED)} of {len(witnesses)} witnesses happened")


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], Path(sys.argv[3]), sys.argv[4:])
