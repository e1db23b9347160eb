"""Random loops around the kinds of fault that plain kernels never show.

They depend on what the building compiler decides, on uses and bytes that no statement shows, on
loads that only a carried value makes safe, and on the order of floating-point operations.
"""

from program import Node, Program, block, compiler_of, is_cxx
from vectors import WRAPPING, Vectors

SCALARS = ["char", "unsigned char", "short", "int", "unsigned", "long", "float", "double"]


class Pitfalls(Vectors):
    def fields(self) -> str:
        """Members `f0` to `f2`, with padding between them more often than not."""
        return " ".join(f"{self.pick(SCALARS)} f{index};" for index in range(3))

    def compilers(self) -> Program:
        """What GCC and Clang read or order differently."""
        field, width = self.pick([("unsigned", 3), ("unsigned", 31), ("int", 5),
                                  ("unsigned long", 20), ("unsigned long", 40)])
        value = self.pick(["bits.x", "bits.x++", "++bits.x", "(bits.x += 1)", "({ bits.x; })"])
        test = self.pick(["defined(__clang__)", "__GNUC__ > 4", "__GNUC__ < 9", "defined(__llvm__)",
                          "__has_builtin(__builtin_bitreverse8)", "defined(__OPTIMIZE__)"])
        choices: list[Node | str] = [
            f"struct {{ {field} x : {width}; }} bits = {{0}}; bits.x = a[i] % 8; "
            f"c[i] += {self.pick([f'{value} - 5 < 0', f'({value} - 5) / 2'])};",
            f"\n#if {test}\nc[i] += a[i];\n#else\nc[i] -= b[i];\n#endif\n",
            f"c[i] += {self.pick(['__GNUC__', '__GNUC_MINOR__', 'sizeof __VERSION__'])};",
            "unsigned k = a[i]; c[i] += "
            + self.pick(["mix(take(&k), take(&k));", "take(&k) - 3 * take(&k);",
                         "k - take(&k);", "mix(take(&k), b[i]);"]),
            "unsigned k = 0; T w[3] = {0}; w[take(&k) % 3] = take(&k); c[i] += w[1];",
            "c[i] += memcmp(a + i, b + i, sizeof(T))" + self.pick([" < 0;", " != 0;"])]
        if compiler_of(self.seed) != "clang++-22":
            choices.append("register T kept = a[i]; c[i] += kept;")
        if not is_cxx(self.seed):
            choices.append("enum { low = 1, high = 0x80000000 }; c[i] += (low - (int)i) / 2 < 0;")
        return self.program("compilers", WRAPPING,
                            self.loop(*(block("", each) for each in self.some(*choices))))

    def closures(self) -> Program:
        """A closure that is built outside of the loop, and a class that ends in padding."""
        terms = self.random.sample(["f0", "f1", "f2", "a[i]", "steps"], 4)
        body = self.pick([f"return (T)({' + 3 * '.join(terms)});",
                          f"T sum = {terms[0]}; sum += {terms[1]} * {terms[2]}; return sum;",
                          f"for (int j = 0; j < 2; j++) c[2 * i + j + 20000] = {terms[0]} + "
                          f"2 * {terms[1]}; return (T){terms[2]};"])
        use = self.some("c[i] += action(i);", "own[i % 1000].last = a[i] + own[i % 1000].f2;",
                        "Tally<T> tally{c[i], action(i)};")
        return self.program(
            "closures", ["unsigned", "unsigned long"], self.loop(*(block("", u) for u in use)),
            locals=f"{self.fields()} f0 = n; f1 = m; f2 = pitch % 100; "
                   f"auto action = [{self.pick('=&')}](long i) {{ {body} }}; "
                   f"struct Base {{ {self.pick(['', 'Base() = default;', 'Base() {}'])} "
                   f"{self.fields()} }}; struct Own : Base {{ char last; }} own[1000]; "
                   "memset((void *)own, 0, sizeof own);",
            results=("own[1].last", "own[7].last"))

    def hidden(self) -> Program:
        """Bytes under padding, aliases of any type, addresses of constants and unseen uses."""
        body = self.some(
            "memcpy(to + i % 200, from + i % 200, sizeof *to);",
            "memset(to + i % 200, 0, sizeof *to);",
            "memcpy((struct Record *)c + i / 8, (struct Record *)a + i / 8, sizeof *to);",
            "((Any *)c)[i + 1].half = c[i / 4] + 1;", "c[i] += at == &limit;",
            "at = a[i] & 1 ? &limit : &steps; c[i] += at == &limit;", "last = i % 5 + 1;",
            f"c[i] += bits(__builtin_nan(\"{self.random.randrange(9999)}\"));")
        after = self.pick(["T (*view)[last] = 0; seen = sizeof *view;",
                           "typedef char Row[last]; last = 0; seen = sizeof(Row);", "seen = last;"])
        return self.program(
            "hidden", WRAPPING, self.loop(*(block("", each) for each in body)),
            "\n#pragma parcc off\nfor (int k = 0; k < 2; k++) seen++;", block("", after),
            locals=f"struct Record {{ {self.fields()} }} from[200], to[200]; "
                   "memset(from, 7, sizeof from); memset(to, 1, sizeof to); "
                   "typedef struct __attribute__((may_alias)) { short half; } Any; "
                   "static const int limit = 9; const int *at = &limit; "
                   "int last = 1; long seen = 0;",
            results=("seen", "hashOf(to, sizeof to)"))

    def speculation(self) -> Program:
        """Loads and divisions that are safe only given what earlier iterations found.

        `few` ends at a page that cannot be read. Its last element is the only zero.
        """
        body = self.some(
            "same = same && few[i];", "same = same && few[i]; c[i] = same;",
            "found = found || !few[i];", "if (same) same = few[i] != 0;",
            "if (a[i] < low) { low = a[i]; label = few[i]; }",
            "if (a[i] < low) { low = a[i]; label = 600 / (i < 7); }",
            "if (!found && !few[i]) { found = 1; label = i; }")
        return self.program(
            "speculation", ["unsigned", "unsigned long"], "a[0] = a[0] % 3;",
            "\n#pragma parcc off\nfor (int k = 0; k < 6; k++) few[k] = k < 5;", "a[3] = 0;",
            block("for (int i = 0; i < len; i++)", *body),
            locals="int *few = fence() - 6, label = -1; bool same = 1, found = 0; T low = 9;",
            results=("same", "found", "label", "low"))

    def rounding(self) -> Program:
        """Values that are exact in the serial order, and overflow or round in another."""
        big = self.pick(["0x1p1000", "0x1p60"])
        body = self.some(
            f"product *= i % 2 ? 1 / {big} : {big};", f"sum += i % 2 ? -{big} : {big};",
            "total += a[i] * 0.1; c[i] = total;", "total += 0.1; c[i] = (long)total;",
            "total += a[i] * 0.1; if (total > 50) count++;",
            "double y = a[i] * 0.1 - lost, t = kept + y; lost = t - kept - y; kept = t;")
        return self.program(
            "rounding", ["double"], self.loop(*(block("", each) for each in body[:1])),
            locals="double product = 1, sum = 0, total = 0, kept = 0, lost = 0; int count = 0;",
            results=("product", "sum", "total", "kept", "count"))
