"""usage: apply_fixes.py SARIF SOURCE  Prints the source with the report's fixes, as an editor would
apply them."""

import json
import sys
from pathlib import Path

if __name__ == "__main__":
    report, source = map(Path, sys.argv[1:])
    edits = {(edit["deletedRegion"]["startLine"], edit["deletedRegion"]["startColumn"],
              edit["deletedRegion"]["endColumn"], edit["insertedContent"]["text"])
             for result in json.loads(report.read_text())["runs"][0]["results"]
             for fix in result.get("fixes", [])
             for change in fix["artifactChanges"] for edit in change["replacements"]}
    lines = source.read_text().split("\n")
    for line, start, end, text in sorted(edits, reverse=True):
        lines[line - 1] = lines[line - 1][:start - 1] + text + lines[line - 1][end - 1:]
    print("\n".join(lines), end="")
