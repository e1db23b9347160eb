"""usage: check_counts.py SOURCE COUNTS

Checks the conditions in a test's `// COUNTS function: condition` lines against what
PARCC_EMULATOR=counts=1 printed, summed over the kernels of that function.
"""

import re
import sys
from collections import Counter
from pathlib import Path


def main() -> None:
    source, printed = (Path(name).read_text(encoding="utf-8") for name in sys.argv[1:])
    conditions = re.findall(r"// COUNTS (\w+): (.*)", source)
    faults = [] if conditions else ["there is no COUNTS line"]
    for function, condition in conditions:
        counts: Counter[str] = Counter()
        for line in re.findall(rf"kernel (?:parcc_)?{function}(?:_\w+)?: (.*)", printed):
            counts.update({name: int(value) for name, value in re.findall(r"(\w+)=(\d+)", line)})
        if not counts or not eval(condition, {}, dict(counts)):
            faults.append(f"{function}: {condition} fails for {dict(counts)}")
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main()
