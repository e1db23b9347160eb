// Both compilers vectorize the innermost loop of generated code, even around a square root.
// RUN: %parcc --cflags > %t.flags
// RUN: %parcc %s -o %t.c
// RUN: gcc -O3 -S @%t.flags %t.c -o - | sed -n '/_piece:/,/cfi_endproc/p' | FileCheck %s
// RUN: %clang -O3 -S @%t.flags %t.c -o - | sed -n '/_piece:/,/cfi_endproc/p' | FileCheck %s
// RUN: %parcc %s --fp=fast -o %t.c
// RUN: gcc -O3 -S @%t.flags %t.c -o - | FileCheck %s --check-prefix=FAST
// REQUIRES: x86-64
// CHECK: sqrtpd
// FAST: _ZGV{{.*}}_exp
#include <math.h>

// As written, it walks down the columns.
void roots(int n, int m, double *out, const double *in) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      out[i * m + j] = sqrt(in[i * m + j]);
}
void decay(int n, double *x) {
  for (int i = 0; i < n; i++)
    x[i] = exp(-x[i]);
}
