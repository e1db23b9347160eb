"""usage: sent.py SHORT LONG BYTES  Succeeds if the longer run sent 1 to 1.1 times BYTES more."""

import json
import sys
from pathlib import Path

short, long = (sum(nest["bytes_sent"] for nest in json.loads(Path(path).read_bytes())["nests"])
               for path in sys.argv[1:3])
if not 1 <= (long - short) / int(sys.argv[3]) <= 1.1:
    sys.exit(f"the longer run sent {long - short} bytes more")
