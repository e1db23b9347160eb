#!/bin/sh
# usage: fail-each-call.sh PROGRAM OUTPUT
# Fails the first call of CUDA, then the second, and so on, until a run makes too few to notice.
set -eu
call=0
while :; do
  call=$((call + 1))
  PARCC_FORCE=1 PARCC_EMULATOR=fail=$call "$1" 2> "$1.log" | cmp - "$2"
  grep -q "injected failure" "$1.log" || break
done
test "$call" -gt 20
