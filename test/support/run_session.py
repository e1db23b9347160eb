"""usage: run_session.py PAGE  Runs the commands in the `console` blocks of a Markdown page.

Each must succeed, and the lines shown under it must be starts of lines that it prints. Figures,
spaces and the order of lines may differ.
"""

import re
import subprocess
import sys
from pathlib import Path


def shape_of(line: str) -> str:
    return re.sub(r"(?<![:\d])\d+(\.\d+)?|\s", "", line)


if __name__ == "__main__":
    blocks = re.findall(r"^```console\n(.*?)^```", Path(sys.argv[1]).read_text(), re.M | re.S)
    for step in re.split(r"^\$ ", "".join(blocks), flags=re.M)[1:]:
        command, *shown = step.splitlines()
        done = subprocess.run(["bash", "-c", command], stdout=subprocess.PIPE,
                              stderr=subprocess.STDOUT, text=True, check=False)
        print(f"$ {command}\n{done.stdout}")
        printed = [shape_of(line) for line in done.stdout.splitlines()]
        if done.returncode or not all(any(got.startswith(shape_of(line)) for got in printed)
                                      for line in shown):
            sys.exit(f"'{command}' failed, or did not print {shown}:\n{done.stdout}")
