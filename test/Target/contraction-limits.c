// A contraction computes whole tiles, and must still not fault where the loop does not.
// RUN: %parcc %s --report=text 2>&1 | FileCheck %s
// RUN: %compare-with-serial %s --marks -- -fsanitize=undefined -fno-sanitize-recover=all
#include "../support/show.h"
enum { N = 100 };
int a[N][N], b[N][N], c[N][N];

// Above the diagonal, the products overflow.
void lowerTriangle(int n) {
  // CHECK: :[[@LINE+1]]:3: note: contraction over k
  for (int i = 0; i < n; i++) // expect: parallel
    for (int j = 0; j < i; j++)
      for (int k = 0; k < n; k++)
        c[i][j] += a[i][k] * b[j][k];
}
// The rows that reach a zero divisor are those that the guard stops.
void guardedTriangle(int n) {
  // CHECK-NOT: note: contraction
  for (int i = 0; i < n; i++) // expect: parallel
    for (int j = 0; j <= i; j++) {
      int sum = 0;
      for (int k = 0; k < n; k++)
        if (a[i][k])
          sum += a[i][k] * (1000 / b[k][j]);
      c[i][j] = sum;
    }
}

#pragma parcc off
int main(void) {
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++)
      a[i][j] = i <= j, b[i][j] = j <= i ? 4 : 0;
  guardedTriangle(N), SHOW(c);
  a[1][1] = 1 << 30;
  lowerTriangle(N), SHOW(c);
}
