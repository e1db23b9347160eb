#!/bin/sh
# usage: same-files.sh PARCC parallel|serial COMMAND...
# Runs the command alone and through the launcher, and compares statuses, files and dependencies.
set -eu
parcc=$1 expected=$2
shift 2
for way in plain wrapped; do
  rm -rf $way && mkdir $way
  echo 'void ramp(double *a, int n) { int i; for (i = 0; i < n; i++) a[i] = i; }' > $way/f.c
  echo 'int other;' > $way/g.c
done
summarize() {
  status=0
  "$@" > /dev/null || status=$?
  echo "status $status"
  find . | sort
  find . -name '*.d' | sort | xargs -r cat
}
(cd plain && summarize "$@") > plain.txt
(cd wrapped && summarize "$parcc" --wrap "$@") > wrapped.txt
diff plain.txt wrapped.txt
found=serial
if grep -rq parcc_run wrapped; then found=parallel; fi
[ "$found" = "$expected" ]
