#!/bin/sh
# Takes parcc's arguments, parallelizes nothing, and gets `sum -=` wrong.
set -eu
echo '{"loops": []}' > report.json
sed 's/sum -= /sum += /' "$1" | "${CC:-cc}" -w -x c - -o parcc
