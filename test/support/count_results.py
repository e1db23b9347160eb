"""usage: count_results.py FILE  Sums up the results that `lit --output FILE` wrote."""

import json
import sys
from pathlib import Path

if __name__ == "__main__":
    codes = [test["code"] for test in json.loads(Path(sys.argv[1]).read_text())["tests"]]
    codes = [code for code in codes if code != "EXCLUDED"]
    passed = sum(code in ("PASS", "XFAIL") for code in codes)
    skipped = sum(code in ("UNSUPPORTED", "SKIPPED") for code in codes)
    print(f"{passed} passed, {len(codes) - passed - skipped} failed"
          + (f", {skipped} skipped" if skipped else ""))
