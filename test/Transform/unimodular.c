// RUN: %parcc %s --report=text 2>&1 | FileCheck %s
// RUN: %compare-with-serial %s | FileCheck %s --check-prefix=RAN
// RUN: %compare-with-serial %s --target=cuda-emu | FileCheck %s --check-prefix=RAN
#include "../support/show.h"
unsigned a[2000][2000], b[2000], c[2000];

void wavefront(int n) {
  // RAN: :[[@LINE+3]]:3: runs=4
  // CHECK: note: wavefront over i, j, run as a pipeline
  // CHECK: note: skewed i, j by T = {{\[}}[1,1],[0,1]], which takes the distances [0,1],[1,0] to [1,1],[1,0]
  for (int i = 1; i < n; i++)
    for (int j = 1; j < n; j++)
      a[i][j] += a[i][j - 1] * 3 + a[i - 1][j];
}
void byColumns(int n) {
  // RAN: :[[@LINE+2]]:3: runs=4
  // CHECK: note: interchanged j, i by T = {{\[}}[0,1],[1,0]], which takes the distances [0,1] to [1,0]
  for (int j = 0; j < n; j++)
    for (int i = 1; i < n; i++)
      a[i][j] = a[i - 1][j] * 5 + j;
}
// [1,-1] forbids the plain interchange that the strides ask for.
void againstTheGrain(int n) {
  // RAN: :[[@LINE+3]]:3: runs=4
  // CHECK: :[[@LINE+2]]:3: remark: part of nest
  // CHECK-NOT: T = {{\[}}[0,1],[1,0]]
  for (int j = 1; j < n; j++)
    for (int i = 0; i < n - 1; i++)
      a[i][j] = a[i + 1][j - 1] * 7 + i;
}
void distributed(int n) {
  // RAN: :[[@LINE+3]]:3: runs=4
  // CHECK: :[[@LINE+2]]:3: remark: part of nest
  // CHECK: note: distributed i
  for (int i = 1; i < n; i++) {
    b[i] = a[1][i] + i;
    c[i] += b[i - 1];
  }
}
void fused(int n) {
  // RAN: :[[@LINE+2]]:3: runs=4
  // CHECK: :[[@LINE+1]]:3: note: fused the loop at line [[@LINE+3]] into the one before it
  for (int i = 0; i < n; i++)
    b[i] += c[i];
  for (int i = 0; i < n; i++)
    c[i] ^= b[i];
  // CHECK-NOT: fused the loop at line [[@LINE+1]]
  for (int i = 0; i < n; i++)
    b[i] = c[i + 1];
}
void timeSteps(int steps, int n) {
  // RAN: :[[@LINE+3]]:3: runs=4
  // CHECK: note: fused the tiles of neighbouring loops, after shifting them
  // CHECK: note: skewed t, i by T =
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      c[i] = b[i - 1] + 2 * b[i + 1];
    for (int i = 1; i < n - 1; i++)
      b[i] = c[i - 1] * 3 + c[i + 1];
  }
}
void shortestPaths(int n) {
  // RAN: :[[@LINE+2]]:3: runs={{[34]}}
  // CHECK: note: split the range of j around the one iteration that the others depend on
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        if (a[i][k] + a[k][j] < a[i][j])
          a[i][j] = a[i][k] + a[k][j];
}

int main(void) {
  for (int i = 0; i < 150; i++)
    for (int j = 0; j < 150; j++)
      a[i][j] = i * 31 + j * j;
  const int sizes[] = {0, 2, 33, 131};
  for (int k = 0; k < 4; k++) {
    const int n = sizes[k];
    wavefront(n), byColumns(n), againstTheGrain(n), distributed(n), fused(n), timeSteps(n / 2, 3 * n), shortestPaths(n / 2);
    showBytes(a, 150 * sizeof *a), SHOW(b), SHOW(c);
  }
}
