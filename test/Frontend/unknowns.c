// What parcc does not know keeps a loop serial: a flag, a pragma, or a construct.
// RUN: %parcc %s --report=text -- -fopenmp 2>&1 | FileCheck %s --check-prefix=PLAIN
// RUN: %parcc --only-rewrite %s --report=text -- -funsigned-bitfields 2>&1 | FileCheck %s --check-prefix=FLAG
// RUN: %parcc --only-rewrite %s --report=text -- -fsome-new-flag 2>&1 | FileCheck %s --check-prefix=FLAG
// RUN: %parcc --only-rewrite %s --report=text -- -fPIC 2>&1 | FileCheck %s --check-prefix=SHARED
// RUN: %parcc --only-rewrite %s --report=text -- -DERRNO 2>&1 | FileCheck %s --check-prefix=ERRNO
// RUN: %parcc --only-rewrite %s --report=text -- -DPRAGMA 2>&1 | FileCheck %s --check-prefix=PRAGMA
// RUN: env CC=%clang %parcc --only-rewrite %s --report=text -- -std=c2y 2>&1 | FileCheck %s --check-prefix=LABEL
#include <math.h>
#include <stdio.h>

#ifdef PRAGMA
#pragma scalar_storage_order big-endian
#endif

double hook(double x) { return sqrt(x); }

void roots(int n, double *a) {
  // PLAIN: :[[@LINE+5]]:3: remark: parallelized
  // FLAG: :[[@LINE+4]]:3: remark: left serial: the flag -f{{.*}} may change what the code means
  // SHARED: :[[@LINE+3]]:3: remark: left serial: it calls 'hook', which a program may replace
  // ERRNO: :[[@LINE+2]]:3: remark: left serial: 'sqrt' may set errno
  // PRAGMA: :[[@LINE+1]]:3: remark: left serial: the effect of '#pragma scalar_storage_order big' is not known
  for (int i = 0; i < n; i++)
    a[i] = hook(a[i]);
#ifdef ERRNO
  printf("%m\n");
#endif
}

void meet(int n, double *a) {
  // PLAIN: :[[@LINE+1]]:3: remark: left serial: a statement in it is under an OpenMP pragma
  for (int i = 0; i < n; i++) {
    a[i] = i;
#pragma omp barrier
  }
}

#if __STDC_VERSION__ > 202311L
void leave(int n, int *a) {
  // LABEL: :[[@LINE+1]]:3: remark: left serial: a 'break' or 'continue' with a label
  for (int i = 0; i < n; i++) {
  rows:
    for (int j = 0; j < 5; j++)
      for (int k = 0; k < 5; k++)
        if (a[i]++ > j * k)
          break rows;
  }
}
#endif
