"""usage: monsters.py KIND. Prints a program with one nest far past a limit, and an ordinary one."""

import sys


def deep(count: int) -> tuple[str, str]:
    loops = "".join(f"for (int i{k} = 0; i{k} < 1 + (n > {k}); i{k}++) " for k in range(count))
    return "", loops + f"a[{' + '.join(f'{2**k % 512} * i{k}' for k in range(count))}] += 1;"


def wide(count: int) -> tuple[str, str]:
    inner = "".join(f"for (int j = 0; j < n; j++) a[j + {k}] += t; " for k in range(count))
    return "", f"for (int t = 0; t < n; t++) {{ {inner} }}"


def calls(count: int, fan: int) -> tuple[str, str]:
    functions = "".join(f"static int f{k + 1}(int x) {{ return x < 0 ? 1 : "
                        f"{' ^ '.join([f'f{k}(x - 1)'] * fan)}; }} " for k in range(count))
    return ("static int f0(int x) { return x; } " + functions,
            f"for (int i = 0; i < n; i++) a[i] = f{count}(i);")


def knotted(count: int) -> tuple[str, str]:
    def subscript(k: int) -> str:
        return f"({k + 3} * i + {k + 7} * j + n * {k}) / {k + 2} % {11 + 2 * k}"
    body = "".join(f"a[{subscript(k)}] += a[{subscript(k + count)}]; " for k in range(count))
    return "", f"for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) {{ {body} }}"


MONSTERS = {"deep": deep(20), "wide": wide(210), "chain": calls(70, 1), "tree": calls(40, 2),
            "knotted": knotted(12)}

if __name__ == "__main__":
    before, nest = MONSTERS[sys.argv[1]]
    print(f"int a[100000]; {before}\nvoid monster(int n) {{\n{nest}\n}}")
    print("void ordinary(int n) {\nfor (int i = 0; i < n; i++) a[i] = i;\n}")
