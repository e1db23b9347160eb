"""Random programs whose loops call functions, in one file or in several.

A program is a loop and a chain of callees. Each callee has harmless effects, and one of them may
have a hidden one, by which an iteration depends on another.
"""

from dataclasses import dataclass
from random import Random


@dataclass(frozen=True)
class Effect:
    """Statements that mix something into `x`. `$` stands for a number that is the callee's own."""

    code: str
    globals: str = ""
    needs_cxx: bool = False


HARMLESS = [
    Effect("x += in[x % n];"),
    Effect("x += table$[x % 4];", "static unsigned table$[4] = {3, 1, 4, 1};"),
    Effect("static unsigned own[3] = {2, 7, 1}; x ^= own[x % 3];"),
    Effect("unsigned seed = x; x += (unsigned)rand_r(&seed);"),
    Effect("unsigned short s[3] = {1, 2, (unsigned short)x}; x += (unsigned)nrand48(s);"),
    Effect("x += (unsigned)((unsigned __int128)x * 0x9e3779b97f4a7c15ul >> 70);"),
    Effect("x += gcd$(x, 360);",
           "static unsigned gcd$(unsigned a, unsigned b) { return b ? 1 + gcd$(b, a % b) : a; }"),
    Effect("unsigned *p = take$(5); p[x % 5] = x; x += p[0] + p[4]; free(p);",
           "static unsigned *take$(int k) { return (unsigned *)calloc(k, sizeof(unsigned)); }"),
    Effect("char text[16]; snprintf(text, sizeof text, \"%u\", x); x += (unsigned)strlen(text);"),
    Effect("for (const Node *at = world->first; at; at = at->next) x = x * 3 + at->value;"),
    Effect("x += world->rows[x % 4][x % 8];"),
    Effect("x += pick$[x % 2](x);",
           "static short twice$(long v) { return (short)(2 * v); }\n"
           "static short half$(long v) { return (short)(v / 2); }\n"
           "static short (*pick$[2])(long) = {twice$, half$};"),
    Effect("Node own = {0, x}, head = {&own, 1}; head.next->value += 5; x = own.value;"),
    Effect("if (x % 7 == 0) printf(\"at %u\\n\", x);"),
    Effect("if (x % 5 == 0) fputs(x % 2 ? \"odd\\n\" : \"even\\n\", stderr);"),
    Effect("if (x % 251 == 3) { fprintf(stderr, \"bad %u\\n\", x); exit(2 + x % 5); }"),
    Effect("assert(x % 509 != 3);"),
    Effect("if (world->verbose) ticks$ += (unsigned)clock();", "static unsigned ticks$;"),
    Effect("std::vector<unsigned> v(3, x); v.push_back(x / 3); std::sort(v.begin(), v.end()); "
           "x += v[0];", needs_cxx=True),
    Effect("std::map<unsigned, int> m; for (unsigned k = 1; k < 5; k++) ++m[x / k % 3]; "
           "x += m.begin()->second;", needs_cxx=True),
    Effect("x += (unsigned)(std::to_string(x) + \" and some more letters\").size();",
           needs_cxx=True),
    Effect("std::minstd_rand random(x + 1); x += (unsigned)random();", needs_cxx=True),
    Effect("if (x % 503 == 1) throw std::runtime_error(\"thrown\");", needs_cxx=True),
    Effect("if (x % 11 == 0) std::cout << \"to \" << x << std::endl;", needs_cxx=True),
    Effect("Up$ up; Down$ down; const Way$ *way = x % 2 ? (Way$ *)&up : &down; x = way->go(x);",
           "namespace { struct Way$ { virtual unsigned go(unsigned) const = 0; };\n"
           "struct Up$ : Way$ { unsigned go(unsigned v) const override { return v + 9; } };\n"
           "struct Down$ : Way$ { unsigned go(unsigned v) const override { return v / 2; } }; }",
           needs_cxx=True),
]

