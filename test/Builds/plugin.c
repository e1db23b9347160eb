// DEFINE: %{clang} = %clang -fplugin=%plugin -Wall -Wextra
// RUN: %{clang} -Werror -Wpedantic -O2 -c %s -o %t.o 2>&1 | count 0
// RUN: llvm-nm %t.o | grep "U parcc_run"

// Verdicts are remarks on the user's own text.
// RUN: %{clang} -Rpass=parcc -fsyntax-only %s 2>&1 | FileCheck %s --check-prefix=PASSED \
// RUN:   --implicit-check-not="left serial"
// RUN: %{clang} -Rpass-missed=parcc -fsyntax-only %s 2>&1 | FileCheck %s --check-prefix=MISSED
// RUN: %{clang} -fplugin-arg-parcc-report=text -fsyntax-only %s 2>&1 \
// RUN:   | FileCheck %s --check-prefixes=PASSED,MISSED

// So are warnings and line tables.
// RUN: %{clang} -DCOUNT=unsigned -fsyntax-only %s 2>&1 | FileCheck %s --check-prefix=WARNING
// RUN: %{clang} -g -O2 -c %s -o %t.o
// RUN: llvm-dwarfdump --debug-line %t.o | grep " name:" | not grep -v plugin.c

// RUN: not %{clang} -DREQUIRE -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=REQUIRE
// RUN: not %{clang} -DCOUNT=nonsense -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=ERROR \
// RUN:   --implicit-check-not="parcc:"
// ERROR: error: unknown type name 'nonsense'
// RUN: not %{clang} -fplugin-arg-parcc-fp=loose -c %s -o %t.o 2>&1 | grep "error: parcc: --fp takes"

// If parcc fails, the original is compiled.
// RUN: %{clang} -Werror -fplugin-arg-parcc-time-limit=0.000001 -c %s -o %t.o 2>&1 \
// RUN:   | FileCheck %s --check-prefix=LATE
// LATE: parcc: warning: '{{.*}}plugin.c' is compiled as written: out of time
// RUN: llvm-nm %t.o | grep "T scale"
// RUN: llvm-nm %t.o | not grep parcc_

// RUN: %if clang-14 %{ clang-14 -fplugin=%plugin -c %s -o %t.o 2>&1 | grep "needs Clang 22" %}
#ifndef COUNT
#define COUNT int
#endif

void scale(COUNT n, double *a) {
  // PASSED: plugin.c:[[@LINE+5]]:3: remark: parallelized
  // PASSED-NEXT: |   for (int i = 0; i < n; ++i)
  // WARNING: plugin.c:[[@LINE+3]]:21: warning: comparison of integers of different signs
  // WARNING: 1 warning generated
#pragma parcc require
  for (int i = 0; i < n; ++i)
    a[i] *= 2;
}

void smear(int n, double *a) {
  // MISSED: plugin.c:[[@LINE+5]]:3: remark: left serial
  // REQUIRE: plugin.c:[[@LINE+4]]:3: error: '#pragma parcc require', but
#ifdef REQUIRE
#pragma parcc require
#endif
  for (int i = 1; i < n; ++i)
    a[i] = a[i - 1] * a[i - 1];
}
