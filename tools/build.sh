#!/usr/bin/env bash
# Builds parcc into build/, after installing what that needs.
set -euo pipefail
cd "$(dirname "$0")/.."

tools/packages.sh build
cmake --preset default --log-level=WARNING
cmake --build --preset default --parallel "$(nproc)"
