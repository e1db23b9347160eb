#!/usr/bin/env bash
# usage: test.sh [options for lit, such as --filter=Driver]
# Builds parcc and runs its tests. The last line counts them.
set -euo pipefail
cd "$(dirname "$0")/.."

tools/packages.sh build test
tools/build.sh

status=0
"$(llvm-config-22 --bindir)/lit" --succinct --verbose --no-progress-bar --show-unsupported \
  --output build/test/results.json "$@" build/test || status=$?
python3 test/support/count_results.py build/test/results.json
exit "$status"
