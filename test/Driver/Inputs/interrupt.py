"""usage: interrupt.py SIGNAL COMMAND...

Sends that signal to each process that parcc forks, once it is stuck in an analysis.
"""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path


def user_seconds(process: str) -> float:
    return int(Path(f"/proc/{process}/stat").read_text().split()[13]) / os.sysconf("SC_CLK_TCK")


def busy_children(parent: int) -> list[int]:
    try:
        children = Path(f"/proc/{parent}/task/{parent}/children").read_text().split()
        return [int(child) for child in children if user_seconds(child) > 1]
    except OSError:
        return []


if __name__ == "__main__":
    with subprocess.Popen(sys.argv[2:]) as parcc:
        while parcc.poll() is None:
            for child in busy_children(parcc.pid):
                os.kill(child, signal.Signals[sys.argv[1]])
            time.sleep(0.1)
    sys.exit(parcc.returncode != 0)
