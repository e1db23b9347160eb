"""usage: profiled.py COMMAND...  Runs a program forced at 3 threads, and prints its profile.

The lines follow the program's own, in the form that compare_with_serial.py gives them.
"""

import json
import sys
import tempfile
from pathlib import Path

from compare_with_serial import print_profile, run

if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="parcc-test-") as folder:
        profile = Path(folder) / "profile.json"
        print(run(sys.argv[1:], PARCC_FORCE="1", PARCC_NUM_THREADS="3", PARCC_PROFILE=str(profile)),
              end="")
        print_profile(json.loads(profile.read_text())["nests"] if profile.exists() else [])
