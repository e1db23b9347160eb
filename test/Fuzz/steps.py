"""Random programs in which nests and host code take turns on the same arrays."""

import random
from collections.abc import Callable

ARRAYS = ["a", "b", "c"]

COMMON = """#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#define BUMP(x, k) do { (x)[k] += 3; } while (0)
#define AT(x, k) (x)[k]
static unsigned hash(const unsigned *x, int n) {
  unsigned h = 0;
  for (int i = 0; i < n; i++) h = (h ^ h >> 7) * 31 + x[i];
  return h;
}
static unsigned total(const unsigned *x, int n) {
  unsigned s = 0;
  for (int i = 0; i < n; i++) s += x[i];
  return s;
}
static void blend(unsigned *to, const unsigned *from, int n) {
  for (int i = 0; i < n; i++) to[i] = to[i] * 3 + from[i];
}
static void fill(unsigned *to, int n, unsigned v) {
  for (int i = 0; i < n; i++) to[i] = v * i + 1;
}
static void smooth(unsigned *to, const unsigned *from, int h, int w) {
  for (int i = 1; i < h - 1; i++)
    for (int j = 1; j < w - 1; j++)
      to[i * w + j] = from[i * w + j - 1] + from[(i - 1) * w + j] + from[(i + 1) * w + j];
}
static void clip(unsigned *to, const unsigned *from, int n) {
  for (int i = 0; i < n + 2; i++)
    if (i < n && from[i] % 3 == 0) to[i] = from[i] / 3;
}
static void gather(unsigned *to, const unsigned *from, const int *order, int n) {
  for (int i = 0; i < n; i++) to[i] += from[order[i]];
}
static void poke(unsigned *x, int k) { x[k] = x[k / 2] * 5 + 1; }
static void show(const unsigned *x, int k) { printf("%u\\n", x[k]); }
static void (*volatile unknown)(unsigned *, int) = poke;
static int compare(const void *p, const void *q) {
  unsigned x = *(const unsigned *)p, y = *(const unsigned *)q;
  return (x > y) - (x < y);
}
"""

ONLY_CXX = """#include <algorithm>
#include <numeric>
#include <vector>
using Vector = std::vector<unsigned>;
static Vector operator+(const Vector &x, const Vector &y) {
  Vector z(x.size());
  for (size_t i = 0; i < x.size(); i++) z[i] = x[i] + 2 * y[i];
  return z;
}
static unsigned consume(Vector x) { return x[1] + x.back(); }
static void exchange(Vector &x, Vector &y) { x.swap(y); }
static void check(Vector &x, int k) {
  Vector scratch(x.size());
  fill(scratch.data(), x.size(), 7);
  blend(x.data(), scratch.data(), x.size());
  if (x[k] % 2 == 0) throw 1;
}
"""


