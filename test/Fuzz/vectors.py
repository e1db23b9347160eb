"""Random loops over long vectors: types at their limits, operators, memory, and C++'s objects."""

from random import Random

from program import Node, Program, block

# With the harness's sizes, these fall on, before and after the edges of wide tiles and chunks.
LENGTHS = ["n", "n * m", "64 * n", "64 * n + 1", "MAX(64 * n - 1, 0)", "32 * m + steps"]
WRAPPING = ["unsigned", "unsigned", "unsigned long", "unsigned char", "unsigned short"]
RANGES = {"int": ("INT_MIN", "INT_MAX"), "long": ("LONG_MIN", "LONG_MAX"),
          "unsigned": ("0u", "UINT_MAX"), "unsigned long": ("0ul", "ULONG_MAX"),
          "short": ("SHRT_MIN", "SHRT_MAX"), "signed char": ("SCHAR_MIN", "SCHAR_MAX"),
          "unsigned char": ("0", "UCHAR_MAX")}


class Vectors:
    def __init__(self, seed: int) -> None:
        self.seed, self.random = seed, Random(seed)
        self.pick = self.random.choice

    def some(self, *choices: Node | str) -> list[Node | str]:
        return self.random.sample(choices, self.pick([1, 1, 2]))

    def loop(self, *body: Node | str) -> Node:
        return block(self.pick([*["for (int i = 0; i < len; i++)"] * 3,
                                "for (size_t i = 0; i < (size_t)len; i++)",
                                "for (long i = len - 1; i >= 0; i--)"]), *body)

    def program(self, family: str, elements: list[str], *body: Node | str, locals: str = "",
                results: tuple[str, ...] = ()) -> Program:
        return Program(self.seed, family, self.pick(elements), "", block("", *body).body,
                       f"const int len = {self.pick(LENGTHS)}; {locals}", results,
                       family == "objects")

    def limits(self) -> Program:
        """A counter that starts or ends at a limit of its type; `at` is its distance from there."""
        kind = self.pick(list(RANGES))
        least, most = RANGES[kind]
        head, at = self.pick([
            (f"i = {most} - n; i < {most}; i++", f"{most} - i"),
            (f"i = {most} - n; i != {most}; i++", f"{most} - i"),
            (f"i = {most} - n - 2; i <= {most} - 3; i += 3", f"{most} - i"),
            (f"i = {most}; i > {most} - n; i--", f"{most} - i"),
            (f"i = {least}; i < {least} + n; i++", f"i - {least}"),
            (f"i = {least} + n; i > {least}; i--", f"i - {least}"),
            (f"i = {least} + n + 1; i >= {least} + 2; i -= 2", f"i - {least}"),
            *[(f"i = {most} - 4; i != ({kind})({most} - 4 + n); i++",
               f"({kind})(i - ({most} - 4))")] * 2 * (kind not in ("int", "long"))])
        body = self.some(
            "c[at] = a[at] + (T)i;", "c[at] += (T)i >> 3;", "c[at] = i / 3 + i % 5;",
            "c[(unsigned char)(at * 5 + 250)] += 1;", "c[(unsigned char)i] = a[at];",
            "c[(signed char)(at + 100) + 128] = i;", "c[at + 1] = c[(unsigned)at + UINT_MAX + 2];",
            "top = MAX(top, i);", "low = MIN(low, i);", "sum += i;", "last = i;",
            f"if (i > {most} - 5) c[at] = 9;", f"if (i < {least} + 3) c[at] = 8;",
            "c[at] = (unsigned)i < 7u;", "swing += at % 2 ? INT_MAX - 9 : -(INT_MAX - 9);",
            block("for (int j = 0; j < m; j++)", "c[at * SIDE + j] += (unsigned long)i + j;"))
        return self.program(
            "limits", WRAPPING, block(f"for ({kind} {head})", f"const long at = {at};", *body),
            locals=f"{kind} top = {least}, low = {most}, last = 1; unsigned long sum = -5; "
                   f"{'long' if '= 2' in head else 'int'} swing = 3;",
            results=("top", "low", "last", "sum", "swing"))

    def operators(self) -> Program:
        x = self.pick(["a[i]", "a[i]", "(T)(a[i] - b[i])", "(T)(a[i] * 97 + i)"])
        updates = [f"s += {x};", f"s ^= {x};", f"s |= (T)1 << ({x} & 7);", f"s &= {x} | 240;",
                   f"s *= 2u * {x} + 1;", f"s = MIN(s, {x});", f"s = {x} > s ? {x} : s;",
                   f"if ({x} <= s) s = {x};", f"s = s * 3u + {x};", f"s = s && {x} != 77;",
                   f"s = s || {x} == 7;", f"s = s + {x} - 3;", f"s = (unsigned char)(s + {x});"]
        body = [block(f"if ({self.pick(['b[i] > 2', 'i % 4 != 1'])})", update)
                if self.random.random() < 0.25 else update for update in self.some(*updates)]
        use = self.pick([";", ";", ";", "c[i] = s;", "c[i] += s & 5;", "if (b[i] & 1) c[k++] = s;",
                         "c[i + 1] += c[i];", f"bins[{x} & 15] {self.pick('+^|')}= b[i];",
                         f"if ({x} {self.pick(['<', '<='])} low) {{ low = {x}; k = i; }}"])
        body.insert(self.pick([0, len(body)]), use)
        return self.program("operators", [*WRAPPING, "signed char", "short"], self.loop(*body),
                            locals=f"T s = {self.pick(['1', '-1', '0', '6'])}, low = 5, "
                                   "bins[16] = {1}; int k = 0;",
                            results=("s", "low", "k", "bins[0]", "bins[5]"))

    def sweeps(self) -> Program:
        """Time loops and wavefronts with rows that are longer than a tile."""
        def near(array: str) -> str:
            return " + ".join(f"{array}[i + {offset}]"
                              for offset in self.random.sample(range(5), self.pick([2, 3])))

        def row(statement: str) -> Node:
            return block("for (int i = 0; i < len; i++)", statement)

        here, above = "a[(t + 1) * (len + 2) + i + 1]", "a[t * (len + 2) + i + %s]"
        cube = "a[((x + %s) * 20 + y + %s) * 80 + i + %s]"
        bodies: list[list[Node | str]] = [
            [row(f"b[i + 2] = {near('a')};"), row(f"a[i + 2] = {near('b')} + t;")],
            [row(f"b[i + 2] = {near('a')};"), "SWAP(T *, a, b);"],
            [row(f"c[i + 2] = {near('b')} - a[i + 2];"), "T *old = a; a = b; b = c; c = old;"],
            [row(f"a[i + 2] = {near('a')};")],
            [row("b[i] = a[(i + 1) % len] + a[(i + len - 1) % len];"), "SWAP(T *, a, b);"],
            [row(f"a[(t + 1) % 2 * 5000 + i + 2] = a[t % 2 * 5000 + i + {self.pick('134')}] + 1;")],
            [row(f"{here} += MAX({above % self.pick('012')}, a[(t + 1) * (len + 2) + i]);")],
            [block("for (int x = 0; x < steps; x++)", block(
                "for (int y = 0; y < m % 18; y++)", block(
                    "for (int i = 0; i < n; i++)",
                    f"{cube % (1, 1, 1)} += {cube % tuple(self.random.choices('012', k=3))};")))]]
        return self.program("sweeps", WRAPPING,
                            block("for (int t = 0; t < 2 * steps; t++)", *self.pick(bodies)))

    def memory(self) -> Program:
        """Indirect accesses, strides, work arrays, records and library calls."""
        def each(count: str, *body: Node | str) -> Node:
            return block(f"for (int j = 0; j < {count}; j++)", *body)

        work = self.pick(["T w[8];", "T w[steps + 3];", "T *w = (T *)malloc((m + 3) * sizeof(T));"])
        body = self.some(
            "c[i] = a[b[i]];", "c[i] += a[(b[i] * 301 + i) % (len + 1)];", "c[b[i] % 8] += a[i];",
            "c[b[i] % 8] = i;", "c[(long)i * stride + 20000] = a[i] + 1;",
            "c[len - 1 - i] = c[i] + a[i];", "memcpy(c + 3 * i, a + 2 * i, 2 * sizeof(T));",
            "memset(c + 4 * i, (int)i, steps * sizeof(T));", "assert(i < len); c[i] ^= 1;",
            "memmove(a + 4 * i + 1, a + 4 * i, 3 * sizeof(T));", "c[i] = abs((int)(a[i] % 9) - 4);",
            "cells[i].y = cells[i].x + cells[i + 1].x;", "cells[i + 1].y += cells[i].y > 3;",
            "struct Cell kept = cells[i]; kept.x += b[i]; cells[i] = kept;",
            "flags[i].low = a[i]; flags[i].high += 3;", "c[i >> 3] ^= (b[i] & 1) << (i & 7);",
            block("", "T sum = 0;", each("b[i] % 8", "sum += a[i + j] * j;"), "c[i] = sum;"),
            block("", "unsigned x = a[i] % 8;", block("while (x > 1)", "x /= 2;", "c[i]++;")),
            each("5", "if (a[i + j] == 3) break;", "c[i] += j;"),
            block("", work, each("3", "w[j] = a[i + j] + j;"), "c[i] = w[0] * 3 + w[b[i] % 3];",
                  "free(w);" if "malloc" in work else ";"),
            block("", each(self.pick(["4", "steps"]), "kept[j] = a[i + j];"),
                  "c[i] = kept[0] + kept[3];"))
        return self.program(
            "memory", ["unsigned", "unsigned long", "unsigned char"],
            self.loop(*(block("", each) for each in body)),
            locals="const int stride = steps - 3; T kept[8] = {1, 2, 3, 4}; "
                   "struct Cell { T x, y; } *cells = (struct Cell *)c; "
                   "struct Flags { unsigned char low : 3, high : 5; } *flags = (struct Flags *)b;",
            results=("kept[0]",))

    def objects(self) -> Program:
        """A template that is instantiated for two values of `K`."""
        mapped = self.pick(["[](T x) { return x * K + 1; }", "[=](T x) { return x + steps; }",
                            "[&](T x) { return x ^ b[K]; }", "[&](T x) { return sum += x; }",
                            "[k = 0u](T x) mutable { return x + (k += K); }"])
        folded = self.pick(["", ", std::bit_xor<T>()", ", [](T x, T y) { return std::max(x, y); }"])
        body = self.some(
            f"std::transform(a, a + len, c, {mapped});",
            f"sum = std::accumulate(in.begin(), in.end(), sum{folded});",
            f"std::partial_sum(a, a + len, c{folded});", "std::iota(c, c + len, T(K));",
            "sum += std::inner_product(a, a + len, b + K, T(1));", "std::fill_n(c + K, len, sum);",
            "found = std::copy_if(a, a + len, c, [](T x) { return x > K; }) - c;",
            f"found = std::{self.pick(['min', 'max'])}_element(a, a + len) - a;",
            "found = std::count_if(in.begin(), in.end(), [&](T x) { return x == b[0]; });",
            "std::adjacent_difference(a, a + len, c);", "std::replace(a, a + len, T(K), T(9));",
            block(f"for ({self.pick(['T &x', 'auto &&x'])} : in)", *self.some(
                "x += K;", "sum += x;", "c[found++] = x;", "x = std::min<T>(x, b[K]);")),
            block("for (auto at = own.rbegin(); at != own.rend(); ++at)", "*at += found++;"),
            block("each(len, [&](long i)", self.pick(["out(i) = in[i] * K;", "out(i) += out[i];",
                                                      "own.at(i) += in[i];"]), tail="});"),
            *(self.loop(*(block("", each) for each in self.some(
                "out(i) = in[i] + K;", "Tally<T> tally{sum, in[i]}; tally.own *= K;",
                "if constexpr (K > 1) own[i] = a[i]; else c[i] = own[i];",
                "auto [x, y] = std::minmax(a[i], b[i]); c[i] = y - x;",
                "std::array<T, K + 1> w{}; for (T &x : w) x = a[i]++; c[i] = w[K] - w.front();",
                "std::vector<T> w(steps + 1, a[i]); w.back() += K; c[i] = w[0] + w[steps];",
                "std::pair<T, int> p(a[i], K); std::swap(p.first, own[i]); c[i] = p.first;",
                "c[i] = std::clamp<T>(a[i], K, 5);", "std::swap(a[i], b[len - 1 - i]);")))
              for _ in range(6)))
        return self.program(
            "objects", WRAPPING, *body,
            locals="View<T> in{a, len}; Shifted<T, K> out(c, len); T sum = 1; long found = 0; "
                   "std::vector<T> own(b, b + len + 2);",
            results=("sum", "found", "own[0]", "own[len / 2]", "own[len + 1]"))
