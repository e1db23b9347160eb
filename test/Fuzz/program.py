"""A random program as a tree of statements, and the harness that makes a source file of some."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

# Every subscript stays below SIDE, for any of SIZES.
SIDE = 144
BATCH = 25  # so many programs share a file
MPIRUN = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none", "-np"]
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
    "strided": ("T *{X} = {x}; int down{X} = steps % 2 ? 1 : pitch, "
                "across{X} = pitch + 1 - down{X};", "{X}[({i}) * down{X} + ({j}) * across{X}]"),
    "array": ("T (*{X})[SIDE] = (T (*)[SIDE]){x};", "{X}[{i}][{j}]"),
    "rows": ("T *{X}[SIDE];\n#pragma parcc off\n"
             "  for (int r = 0; r < SIDE; r++) {X}[r] = {x} + r * pitch;", "{X}[{i}][{j}]"),
    "vla": ("int side{X} = SIDE - pitch % 4; T (*{X})[side{X}] = (T (*)[side{X}]){x};",
            "{X}[{i}][{j}]"),
    "class": ("Matrix<T> {X}({x}, pitch);", "{X}({i}, {j})"),
    "vectors": ("Rows<T> {X}({x});", "{X}.rows[{i}][{j}]"),
}

PRELUDE = f"""#include <assert.h>
#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#define SIDE {SIDE}
#define LENGTH (3 * SIDE * SIDE)
typedef struct {{ unsigned x, y; }} Pair;
static unsigned mix(unsigned x, unsigned y) {{
  if (x > y) return x - y;
  for (int round = 0; round < 2; round++) {{ if (y & 4) return y; y += x; }}
  return 2 * x;
}}
static unsigned long bits(double x) {{
  unsigned long all;
  x += 0.0; /* a zero has no sign */
  memcpy(&all, &x, sizeof all);
  return all ^ all >> 32;
}}
static unsigned take(unsigned *next) {{ return *next = *next * 5 + 1; }}
#pragma parcc off
static unsigned long hashOf(const void *data, size_t size) {{
  unsigned long hash = 0;
  for (size_t k = 0; k < size; k++) hash = hash * 31 + ((const unsigned char *)data)[k];
  return hash;
}}
/* The end of a page after which nothing can be read. */
static int *fence(void) {{
  static char *page;
  if (!page) page = (char *)mmap(0, 1 << 20, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(page, 65536, PROT_READ | PROT_WRITE);
  return (int *)(page + 65536);
}}
#define HASH(x) ((__typeof__((x) + 0))0.5 ? bits(x) : (unsigned long)(x))
"""

C_PRELUDE = """#define MIN(x, y) ((y) < (x) ? (y) : (x))
#define MAX(x, y) ((x) < (y) ? (y) : (x))
#define SWAP(type, x, y) do { type kept = x; x = y; y = kept; } while (0)
"""

CXX_PRELUDE = """#include <algorithm>
#include <array>
#include <numeric>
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
template <class T> struct View {
  T *first;
  long count;
  T *begin() const { return first; }
  T *end() const { return first + count; }
  T &operator[](long i) const { assert(i >= 0 && i < count); return first[i]; }
};
template <class T, int N> struct Shifted : View<T> {
  Shifted(T *first, long count) : View<T>{first, count + N} {}
  T &operator()(long i) const { return (*this)[i + N]; }
};
template <class T> struct Tally {
  T &total, own;
  ~Tally() { total += own; }
};
template <class F> void each(long count, F action) { for (long i = 0; i < count; i++) action(i); }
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

# After the plain calls, the rows of a flat matrix overlap, then `b` and `a`, then `c` and each of
# them. Those last two can make values explode, which only unsigned types bear.
DRIVER = """#pragma parcc off
static void drive_{name}(int seed, unsigned long (*run)({T} *, {T} *, {T} *, int, int, int, int)) {{
  static {T} fresh[3 * LENGTH], pool[3 * LENGTH];
  static const int sizes[][3] = {{{sizes}}}, small[] = {{9, 8, 3}}, shifts[] = {{0, 1, SIDE}};
  const int plain = sizeof sizes / sizeof *sizes, shift = shifts[seed % 3];
  if (!fresh[1])
    for (int e = 0; e < 3 * LENGTH; e++) fresh[e] = ({T})(e * 37u % 101 % 8 * {unit});
  for (int call = 0; call < plain + (({T})-1 > 0 ? 4 : 2); call++) {{
    const int *size = call < plain ? sizes[call] : small, odd = call - plain;
    {T} *b = odd == 1 ? pool + shift : pool + LENGTH;
    {T} *c = odd == 2 ? pool + shift : odd == 3 ? b + shift : pool + 2 * LENGTH;
    memcpy(pool, fresh, sizeof pool);
    unsigned long hash = run(pool, b, c, size[0], size[1], size[2], odd == 0 ? 6 : SIDE);
    for (int e = 0; e < 3 * LENGTH; e++)
      if (pool[e] != fresh[e]) hash = (hash * 31 + e) * 31 + HASH(pool[e]);
    printf("%d %d %lu\\n", seed, call, hash);
  }}
}}
"""


def is_cxx(seed: int) -> bool:
    return seed // 100 % 2 == 1


def compiler_of(seed: int) -> str:
    """Clang for every other batch, and GCC for the rest."""
    if seed // BATCH % 2:
        return "clang++-22" if is_cxx(seed) else "clang-22"
    return "g++" if is_cxx(seed) else "gcc"


def is_strict(seed: int) -> bool:
    """Whether it gets `--fp=strict`, and fractions that round.

    The others hold only small whole numbers, so that no grouping changes a result.
    """
    return seed // 200 % 4 == 3


@dataclass(frozen=True)
class Program:
    seed: int
    family: str
    element: str
    layout: str
    body: tuple[Node, ...]
    locals: str = ""
    results: tuple[str, ...] = ()
    is_template: bool = False

    def text(self) -> str:
        element = self.element
        lines = [f"// {self.family}", *["template <int K>"] * self.is_template,
                 f"static unsigned long run{self.seed}({element} *a, {element} *b, {element} *c, "
                 "int n, int m, int steps, int pitch) {", f"  typedef {element} T;"]
        if self.layout:
            lines += ["  " + LAYOUTS[self.layout][0].format(X=x.upper(), x=x) for x in "abc"]
        lines += ["  " + self.locals, *(line for node in self.body for line in node.lines(1))]
        total = "".join(f" + {2 * k + 1}ul * HASH({r})" for k, r in enumerate(self.results))
        return "\n".join(lines) + f"\n  return 0{total};\n}}\n"

    def calls(self) -> str:
        driver = "drive_" + self.element.replace(" ", "_")
        return "".join(f"  {driver}({self.seed}, run{self.seed}{k});\n"
                       for k in (["<1>", "<3>"] if self.is_template else [""]))


def source_of(programs: list[Program]) -> tuple[str, dict[int, range]]:
    """One file that runs them all, and the lines of each program in it."""
    seed = programs[0].seed
    text = "// Needs --fp=strict.\n" * is_strict(seed)
    text += PRELUDE + (CXX_PRELUDE if is_cxx(seed) else C_PRELUDE)
    for element in sorted({program.element for program in programs}):
        text += DRIVER.format(name=element.replace(" ", "_"), T=element,
                              sizes=", ".join("{%d, %d, %d}" % size for size in SIZES),
                              unit=1.1 if is_strict(seed) else 1)
    lines = {}
    for program in programs:
        first = text.count("\n") + 1
        text += program.text()
        lines[program.seed] = range(first, text.count("\n") + 1)
    calls = "".join(program.calls() for program in programs)
    return text + f"int main(void) {{\n{calls}  return 0;\n}}\n", lines
