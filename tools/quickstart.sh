#!/usr/bin/env bash
# Builds only what the example needs, parallelizes it, and shows its speed-up.
set -euo pipefail
cd "$(dirname "$0")/.."

tools/build.sh quick

show() {
  echo "\$ $*" >&2
  "$@"
}

mkdir -p build-quick/examples
example=build-quick/examples/diffusion
show c++ -O3 -march=native examples/diffusion.cpp -o "$example-serial"
show build-quick/bin/parcc examples/diffusion.cpp -o "$example"
read -r serial_result serial_seconds < <(show "$example-serial")
read -r parcc_result parcc_seconds < <(show "$example")

echo "serial: $serial_result in $serial_seconds s"
echo "parcc:  $parcc_result in $parcc_seconds s"
if [[ $serial_result != "$parcc_result" ]]; then
  echo "The results differ." >&2
  exit 1
fi
awk "BEGIN { printf \"speed-up: %.1fx on $(nproc) cores\\n\", $serial_seconds / $parcc_seconds }"
