"""Random nests over matrices: the families that get scheduled, tiled and packed."""

from random import Random

from program import LAYOUTS, Node, Program, block

INTEGERS = ["unsigned", "unsigned", "unsigned long", "unsigned char", "short"]
NUMBERS = [*INTEGERS, "int", "long", "double", "double", "double", "float"]


class Nests:
    def __init__(self, seed: int, is_cxx: bool) -> None:
        self.seed, self.random = seed, Random(seed)
        self.pick = self.random.choice
        self.layout = self.pick(["flat", "strided", "array", "rows",
                                 *(["class", "vectors"] if is_cxx else ["vla"])])
        self.counter = self.pick(["int", "int", "long", "size_t", "unsigned"])

    def chance(self, share: float) -> bool:
        return self.random.random() < share

    def at(self, matrix: str, i: str, j: str, may_transpose: float = 0.0) -> str:
        if self.chance(may_transpose):
            i, j = j, i
        return LAYOUTS[self.layout][1].format(X=matrix, i=i, j=j)

    def loop(self, name: str, outer: str, *body: Node | str) -> Node:
        """`outer` lists the counters that its bounds may use."""
        low, high = self.pick(["0", "0", "0", "1"]), self.pick(["n", "n", "m"])
        if outer and self.chance(0.25):
            other = self.pick(outer)
            low, high = self.pick([(other, high), (f"{other} + 1", high), (low, other),
                                   (low, f"{other} + 1"), (low, f"MIN({other} + 3, {high})")])
        if self.chance(0.1):
            return block(f"for (long {name} = (long)({high}) - 1; {name} >= (long)({low}); "
                         f"{name}--)", *body)
        step = self.pick(["++"] * 9 + [" += 2"])
        return block(f"for ({self.counter} {name} = {low}; {name} < {high}; {name}{step})", *body)

    def nest(self, names: str, *body: Node | str, outer: str = "") -> Node:
        if len(names) > 1:
            body = (self.nest(names[1:], *body, outer=outer + names[0]),)
        return self.loop(names[0], outer, *body)

    def guarded(self, names: str, statement: str, share: float = 0.2) -> Node | str:
        x, y = self.pick(names), self.pick(names)
        tests = [f"{x} != {y}", f"{x} <= {y} + 2", f"{x} % 3 != 1", "steps > 2",
                 f"{self.at('B', x, y)} > 2"]
        return block(f"if ({self.pick(tests)})", statement) if self.chance(share) else statement

    def program(self, family: str, elements: list[str], *body: Node | str, locals: str = "",
                results: tuple[str, ...] = ()) -> Program:
        return Program(self.seed, family, self.pick(elements), self.layout, block("", *body).body,
                       locals, results)

    def contraction(self) -> Program:
        left, right = self.at("A", "i", "k", 0.3), self.at(self.pick("BBBA"), "k", "j", 0.3)
        target, factor = self.at("C", "i", "j", 0.15), self.pick(["", "", "2 * ", "steps * "])
        product, sign = f"{factor}{left} * {right}", self.pick("++-")
        start = self.pick([";", f"{target} = 0;", f"{target} *= 3;"])
        shapes = [
            self.nest("".join(self.random.sample("ijk", 3)),
                      self.guarded("ijk", f"{target} {sign}= {product};")),
            self.nest("ij", start, self.loop("k", "ij", f"{target} {sign}= {product};")),
            self.nest("ij", f"T sum = {self.pick(['0', '1', target])};",
                      self.loop("k", "ij", self.guarded("ijk", f"sum {sign}= {product};")),
                      f"{target} {self.pick(['=', '+='])} {self.pick(['sum', 'MAX(sum, 9)'])};"),
            self.nest("i", self.loop("j", "i", start), self.loop(
                "k", "i", f"T x = {factor}{left};",
                self.loop("j", "ik", f"{target} {sign}= x * {right};"))),
        ]
        after = self.nest("ij", f"{self.at('A', 'i', 'j')} += {self.at('C', 'i', 'j', 0.3)};")
        return self.program("contraction", NUMBERS, self.pick(shapes),
                            after if self.chance(0.2) else ";")

    def neighbours(self, matrix: str, count: int) -> str:
        return " + ".join(self.at(matrix, f"i + {self.pick('012')}", f"j + {self.pick('012')}")
                          for _ in range(count))

    def sweep(self, target: str, source: str) -> Node:
        value = self.neighbours(source, self.random.randint(1, 4)) + self.pick(["", " + t"])
        return self.nest("ij", self.guarded("ij", f"{self.at(target, 'i + 1', 'j + 1')} = {value};",
                                            0.1))

    def stencil(self) -> Program:
        bodies: list[list[Node | str]] = [[self.sweep("B", "A"), self.sweep("A", "B")],
                                          [self.sweep("A", "A")],
                                          [self.sweep("C", "A"), self.sweep("B", "C"),
                                           self.sweep("A", "B")]]
        swaps = {"flat": "SWAP(T *, A, B);", "class": "SWAP(, A, B);",
                 "vectors": "A.rows.swap(B.rows);"}
        if self.layout in swaps:
            bodies += [[self.sweep("B", "A"), swaps[self.layout]]] * 2
        body = self.pick(bodies)
        if self.chance(0.25):
            edge = f"{self.at('A', 'i', '0')} = {self.at('A', 'i', '1')};"
            body.insert(1, self.loop("i", "", edge))
        if self.chance(0.2):
            body.append(f"total += {self.at('A', '2', '2')};")
        return self.program("stencil", INTEGERS, block("for (int t = 0; t < steps; t++)", *body),
                            locals="T total = 0;", results=("total",))

    def pivot(self) -> Program:
        own, row, column = (self.at("A", *pair) for pair in ("ij", "kj", "ik"))
        update = self.pick([f"{own} = MIN({own}, {column} + {row});",
                            f"if ({column} + {row} < {own}) {own} = {column} + {row};",
                            f"{own} -= {column} * {row};", f"{own} |= {column} & {row};"])
        eliminate = self.loop("i", "k", f"T x = {column} + 1;",
                              self.loop("j", "k", f"{own} -= x * {row};"))
        return self.program("pivot", INTEGERS, self.pick(
            [self.nest("kij", update), self.nest("kij", update), self.nest("k", eliminate)]))

    def fold(self) -> Program:
        x = self.at("A", "i", "j", 0.2)
        updates = [f"sum += {x};", f"sum = {x} + sum;", f"sum -= {x};", f"top = MAX(top, {x});",
                   f"if ({x} {self.pick(['>', '>='])} best) {{ best = {x}; where = i * 99 + j; }}",
                   f"b[(int){x} % 8] += 1;", f"b[j] += {x};", f"b[i] = MAX(b[i], {x});",
                   f"if ({x} > 4) c[count++] = {x};", f"{self.at('C', 'i', 'j')} = sum += {x};",
                   f"{self.at('C', 'i', 'j')} = sum; sum += {x};", f"if ({x} == 3) where = j;",
                   f"{self.at('C', 'i', 'j + 1')} = {self.at('C', 'i', 'j')} + {x};",
                   f"sum = {x} - sum;", f"count += {x} > 2;"]
        body = [self.guarded("ij", update)
                for update in self.random.sample(updates, self.pick([1, 1, 2, 3]))]
        nest = self.pick([self.nest("ij", *body), self.nest("i", "int j = 2;", *body),
                          self.nest("i", self.pick(["sum = 1;", "top = 0;"]),
                                    self.loop("j", "i", *body), "b[i + 200] = sum + top;")])
        return self.program("fold", NUMBERS, nest,
                            locals="T sum = 1, top = 0, best = 2; int where = -1, count = 0;",
                            results=("sum", "top", "best", "where", "count"))

    def packed(self) -> Program:
        """Triangles and rows in one dimension, at times a little outside their shape."""
        row, columns = self.pick([("{i} * ({i} + 1) / 2 + {j}", "j = 0; j <= i"),
                                  ("({i} * {i} - {i} >> 1) + {j}", "j = 0; j < i"),
                                  ("{i} * (2 * n - {i} + 1) / 2 + {j} - {i}", "j = i; j < n"),
                                  ("n * {i} - {i} * ({i} + 3) / 2 + {j} - 1", "j = i + 1; j < n"),
                                  ("{i} * (n / 2) + {j}", "j = 0; j < n / 2"),
                                  ("({i} << steps) + {j}", "j = 0; j < m")])

        def cell(array: str, *pairs: str) -> str:
            pair = self.pick(pairs)
            return f"{array}[{row.format(i=pair[0], j=pair[1])}]"

        update = (f"{cell('c', 'ij', 'ij', 'ij', 'ii')} {self.pick(['=', '+='])} "
                  f"{cell(self.pick('acc'), 'ij', 'ij', 'ii', 'jj')} * 3 + b[j];")
        if "- 1" in row:  # this triangle has no diagonal
            update = f"{cell('c', 'ij')} += {cell('a', 'ij')} + b[j];"
        inner = block(f"for ({self.counter} {columns}{self.pick(['', '', '', ' + 1'])}; j++)",
                      self.guarded("ij", update))
        return self.program("packed", INTEGERS,
                            block(f"for ({self.counter} i = 0; i < n; i++)", inner))

    def subscript(self, names: str) -> str:
        x, y = self.pick(names), self.pick(names)
        return self.pick([x] * 6 + [f"{x} + 1", f"{x} + 2", f"2 * {x}", f"2 * {x} + 1",
                                    f"{x} + {y}", f"{x} / 2", f"70 - {x}", "3", "steps",
                                    f"({x} + 1) % (n + 1)"])

    def affine_body(self, outer: str, depth: int) -> list[Node | str]:
        body: list[Node | str] = []
        for _ in range(self.pick([1, 1, 2])):
            if len(outer) < depth and self.chance(0.85):
                name = "ijk"[len(outer)]
                body.append(self.loop(name, outer, *self.affine_body(outer + name, depth)))
                continue
            cells = [self.at(self.pick(among), self.subscript(outer), self.subscript(outer))
                     for among in ("CCA", "ABC", "AB")]
            target = self.pick([cells[0], cells[0], self.at("C", outer[0], outer[-1]), "kept",
                                f"work[{outer[-1]}]"])
            term = self.pick([cells[2], cells[2], "kept", f"work[{outer[-1]}]", outer[0]])
            body.append(self.guarded(outer, f"{target} {self.pick(['=', '+='])} "
                                            f"{cells[1]} * 3 + {term};"))
        return body

    def affine(self) -> Program:
        nests = [self.loop("i", "", *self.affine_body("i", self.pick([1, 2, 2, 3])))
                 for _ in range(self.pick([1, 1, 2]))]
        return self.program("affine", INTEGERS, *nests, locals="T kept = 5, work[SIDE] = {1, 2};",
                            results=self.pick([(), ("kept", "work[1]")]))
