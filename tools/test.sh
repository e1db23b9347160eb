#!/usr/bin/env bash
# usage: test.sh [--quick] [options for lit, such as --filter=Driver]
# Builds parcc and runs its tests; with --quick, only those that build no program.
# The last line counts them.
set -euo pipefail
cd "$(dirname "$0")/.."

tools/packages.sh build test
tools/build.sh

tests=(build/test)
if [[ ${1-} == --quick ]]; then
  shift
  builds='RUN:.*(%(compare-with-serial|replay-witnesses|profiled|cc|cxx|clang|nvcc|chromium)'
  builds+='|make|--wrap|\bg(cc|\+\+) |-o (%t[^ .]*|\w+)( |$)|fuzz|sh -c)'
  mapfile -t tests < <(grep -rl RUN: test --exclude-dir={Inputs,Programs,support} |
    xargs grep -LE "$builds" | sed 's|^|build/|')
  tests+=(build/test/Unit)
fi

status=0
"$(llvm-config-22 --bindir)/lit" --succinct --verbose --no-progress-bar --show-unsupported \
  --output build/test/results.json "$@" "${tests[@]}" || status=$?
python3 test/support/count_results.py build/test/results.json
exit "$status"
