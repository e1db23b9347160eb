// The padding of a tile would multiply 0 by infinity, which traps once another file has asked for it.
// REQUIRES: x86-64
// RUN: %cc -c %S/../Inputs/float-mode.c -o %t.o
// RUN: %compare-with-serial %s -- %t.o | FileCheck %s
// RUN: %compare-with-serial %s --target=cuda-emu -- %t.o | FileCheck %s
// CHECK: runs=1 parallel_runs=1 fallbacks=1 ({{.*}}the caller traps floating-point exceptions)
#include "../support/show.h"
void trapInvalid(void);
enum { N = 37 };
double a[N][N], c[N][N];

__attribute__((noinline)) void product(void) {
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++)
      for (int k = 0; k < N; k++)
        c[i][j] += a[i][k] * a[k][j];
}

#pragma parcc off
int main(void) {
  for (int i = 0; i < N * N; i++)
    a[i / N][i % N] = i == 5 ? __builtin_inf() : 1 + i % 3;
  product();
  trapInvalid();
  product();
  SHOW(c);
}