HIDDEN = [
    Effect("x += ++count$;", "static unsigned count$;"),
    Effect("static unsigned last; unsigned old = last; last = x; x += old;"),
    Effect("x += (unsigned)rand();"),
    Effect("x += (unsigned)rand_r(&world->seed);"),
    Effect("x += world->first->next->value++;"),
    Effect("x += world->rows[1][2] += 3;"),
    Effect("x += world->output[x % n];"),
    Effect("Node copy; memcpy(&copy, world->first, sizeof copy); x += copy.next->value++;"),
    Effect("unsigned own = 1, *p = x % 8 ? &world->seed : &own; x += ++*p;"),
    Effect("union { unsigned *p; unsigned long bits; } u; u.p = &world->seed; "
           "x += ++*(unsigned *)(u.bits ^ (x & 0));"),
    Effect("x += walk$(x % 3 + 1);",
           "static unsigned memo$;\n"
           "static unsigned walk$(unsigned k) { return k ? walk$(k - 1) + k : ++memo$; }"),
    Effect("x += pick$[x % 2](x);",
           "static unsigned seen$;\nstatic int calm$(short v) { return v; }\n"
           "static int busy$(short v) { return (int)(seen$ += (unsigned)v); }\n"
           "static int (*pick$[2])(short) = {calm$, busy$};"),
    Effect("static __thread unsigned own; x += ++own;"),
    Effect("static unsigned *kept; if (!kept) kept = (unsigned *)calloc(1, 4); x += ++*kept;"),
    Effect("x += cache$.get(x);",
           "namespace { struct Cache$ { mutable unsigned hits = 0;\n"
           "unsigned get(unsigned v) const { return v + ++hits; } }; }\nstatic Cache$ cache$;",
           needs_cxx=True),
    Effect("log$.push_back(x); x += (unsigned)log$.size();", "static std::vector<unsigned> log$;",
           needs_cxx=True),
    Effect("x += ++memo$[x % 3];", "static std::map<unsigned, unsigned> memo$;", needs_cxx=True),
]

# Each uses `v`, the callee's result. The flag says that the iterations then depend on each other.
USES = [
    ("out[i] = v;", False),
    ("out[n - 1 - i] += v;", False),
    ("for (int j = 0; j < m; j++) out[i * m + j] = v + j;", False),
    ("for (int j = 0; j < m; j++) out[j * n + i] ^= v;", False),
    ("fill(out + i * m, m, v);", False),
    ("out[i] = v; sum += v;", False),
    ("out[i] = v; if (v > most) most = v;", False),
    ("last = v / 3; out[i] = last;", False),
    ("out[i] = v; if (v % 13 == 0) flag = 1;", False),
    ("out[i + 1] = out[i] + v;", True),
    ("for (int j = 0; j <= m; j++) out[i * m + j] += v + out[i * m];", True),
    ("fill(out + i * m, m + 1, v);", True),
    ("out[i / 2] = out[i / 2] * 3 + v;", True),
    ("out[i] = sum += v;", True),
    ("out[i] = v + last; last = v;", True),
    ("out[i] = v; sum = sum * 3 + v;", True),
]
SEARCHES = ["if (v % 37 == 0) { last = (unsigned)i; break; } sum += v;",
            "if (v % 61 == 0) return v + (unsigned)i;"]
HEADERS = ["int i = 0; i < n; i++", "int i = n - 1; i >= 0; i--", "long i = 0; i != n; ++i",
           "size_t i = 0; i < (size_t)n; i += 1"]

HEADER = """#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#ifdef __cplusplus
#include <algorithm>
#include <iostream>
#include <map>
#include <random>
#include <stdexcept>
#include <string>
#include <vector>
#endif
typedef struct Node { struct Node *next; unsigned value; } Node;
typedef struct { Node *first; unsigned *rows[4], *output, seed; int verbose; } World;
"""

HELPERS = """static void fill(unsigned *row, int count, unsigned v) {
  for (int k = 0; k < count; k++) row[k] = row[k] * 7 + v;
}
static unsigned *numbers(int count, unsigned step) {
  unsigned *all = (unsigned *)malloc(sizeof(unsigned) * count);
#pragma parcc off
  for (int k = 0; k < count; k++) all[k] = k * step % 1009;
  return all;
}
"""

