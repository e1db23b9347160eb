"""A random program as a tree of statements, and the harness that makes a source file of some."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

# Every subscript stays below SIDE, for any of SIZES.
SIDE = 144
SIZES = [(0, 0, 0), (1, 1, 1), (2, 5, 0), (7, 3, 2), (16, 17, 3), (33, 31, 4), (65, 67, 5)]


@dataclass(frozen=True)
class Node:
    """A statement, or with `tail` a construct around other statements."""

    head: str
    body: tuple["Node", ...] = ()
    tail: str = ""

    def lines(self, depth: int) -> Iterator[str]:
        yield "  " * depth + self.head
        for child in self.body:
            yield from child.lines(depth + 1)
        if self.tail:
            yield "  " * depth + self.tail


def block(head: str, *body: Node | str, tail: str = "}") -> Node:
    return Node(head + " {", tuple(Node(n) if isinstance(n, str) else n for n in body), tail)


def reductions(body: tuple[Node, ...]) -> Iterator[tuple[Node, ...]]:
    """The statements with one left out, or with one construct taken from around its body."""
    for index, node in enumerate(body):
        before, after = body[:index], body[index + 1:]
        yield before + after
        if node.body:
            yield before + node.body + after
        for smaller in reductions(node.body):
            yield before + (replace(node, body=smaller),) + after


# How a program declares its matrix X over the harness's buffer, and how it spells an element.
LAYOUTS = {
    "flat": ("T *{X} = {x};", "{X}[({i}) * pitch + {j}]"),
    "array": ("T (*{X})[SIDE] = (T (*)[SIDE]){x};", "{X}[{i}][{j}]"),
    "rows": ("T *{X}[SIDE];\n#pragma parcc off\n"
             "  for (int r = 0; r < SIDE; r++) {X}[r] = {x} + r * pitch;", "{X}[{i}][{j}]"),
    "vla": ("T (*{X})[pitch] = (T (*)[pitch]){x};", "{X}[{i}][{j}]"),
    "class": ("Matrix<T> {X}({x}, pitch);", "{X}({i}, {j})"),
    "vectors": ("Rows<T> {X}({x});", "{X}.rows[{i}][{j}]"),
}

PRELUDE = f"""#include <stddef.h>
#include <stdio.h>
#define SIDE {SIDE}
#define LENGTH (3 * SIDE * SIDE)
typedef struct {{ unsigned x, y; }} Pair;
static unsigned mix(unsigned x, unsigned y) {{
  if (x > y) return x - y;
  for (int round = 0; round < 2; round++) {{ if (y & 4) return y; y += x; }}
  return 2 * x;
}}
"""

C_PRELUDE = """#define MIN(x, y) ((y) < (x) ? (y) : (x))
#define MAX(x, y) ((x) < (y) ? (y) : (x))
#define SWAP(type, x, y) do { type kept = x; x = y; y = kept; } while (0)
"""

CXX_PRELUDE = """#include <algorithm>
#include <vector>
#define MIN(x, y) std::min<decltype((x) + (y))>(x, y)
#define MAX(x, y) std::max<decltype((x) + (y))>(x, y)
#define SWAP(type, x, y) std::swap(x, y)
template <class T> class Matrix {
public:
  Matrix(T *data, int pitch) : data(data), pitch(pitch) {}
  T &operator()(long i, long j) const { return data[i * pitch + j]; }
private:
  T *data;
  int pitch;
};
template <class T> struct Rows {
  T *home;
  std::vector<std::vector<T>> rows;
#pragma parcc off
  explicit Rows(T *home) : home(home) {
    for (int r = 0; r < SIDE; r++) rows.emplace_back(home + r * SIDE, home + (r + 1) * SIDE);
  }
#pragma parcc off
  ~Rows() {
    for (int r = 0; r < SIDE; r++) std::copy(rows[r].begin(), rows[r].end(), home + r * SIDE);
  }
};
"""

# The last two calls overlap the arguments, and the rows of a flat matrix.
DRIVER = """#pragma parcc off
static void drive{seed}(void) {{
  typedef {element} T;
  static T pool[3][LENGTH];
  static const int sizes[][3] = {{{sizes}, {{9, 8, 3}}, {{9, 8, 3}}}};
  for (int call = 0; call < {calls}; call++) {{
    T *all = pool[0];
    unsigned long hash = 0;
    for (int e = 0; e < 3 * LENGTH; e++) pool[e / LENGTH][e % LENGTH] = (T)(e * 37u % 101 % 8);
    hash = run{seed}(all, call == {calls} - 1 ? all + {shift} : pool[1], pool[2], sizes[call][0],
                     sizes[call][1], sizes[call][2], call == {calls} - 2 ? 6 : SIDE);
    for (int e = 0; e < 3 * LENGTH; e++) hash = hash * 31 + (long)pool[e / LENGTH][e % LENGTH];
    printf("{seed} %d %lu\\n", call, hash);
  }}
}}
"""


@dataclass(frozen=True)
class Program:
    """Floating-point programs hold only small whole numbers, so no grouping changes a result."""

    seed: int
    family: str
    element: str
    layout: str
    body: tuple[Node, ...]
    locals: str = ""
    results: tuple[str, ...] = ()

    def text(self) -> str:
        element = self.element
        lines = [f"// {self.family}",
                 f"static unsigned long run{self.seed}({element} *a, {element} *b, {element} *c, "
                 "int n, int m, int steps, int pitch) {", f"  typedef {element} T;"]
        if self.layout:
            lines += ["  " + LAYOUTS[self.layout][0].format(X=x.upper(), x=x) for x in "abc"]
        lines += ["  " + self.locals, *(line for node in self.body for line in node.lines(1))]
        total = "".join(f" + {2 * k + 1}ul * (long)({r})" for k, r in enumerate(self.results))
        sizes = ", ".join("{%d, %d, %d}" % size for size in SIZES)
        return "\n".join(lines) + f"\n  return 0{total};\n}}\n" + DRIVER.format(
            seed=self.seed, element=element, sizes=sizes, calls=len(SIZES) + 2,
            shift=[0, 1, SIDE][self.seed % 3])


def source_of(programs: list[Program], is_cxx: bool) -> tuple[str, dict[int, range]]:
    """One file that runs them all, and the lines of each program in it."""
    text = PRELUDE + (CXX_PRELUDE if is_cxx else C_PRELUDE)
    lines = {}
    for program in programs:
        first = text.count("\n") + 1
        text += program.text()
        lines[program.seed] = range(first, text.count("\n") + 1)
    calls = "".join(f"  drive{program.seed}();\n" for program in programs)
    return text + f"int main(void) {{\n{calls}  return 0;\n}}\n", lines
