"""usage: shared_lines.py PROFILE SOURCE  Fails unless each line that ends in `// shared` starts a
nest that ran on several threads."""

import json
import sys
from pathlib import Path

if __name__ == "__main__":
    profile, source = map(Path, sys.argv[1:])
    ran = {int(nest["id"].split(":")[-2]) for nest in json.loads(profile.read_text())["nests"]
           if nest["parallel_runs"] > 0}
    wanted = {number for number, line in enumerate(source.read_text().splitlines(), 1)
              if line.endswith("// shared")}
    if not wanted or wanted - ran:
        sys.exit(f"not shared: lines {sorted(wanted - ran)}")
