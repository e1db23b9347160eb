"""usage: fail_each_call.py PROGRAM [ARGUMENT...]

Runs a program for the emulator with each of its calls of CUDA failing in turn, once and for good.
It must print what it prints without a GPU, or a start of that and then stop with a clear message.
"""

import os
import re
import subprocess
import sys

LOST_DATA = 69


def run(setting: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(sys.argv[1:], capture_output=True, text=True, check=False,
                          env={**os.environ, "PARCC_FORCE": "1", "PARCC_EMULATOR": setting})


def main() -> None:
    want = run("gpus=0").stdout
    calls = int(re.findall(r"calls=(\d+)", run("counts=1").stderr)[0])
    stops = 0
    for setting in (f"{kind}={call}" for kind in ("fail", "die") for call in range(1, calls + 1)):
        done = run(setting)
        has_stopped = done.returncode == LOST_DATA and "are lost; stopping" in done.stderr
        stops += has_stopped
        if not (want.startswith(done.stdout) if has_stopped
                else (done.returncode, done.stdout) == (0, want)):
            sys.exit(f"with {setting}, status {done.returncode}:\n{done.stdout}{done.stderr}")
    print(f"{2 * calls - stops} right, {stops} stopped")


if __name__ == "__main__":
    main()
