// For the tiles of this nest, isl generates a loop that is not in the plan.
// RUN: %compare-with-serial %s | FileCheck %s
#include "../support/show.h"
unsigned a[72][72], b[72][72], c[72][72];

// CHECK: added-loops.c:[[@LINE+2]]:3: runs=4 parallel_runs=4
void sweep(unsigned **A, unsigned **B, unsigned **C, int n, int m, int steps) {
  for (int t = 0; t < steps; t++) {
    for (unsigned i = 0; i < n; i++)
      for (unsigned j = 0; j < n; j++)
        C[i + 1][j + 1] = A[i][j + 2];
    for (unsigned i = 0; i < n; i++)
      for (long j = (long)m - 1; j >= 0; j--)
        B[i + 1][j + 1] = C[i + 2][j + 1] + C[i][j + 2] + t;
    for (long i = (long)m - 1; i >= 1; i--)
      for (unsigned j = 0; j < m; j++)
        A[i + 1][j + 1] = B[i + 1][j] + t;
  }
}

int main(void) {
  unsigned *A[72], *B[72], *C[72];
  for (int i = 0; i < 72; i++)
    A[i] = a[i], B[i] = b[i], C[i] = c[i], a[i][i * i % 72] = i;
  for (int n = 0; n < 70; n += 23)
    sweep(A, B, C, n, 69 - n / 2, n / 2), SHOW(a), SHOW(b), SHOW(c);
}
