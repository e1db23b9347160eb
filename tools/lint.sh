#!/usr/bin/env bash
# usage: lint.sh [format|tidy|python|shell]...
# Runs the linters and type checks, all by default. `tidy` needs the build that build.sh makes.
set -euo pipefail
cd "$(dirname "$0")/.."

tools/packages.sh lint

# What parcc compiles in tests and benchmarks is data, written as its users would write.
cxx_files() { find include lib runtime tools test/Unit "$@" -print0; }
python_files() { find bench test tools -name '*.py' -print0; }

lint() {
  case $1 in
    format)
      cxx_files '(' -name '*.cpp' -o -name '*.h' ')' | xargs -0 clang-format-22 --dry-run --Werror
      ;;
    tidy)
      cxx_files -name '*.cpp' | xargs -0 -n 1 -P "$(nproc)" clang-tidy-22 -p build --quiet
      ;;
    python)
      python_files | xargs -0 flake8 &&
        python_files | xargs -0 mypy --strict --ignore-missing-imports --scripts-are-modules \
          --cache-dir build/mypy
      ;;
    shell)
      find .ci bench examples test tools '(' -name '*.sh' -o -path .ci/run ')' -print0 | xargs -0 shellcheck
      ;;
    *) return 1 ;;
  esac
}

(($# > 0)) || set -- format python shell tidy
status=0
for linter in "$@"; do
  if lint "$linter"; then
    echo "lint $linter: clean"
  else
    echo "lint $linter: FAILED"
    status=1
  fi
done
exit "$status"
