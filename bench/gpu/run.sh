#!/usr/bin/env bash
# Runs in the folder that pack.sh makes: builds everything, checks each result, runs
# compute-sanitizer, and prints kernel times beside those of cuBLAS, CUB and a copy.
# Status: 0 if all is right, however slow; 3 if there is no GPU or no compute-sanitizer; else 1.
set -euo pipefail
cd "$(dirname "$0")"

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

[[ -f arch ]] || fail "run this in the folder that pack.sh makes"
PATH=$PATH:/usr/local/cuda/bin
nvcc=$(command -v "${CUDACXX:-nvcc}") || fail "there is no nvcc"
mkdir -p build/runtime
"$nvcc" table/probe.cu -o build/probe
has_gpu=true
gpu=$(build/probe) || has_gpu=false
arch=$(< arch)
if $has_gpu; then
  echo "GPU: $gpu. The kernels were sized for $arch."
  arch=${gpu%% *}
fi

echo "Building for $arch"
compile() { "$nvcc" -O3 -std=c++20 -arch="$arch" -Iruntime/include "$@" || fail "nvcc $*"; }
for source in runtime/{threads,cuda}/*.cpp; do
  compile -Iruntime -c "$source" -o "build/runtime/${source//\//-}.o"
done
runtime=(build/runtime/*.o -lpthread -ldl)
for source in checks/*.cu; do
  compile "$source" "${runtime[@]}" -o "build/$(basename "$source" .cu)"
done
compile -include table/stopwatch.h -c table/loops.cu -o build/loops.o
compile table/table.cpp table/peers.cu build/loops.o "${runtime[@]}" -lcublas -o build/table \
  -Xlinker -rpath="$(dirname "$(realpath "$nvcc")")/../lib64"

if ! $has_gpu; then
  echo "Everything builds. There is NO GPU ($gpu), so nothing was checked or timed."
  exit 3
fi

# The CPU gives right answers too, so a run counts only if its profile shows every nest on the GPU.
on_gpu() {
  rm -f build/profile.json
  PARCC_FORCE=1 PARCC_PROFILE=build/profile.json "$@" > build/output || {
    cat build/output >&2
    fail "$*"
  }
  grep -oE '"(gpu_)?runs": *[0-9]+' build/profile.json |
    awk -F: '{ sum[$1] += $2 } END { all = sum["\"runs\""]; exit !all || all != sum["\"gpu_runs\""] }' ||
    fail "$*: a nest ran on the CPU; see build/profile.json"
}

programs=()
for expected in checks/*.expected; do
  programs+=("build/$(basename "$expected" .expected)")
  on_gpu "${programs[-1]}"
  cmp build/output "$expected" || fail "${programs[-1]} gives wrong results"
  echo "right: ${programs[-1]}"
done

sanitizer=$(command -v compute-sanitizer) || true
for tool in ${sanitizer:+memcheck racecheck}; do
  for program in "${programs[@]}" build/table; do
    on_gpu "$sanitizer" --tool "$tool" --error-exitcode 1 "$program" small
    echo "$tool is clean: $program"
  done
done

on_gpu build/table
cat build/output
if [[ ! $sanitizer ]]; then
  echo "The results are right, but there is NO compute-sanitizer, so it did not run."
  exit 3
fi