class Writer:
    def __init__(self, seed: int, is_cxx: bool) -> None:
        self.random = random.Random(seed)
        self.seed = seed
        self.height, self.width = self.random.choice([(3, 3), (4, 9), (7, 11), (18, 17)])
        self.size = self.height * self.width
        self.storage = self.random.choice(["heap", "stack", "static"] + ["vector"] * 4 * is_cxx)
        self.depth = 0

    def pointer(self, name: str) -> str:
        return name + ".data()" * (self.storage == "vector")

    def index(self) -> str:
        return f"(s + {self.random.randrange(self.size)}) % n"

    def on_any(self, x: str, y: str) -> list[str]:
        p, q, k, rand = self.pointer(x), self.pointer(y), self.index(), self.random
        start = rand.randrange(self.size)
        count = rand.randint(0, self.size - start)
        return [
            f"blend({p}, {q}, n);", f"blend({p} + {start}, {q}, {count});", f"blend({p}, {p}, n);",
            f"fill({p} + {start}, {count}, s);", f"fill({p}, n, s);", f"clip({p}, {q}, n);",
            f"smooth({p}, {q}, {self.height}, {self.width});", f"gather({p}, {q}, order, n);",
            f"s += total({p} + {start}, {count});", f"{x}[{start}] += total({q}, n);",
            f"s = s * 7 + {x}[{k}];", f"{x}[{k}] = {y}[{start}] + 1;", f"{x}[{k}]++;",
            f"order[{k}] = {self.index()};", f"s ^= hash({p} + {start}, {count});",
            f"poke({p}, {k});", f"show({p}, {k});", f"BUMP({x}, {start});", f"s += AT({x}, {k});",
            f"memcpy({p} + {start}, {q}, {count} * sizeof(unsigned));",
            f"memset({p} + {start}, s % 3, {count} * sizeof(unsigned));",
            f"{{ unsigned t[{self.size}]; fill(t, n, s); blend({p}, t, n); s += t[1]; }}",
            f"{{ unsigned t[{self.size}] = {{s}}; blend({p}, t, n); }}",
            f"{{ unsigned *t = (unsigned *)calloc(n, 4); blend(t, {q}, n); blend({p}, t, n); "
            "free(t); }",
            rand.choice([
                f"unknown({p}, {k});", f"qsort({p}, n, sizeof(unsigned), compare);",
                f"for (int i = {start}; i < n; i += 2) {x}[i] ^= {y}[n - 1 - i];",
                f"for (int i = 1; i < {count}; i++) {x}[i] += {x}[i - 1] >> 3;",
                f"for (int i = 0; i < n; i += 40) printf(\"%u\\n\", {x}[i]);",
                f"for (int i = 0; {x}[i] % 4 != 0 && i < n - 1; i++) s = s * 3 + i;"])]

    def on_heap(self, x: str, y: str) -> list[str]:
        return [f"{{ unsigned *t = {x}; {x} = {y}; {y} = t; }}",
                f"free({x}); {x} = (unsigned *)calloc(n, 4);",
                f"{x} = (unsigned *)realloc({x}, (n + s % 500) * 4);"]

    def on_vectors(self, x: str, y: str) -> list[str]:
        return [f"std::swap({x}, {y});", f"exchange({x}, {y});", f"{x} = {y};", f"{x} = {x} + {y};",
                f"{x} = {y} + {x} + {y};", f"s += ({x} + {y})[1];", f"s += consume({x});",
                f"s += consume({x} + {y});", f"{x}.push_back(s); {x}.erase({x}.begin());",
                f"{{ Vector t = std::move({x}); {x} = t + {y}; }}",
                f"s += consume(std::move({x})); {x}.assign(n, s);",
                f"std::sort({x}.begin(), {x}.end());", f"s += std::max({x}[0], {y}.back());",
                f"try {{ check({x}, {self.index()}); s++; }} catch (int) {{ s += {x}[0]; }}",
                f"s = s * 3 + std::accumulate({x}.begin(), {x}.end(), 0u);"]

    def statement(self) -> str:
        x, y = self.random.sample(ARRAYS, 2)
        if self.depth < 2 and self.random.random() < 0.15:
            return self.random.choice([
                f"for (int t = 0; t < 3; t++) {self.block()}",
                f"if ({x}[{self.index()}] % 2) {self.block()} else {self.block()}",
                f"for (int t = 0; t < 4; t++) {{ {self.block()} "
                f"if (total({self.pointer(x)}, n) % 3 == 0) break; }}"])
        own: dict[str, Callable[[str, str], list[str]]] = {"heap": self.on_heap,
                                                           "vector": self.on_vectors}
        special = self.storage in own and self.random.random() < 0.25
        return self.random.choice((own[self.storage] if special else self.on_any)(x, y))

    def block(self) -> str:
        self.depth += 1
        text = "\n".join(self.statement() for _ in range(self.random.randint(1, 4)))
        self.depth -= 1
        return "{\n" + text + "\n}"

    def function(self) -> str:
        declaration = {"heap": "unsigned *{0} = (unsigned *)calloc(n, 4);",
                       "stack": "unsigned {0}[{1}] = {{0}};", "static": "static unsigned {0}[{1}];",
                       "vector": "Vector {0}(n);"}[self.storage]
        lines = [f"static void program{self.seed}(int n) {{", f"unsigned s = {self.seed};",
                 "int *order = (int *)calloc(n, sizeof(int));"]
        for name in ARRAYS:
            lines += [declaration.format(name, self.size),
                      f"fill({self.pointer(name)}, n, {self.random.randrange(100)});"]
        lines += [self.statement() for _ in range(12)]
        lines += [f"printf(\"%u %u\\n\", s, hash({self.pointer(name)}, n));" for name in ARRAYS]
        return "\n".join([*lines, "}\n"])


def generate(seeds: range, is_cxx: bool) -> str:
    """One file, whose argument is the seed of the program to run."""
    writers = [Writer(seed, is_cxx) for seed in seeds]
    cases = [f"case {each.seed}: program{each.seed}({each.size - 2} + argc); break;"
             for each in writers]
    return "\n".join([COMMON, ONLY_CXX * is_cxx, *(each.function() for each in writers),
                      "int main(int argc, char **argv) {", "switch (atoi(argv[1])) {", *cases,
                      "}", "return 0;", "}\n"])
