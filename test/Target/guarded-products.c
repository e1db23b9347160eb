// Where a test skips terms of a product, their operands are not computed.
// RUN: %compare-with-serial %s --marks
// RUN: %parcc %s --report=text 2>&1 | FileCheck %s
#include "../support/show.h"

enum { N = 128 };
int a[N][N], b[N][N], divisors[N][N], isUsed[N][N], c[N][N];

// Row i has only the columns up to i, so its test says nothing about the others.
void triangle(int n) {
  // CHECK: :[[@LINE+2]]:3: remark: parallelized
  // CHECK-NOT: packed panels
  for (int i = 0; i < n; i++) // expect: parallel
    for (int j = 0; j <= i; j++) {
      int sum = 0;
      for (int k = 0; k < n; k++)
        if (isUsed[i][k])
          sum += a[i][k] * (b[k][j] / divisors[k][j]);
      c[i][j] = sum;
    }
}

void square(int n) {
  // CHECK: :[[@LINE+2]]:3: remark: parallelized
  // CHECK: packed panels
  for (int i = 0; i < n; i++) // expect: parallel
    for (int j = 0; j < n; j++) {
      int sum = 0;
      for (int k = 0; k < n; k++)
        if (isUsed[i][k])
          sum += a[i][k] * b[k][j];
      c[i][j] += sum;
    }
}

int main(void) {
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++)
      a[i][j] = i + j, b[i][j] = i * j, isUsed[i][j] = i <= j, divisors[i][j] = j <= i;
  triangle(N);
  square(N);
  SHOW(c);
}
