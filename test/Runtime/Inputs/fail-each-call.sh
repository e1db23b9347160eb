#!/bin/sh
# usage: fail-each-call.sh PROGRAM OUTPUT SETTING LEAST
# Fails the first call, then the second, and so on, until a run makes too few to notice. SETTING and
# a number choose the call. There must be more calls than LEAST.
set -eu
call=0
while :; do
  call=$((call + 1))
  env PARCC_FORCE=1 "$3$call" "$1" > "$1.out" 2> "$1.log"
  cmp "$1.out" "$2"
  grep -q "injected failure" "$1.log" || break
done
test "$call" -gt "$4"
