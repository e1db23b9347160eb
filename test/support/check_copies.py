"""usage: check_copies.py SOURCE PROGRAM

For each line `// COPIES arguments: condition` of the source, runs the program on the emulator with
the GPU forced. The condition can use the bytes copied `into` and `out` of the device, the number of
`kernels` that were launched outside graphs, all `launches`, and
the profile's sum of bytes as `profiled`.
"""

import json
import os
import re
import subprocess
import sys
from pathlib import Path


def main() -> None:
    source, program = sys.argv[1:]
    lines = re.findall(r"// COPIES ?(.*?): (.*)", Path(source).read_text(encoding="utf-8"))
    faults = [] if lines else ["there is no COPIES line"]
    profile = Path(program + ".json")
    settings = {"PARCC_FORCE": "1", "PARCC_EMULATOR": "counts=1", "PARCC_PROFILE": str(profile)}
    for arguments, condition in lines:
        printed = subprocess.run([program, *arguments.split()], env={**os.environ, **settings},
                                 capture_output=True, text=True, check=True).stderr
        counts = {name: int(value) for name, value in re.findall(r"(\w+)=(\d+)", printed)}
        known = {"into": counts["in"], "out": counts["out"], "kernels": counts["kernels"],
                 "launches": sum(map(int, re.findall(r" launches=(\d+)", printed))),
                 "profiled": sum(nest["bytes_copied"]
                                 for nest in json.loads(profile.read_text())["nests"])}
        if counts["bytes_left"] or not eval(condition, {}, known):
            faults.append(f"{arguments}: {condition} fails for {known}, "
                          f"or {counts['bytes_left']} bytes were never freed")
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main()
