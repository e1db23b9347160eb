"""Random loops of every form, over induction variables, cursors and jumps."""

from random import Random

from program import Node, Program, block

COUNTERS = ["int", "int", "int", "long", "unsigned", "size_t", "short", "unsigned char"]
LOCALS = ("int k = 3, best = 0, at = 0, step = steps + 1, low = steps / 2; long last = -1; "
          "unsigned u = 4294967290u, g = 5, s = 0, top = 2; unsigned char w = 250; "
          "Pair pair = {1, 2}; T *cursor = c + LENGTH / 2, *x = a, *y = b; const T *seen = 0;")
RESULTS = ("k", "best", "at", "last", "u", "g", "s", "top", "w", "pair.x", "pair.y", "cursor - c",
           "x == a", "seen ? seen - b : -1")


class Scalars:
    def __init__(self, seed: int) -> None:
        self.seed, self.random = seed, Random(seed)
        self.pick = self.random.choice
        self.loops = self.cursors = 0

    def value(self, names: list[str], depth: int = 0) -> str:
        if depth > 2 or self.random.random() < 0.3:
            return f"(unsigned){self.pick([*names, str(self.random.randint(0, 9))])}"
        left, right = self.value(names, depth + 1), self.value(names, depth + 1)
        return self.pick([f"b[{left} % 512]", f"b[{left} % 512]", f"MIN({left}, {right})",
                          f"MAX({left}, {right})", f"({self.test(names)} ? {left} : {right})",
                          f"mix({left}, {right})", *(f"({left} {op} {right})" for op in "++-*^")])

    def test(self, names: list[str]) -> str:
        x, y = self.pick(names), self.pick([*names, "7"])
        return self.pick([f"{x} % 3 == 1", f"b[(unsigned){x} % 512] & 1", f"(long){x} < (long){y}",
                          "steps % 2", f"n > 5 && b[(unsigned){x} % 512] > 4"])

    def loop(self, counters: list[str]) -> Node:
        self.loops += 1
        i, kind = f"i{self.loops}", self.pick(COUNTERS)
        low = self.pick(["0", "1", "low", *counters])
        high = self.pick(["n", "n", "m", "3", *counters])
        step = self.pick("11123")
        body = [self.statement([*counters, i]) for _ in range(self.random.randint(1, 3))]
        upwards = block(f"for ({kind} {i} = {low}; {i} {self.pick(['<', '<='])} {high}; "
                        f"{i} += {self.pick([step, step, 'step'])})", *body)
        return self.pick([
            upwards, upwards, upwards,
            block(f"for ({kind} {i} = {high}; {i}-- > 0;)", *body),
            block(f"for (long {i} = {high}; {i} >= (long){low}; {i} -= {step})", *body),
            block(f"for ({kind} {i} = 0; {i} != {high}; ++{i})", *body),
            block(f"for (int {i} = 0, end = {high}; {i} < end; {i}++, end--)", *body),
            block(f"{{ {kind} {i} = {low}; for (; {i} + 1 < {high} && {i} < m; {i} += {step})",
                  *body, tail=f"}} s += {i}; }}"),
            block(f"{{ {kind} {i} = {low}; do", *body,
                  tail=f"}} while (++{i} < {high}); s ^= {i}; }}"),
            Node(f"{{ {kind} {i} = {high}; while ({i} > {low}) {{ --{i};", tuple(body),
                 f"}} s += {i}; }}"),
            Node(f"for (const T *p{i} = b; p{i} {self.pick(['<', '!='])} b + {high}; p{i}++) "
                 f"{{ int {i} = p{i} - b;", tuple(body), "}"),
        ])

    def statement(self, counters: list[str]) -> Node:
        names, i = ["n", "m", *counters], counters[-1]
        shape = self.random.random()
        if shape < 0.2 and len(counters) < 3:
            return self.loop(counters)
        if shape < 0.27:
            return block(f"if ({self.test(names)})", self.statement(counters))
        carried = self.random.sample(["k", "u", "w", "g", "last", "pair.x"],
                                     self.pick([0, 1, 1, 2]))
        value, plain = self.value(names + carried), self.value(names)
        own = "a[" + " * SIDE + ".join(f"(long){name}" for name in counters[:2]) + "]"
        if shape < 0.33 and len(counters) < 3 and self.cursors < 3:
            self.cursors += 1
            return Node(f"{self.pick(['*cursor++', 'c[at++]'])} = {value};")
        return Node(self.pick([
            *[f"{own} {self.pick(['=', '+='])} {value};"] * 4,
            f"if ({self.test(names)}) {self.pick(['continue', 'break'][:len(counters)])};",
            self.pick(["k++;", "k += 3;", "k -= step;", f"u += {i};", "u += k;"]),
            self.pick(["w += 7;", "w--;", "pair.x += 2;", f"pair.y += {plain};"]),
            self.pick(["g *= 3;", "g = -g;", "g <<= 1;", "g *= step;"]),
            f"s += {value};", f"last = {plain};", f"top = MAX(top, {plain});",
            f"{{ unsigned v[3]; for (int d = 0; d < 3; d++) v[d] = d + {value}; "
            f"Pair r = {{v[0], v[2]}}; SWAP(unsigned, r.x, r.y); "
            f"{own} += r.x - 3 * r.y + v[{self.pick(['1', plain + ' % 3'])}]; }}",
            f"switch ((unsigned){i} % 4) {{ case 0: {self.pick(['k++;', 's += 1; break;'])} "
            f"case 1: {own} += 1; break; case 3: break; default: {own} ^= 9; }}",
            f"if (b[{i}] < b[best]) best = {i};", f"if ({self.test(names)}) seen = &b[{i}];",
            self.pick(["SWAP(T *, x, y);", f"x[{i}] += y[{i} + 1];"]),
        ]))

    def program(self) -> Program:
        return Program(self.seed, "scalars", "unsigned", "", (self.loop([]),), LOCALS, RESULTS)
