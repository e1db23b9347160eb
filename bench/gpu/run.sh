#!/usr/bin/env bash
# Runs in the folder that pack.sh makes. It builds everything and checks each result. It then times
# kernels beside cuBLAS, CUB and a copy, and whole programs beside threads. compute-sanitizer gets
# the rest of the time: all runs end within LIMIT seconds of the start, by default 570.
# Status: 0 if all is right, however slow; 3 if there is no GPU, no compute-sanitizer, or too little
# time; else 1.
set -euo pipefail
cd "$(dirname "$0")"

fail() {
  echo "FAILED: $*" >&2
  exit 1
}
give_up() {
  echo "$*"
  exit 3
}

[[ -f arch ]] || fail "run this in the folder that pack.sh makes"
PATH=$PATH:/usr/local/cuda/bin
nvcc=$(command -v "${CUDACXX:-nvcc}") || fail "there is no nvcc"
mkdir -p build/{runtime,checks,apps}
"$nvcc" table/probe.cu -o build/probe
has_gpu=true
gpu=$(build/probe) || has_gpu=false
arch=$(< arch)
if $has_gpu; then
  echo "GPU: $gpu. The kernels were sized for $arch."
  arch=${gpu%% *}
fi

# Starts a command as soon as a core is free. finish_builds waits for them all.
running=0
finish_build() {
  wait -n || fail "a build"
  running=$((running - 1))
}
build() {
  ((running < $(nproc))) || finish_build
  "$@" &
  running=$((running + 1))
}
finish_builds() { while ((running > 0)); do finish_build; done; }

echo "Building for $arch"
host=("${CXX:-c++}" -O3 -march=native -std=c++20 -Iruntime/include)
cuda=("$nvcc" -O3 -Xcompiler -march=native -std=c++20 -arch="$arch" -Iruntime/include)
cublas=(-DHAS_CUBLAS -lcublas -Xlinker -rpath="$(dirname "$(realpath "$nvcc")")/../lib64")
"$nvcc" -include cublas_v2.h table/probe.cu "${cublas[@]}" -o build/cublas 2> /dev/null || {
  echo "There is no cuBLAS, so the product has no peer."
  cublas=()
}
for source in runtime/{threads,scopes,cuda}/*.cpp; do
  build "${host[@]}" -Iruntime -c "$source" -o "build/runtime/${source//\//-}.o"
done
build "${cuda[@]}" -include table/stopwatch.h -c table/loops.cu -o build/loops.o
finish_builds
runtime=(build/runtime/*.o -lpthread -ldl)
build "${cuda[@]}" table/{table.cpp,peers.cu} build/loops.o "${runtime[@]}" "${cublas[@]}" \
  -o build/table
for source in {checks,apps}/*.cu; do
  build "${cuda[@]}" "$source" "${runtime[@]}" -o "build/${source%.cu}"
done
for source in apps/*.cpp; do
  build "${host[@]}" "$source" "${runtime[@]}" -o "build/${source%.cpp}-threads"
done
finish_builds
$has_gpu || give_up "Everything builds. There is NO GPU ($gpu), so nothing was checked or timed."

# Leaves what the command prints in build/output and build/errors.
run() {
  local left=$((${LIMIT:-570} - SECONDS)) status=124
  ((left <= 0)) || { timeout "$left" "$@" > build/output 2> build/errors && return; } || status=$?
  ((status != 124)) || give_up "Out of time at: $*"
  cat build/output build/errors >&2
  fail "$*"
}
profiled() {
  rm -f build/profile.json
  PARCC_PROFILE=build/profile.json run "$@"
}
count() {
  grep -oE "\"$1\": *[0-9]+" build/profile.json | awk -F: '{ sum += $2 } END { print sum + 0 }'
}
# The CPU gives right answers too, so a run counts only if its profile shows every nest on the GPU.
on_gpu() {
  PARCC_FORCE=1 profiled "$@"
  (($(count runs) > 0 && $(count runs) == $(count gpu_runs))) ||
    fail "$*: a nest ran on the CPU; see build/profile.json"
}
# Sums are regrouped, so numbers with a fraction may differ a little.
require_close() {
  paste <(tr -s '[:space:]' '\n' < "$1") <(tr -s '[:space:]' '\n' < build/output) |
    awk -F'\t' '$1 "" != $2 "" && !($1 ~ /[0-9]\./ && $2 ~ /[0-9]\./ && ($1 - $2)^2 <= 1e-8 * $1^2) {
      exit 1 }' || fail "build/output differs from $1"
}

checks=()
for expected in checks/*.expected; do
  checks+=("build/${expected%.expected}")
  on_gpu "${checks[-1]}"
  cmp build/output "$expected" || fail "${checks[-1]} gives wrong results"
  echo "right: ${checks[-1]}"
done
on_gpu build/table small
for source in apps/*.cu; do
  app=${source%.cu}
  PARCC_FORCE=1 profiled "build/$app"
  (($(count gpu_runs) > 0)) || fail "$app ran no kernel; see build/profile.json"
  require_close "$app.expected"
  echo "right: build/$app"
done

on_gpu build/table
cat build/output

# Sets `best` to the least of three times that an app prints for its own work.
time_app() {
  local times=()
  for _ in 1 2 3; do
    run "$@"
    require_close "$app.expected"
    times+=("$(sed -n 's/^time: //p' build/errors)")
  done
  best=$(printf '%s\n' "${times[@]}" | sort -g | sed -n 1p)
}
echo
echo "| program | s on threads | s as parcc chooses | speed-up | s with the GPU forced | speed-up |"
echo "| --- | --- | --- | --- | --- | --- |"
for source in apps/*.cu; do
  app=${source%.cu}
  time_app "build/$app-threads"
  threads=$best
  time_app "build/$app"
  chosen=$best
  PARCC_FORCE=1 time_app "build/$app"
  awk -v name="${app#apps/}" -v t="$threads" -v c="$chosen" -v f="$best" \
    'BEGIN { printf "| %s | %.4f | %.4f | %.2f | %.4f | %.2f |\n", name, t, c, t / c, f, t / f }'
done
echo

sanitizer=$(command -v compute-sanitizer) ||
  give_up "The results are right, but there is NO compute-sanitizer, so it did not run."
for tool in memcheck racecheck; do
  for program in "${checks[@]}" build/table; do
    on_gpu "$sanitizer" --tool "$tool" --error-exitcode 1 "$program" small
    echo "$tool is clean: $program"
  done
done
