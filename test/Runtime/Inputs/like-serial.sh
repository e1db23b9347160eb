#!/bin/sh
# usage: like-serial.sh STATUS THREADS PROGRAM ARGUMENT...
# With each of the numbers of threads, the program writes what its original loops write, in the same
# order on both streams, and ends with that status.
status=$1 counts=$2
shift 2
# shellcheck disable=SC3045 # every shell has it
ulimit -c 0
run() {
  # The shell's own word on a signal must stay out of the file.
  file=$1
  shift
  (exec timeout 60 env "$@" > "$file" 2>&1)
  got=$?
  [ $got = "$status" ] || { echo "$*: status $got, not $status"; tail -n 5 "$file"; exit 1; }
}
run "$1.right" SERIAL=1 "$@"
for threads in $counts; do
  run "$1.got" PARCC_FORCE=1 PARCC_NUM_THREADS="$threads" "$@"
  cmp "$1.right" "$1.got" || { echo "$*: differs with $threads threads"; exit 1; }
done