RUN = """static unsigned loop{seed}(World *world, const unsigned *in, unsigned *out,
                           int n, int m) {{
  unsigned sum = 1, most = 2, last = 3, flag = 0;
  for ({header}) {{ unsigned v = {entry}(world, in, n, in[i]); {use} }}
  return sum + 3 * most + 5 * last + 7 * flag;
}}
static void run{seed}(int n, int m, int verbose) {{
  Node tail = {{0, 5}}, head = {{&tail, 7}};
  unsigned *in = numbers(n, {step}), *out = numbers(n * m + 2, 1);
  World world = {{&head, {{numbers(8, 3), numbers(8, 5), numbers(8, 7), numbers(8, 9)}},
                 {output}, 1, verbose}};
  unsigned long hash = loop{seed}(&world, in, out, n, m);
#pragma parcc off
  for (int k = 0; k < n * m + 2; k++) hash = hash * 31 + out[k];
  printf("%lu\\n", hash);
}}
"""


@dataclass(frozen=True)
class Program:
    seed: int
    callees: tuple[str, ...]  # each calls the one before it
    prototypes: str
    caller: str
    is_dependent: bool


def generate(seed: int, is_cxx: bool, linkage: str) -> Program:
    random = Random(f"callees {seed}")
    harmless, hidden = ([effect for effect in effects if is_cxx or not effect.needs_cxx]
                        for effects in (HARMLESS, HIDDEN))
    depth = random.randint(1, 3)
    culprit = random.randrange(depth) if random.random() < 0.3 else None
    use, is_dependent = random.choice(USES if random.random() < 0.4 else USES[:9])
    if random.random() < 0.1 and culprit is None:
        use, is_dependent = random.choice(SEARCHES), False
    callees, prototypes, reads_output = [], "", False
    for level in range(depth):
        effects = random.sample(harmless, random.randint(1, 3))
        if level == culprit:
            effects.insert(random.randint(0, len(effects)), random.choice(hidden))
        reads_output |= any("output" in effect.code for effect in effects)
        steps = [f"x = f{seed}_{level - 1}(world, in, n, x);"] * (level > 0)
        signature = (f"{linkage}unsigned f{seed}_{level}"
                     "(World *world, const unsigned *in, int n, unsigned x)")
        text = ""
        for index, effect in enumerate(effects):
            text += effect.globals.replace("$", f"{seed}_{level}_{index}") + "\n"
            steps.append("{ " + effect.code.replace("$", f"{seed}_{level}_{index}") + " }")
        if random.random() < 0.3:
            steps.append("if (x % 4 == 0 && entry > 2) "
                         f"x += f{seed}_{level}(world, in, n, x / 4 % 3) % 2;")
        callees.append(text + signature + " {\n  const unsigned entry = x;\n  "
                       + "\n  ".join(steps) + "\n  return x;\n}\n")
        prototypes += signature + ";\n"
    caller = RUN.format(seed=seed, header=random.choice(HEADERS), entry=f"f{seed}_{depth - 1}",
                        use=use, step=random.randrange(3, 900, 2),
                        output="out" if reads_output else "in")
    return Program(seed, tuple(callees), prototypes, caller, is_dependent or culprit is not None)


def files_of(programs: list[Program], count: int) -> list[str]:
    """The first has the loops, and a `main` that runs the program whose seed it is given."""
    files = [HEADER + "".join(program.prototypes for program in programs) for _ in range(count)]
    for program in programs:
        for level, callee in enumerate(program.callees):
            files[(program.seed + level) % count] += callee
    cases = "".join(f"  if (seed == {program.seed}) run{program.seed}(n, 3, argc > 3);\n"
                    for program in programs)
    files[0] += (HELPERS + "".join(program.caller for program in programs)
                 + "int main(int argc, char **argv) {\n"
                 "  const int seed = atoi(argv[1]), n = atoi(argv[2]);\n" + cases + "}\n")
    return files
