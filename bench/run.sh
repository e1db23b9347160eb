#!/usr/bin/env bash
# Builds parcc, installs its peers, and compares them. --help lists the options.
set -euo pipefail
cd "$(dirname "$0")/.."

tools/packages.sh build bench >&2
tools/build.sh >&2
python3 bench/compare.py "$@"
