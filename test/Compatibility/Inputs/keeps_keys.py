"""usage: keeps_keys.py OLD NEW  Fails unless a reader of the old JSON file can read the new one."""

import json
import sys
from pathlib import Path
from typing import Any


def keys_of(value: Any, path: str = "") -> set[str]:
    """Each path to a value, with its type."""
    if isinstance(value, dict):
        return {key for name, part in value.items() for key in keys_of(part, f"{path}.{name}")}
    if isinstance(value, list):
        return {f"{path}: list"}.union(*(keys_of(part, f"{path}[]") for part in value))
    return {path} if value is None else {path, f"{path}: {type(value).__name__}"}


if __name__ == "__main__":
    old, new = (json.loads(Path(name).read_text(encoding="utf-8")) for name in sys.argv[1:])
    if old["version"] != new["version"]:
        sys.exit("the versions differ")
    if missing := keys_of(old) - keys_of(new):
        sys.exit("missing: " + ", ".join(sorted(missing)))
