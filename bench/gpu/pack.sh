#!/usr/bin/env bash
# usage: pack.sh FOLDER [sm_NN]
# Makes a new folder that needs only nvcc. On a machine with a GPU, FOLDER/run.sh checks parcc's
# CUDA and times it. PARCC names the compiler; by default it is built.
set -euo pipefail
if (($# < 1 || $# > 2)) || [[ $1 == -* ]]; then
  sed -n '2,4s/^# //p' "$0" >&2
  exit 2
fi
mkdir "$1"
out=$(realpath "$1")
arch=${2:-sm_80}
root=$(realpath "$(dirname "$0")/../..")
[[ -v PARCC ]] || "$root/tools/build.sh" >&2
parcc=${PARCC:-$root/build/bin/parcc}

mkdir "$out"/{apps,checks,support,table,runtime}
cp -r "$root"/runtime/{common,include,threads,scopes,cuda} "$out/runtime"
cp "$root/test/support/show.h" "$out/support"
cp "$root/bench/harness.h" "$root/bench/gpu/run.sh" "$out"
cp "$root"/bench/gpu/{peers.cu,peers.h,probe.cu,stopwatch.h,table.cpp} "$out/table"
echo "$arch" > "$out/arch"

"$parcc" --cuda-arch="$arch" "$root/bench/gpu/loops.cpp" -o "$out/table/loops.cu"
# These tests print the same whichever way their sums are grouped. They are small, so the kernels
# for large sizes run only if the device is taken to be small too.
for source in "$root"/test/Target/cuda-{bins,filling,grids,kernels,reductions,scans,vectors,wavefronts}.c; do
  check=$out/checks/$(basename "$source" .c)
  "$parcc" --cuda-arch="$arch" --one-multiprocessor "$source" -o "$check.cu"
  "${CC:-cc}" -O2 "$source" -o "$check" -lm
  "$check" > "$check.expected"
  rm "$check"
done
for source in "$root"/test/Programs/apps/*.cpp; do
  app=$out/apps/$(basename "$source" .cpp)
  "$parcc" --cuda-arch="$arch" -std=c++20 "$source" -o "$app.cu"
  "$parcc" -std=c++20 "$source" -o "$app.cpp"
  "${CXX:-c++}" -O2 -std=c++20 "$source" -o "$app"
  "$app" > "$app.expected" 2> /dev/null
  rm "$app"
done
echo "Copy $out to a machine with a GPU, and run its run.sh."
