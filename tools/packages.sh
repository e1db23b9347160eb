#!/usr/bin/env bash
# usage: packages.sh build|test|lint|bench...
# Installs the Debian 12 packages that those jobs need, if any is missing.
set -euo pipefail

declare -A needs=(
  [build]="g++ cmake ninja-build clang-22 libclang-22-dev libclang-cpp22-dev llvm-22-dev libisl-dev
           libgmp-dev libhwloc-dev libboost-context-dev libopenmpi-dev"
  [test]="python3 llvm-22-tools libclang-rt-22-dev libgtest-dev libc++-22-dev libeigen3-dev make git
          ccache pkgconf dpkg-dev file openmpi-bin chromium meson automake libtool"
  [lint]="clang-format-22 clang-tidy-22 flake8 mypy shellcheck"
  [bench]="python3 libpolly-22-dev libomp-22-dev libtbb-dev libopenblas-dev openmpi-bin time"
)

if ! command -v dpkg-query > /dev/null; then
  for job in "$@"; do
    echo "This is not Debian. Assuming that the equivalents of these are installed: ${needs[$job]}"
  done
  exit 0
fi

missing=()
for job in "$@"; do
  for package in ${needs[$job]}; do
    dpkg-query -W -f '${db:Status-Status}\n' "$package" 2> /dev/null | grep -qx installed ||
      missing+=("$package")
  done
done
((${#missing[@]} > 0)) || exit 0

echo "Installing ${missing[*]}"
as_root=()
((EUID == 0)) || as_root=(sudo)
"${as_root[@]}" apt-get update -qq
"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
  apt-get install -y -qq --no-install-recommends "${missing[@]}"
