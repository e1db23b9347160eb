#!/usr/bin/env bash
# usage: build.sh [PRESET]
# Builds parcc, by default into build/, after installing what that needs.
set -euo pipefail
cd "$(dirname "$0")/.."

tools/packages.sh build
cmake --preset "${1-default}" --log-level=WARNING
cmake --build --preset "${1-default}" --parallel "$(nproc)"
