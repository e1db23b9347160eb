// Wavefronts whose iterations use work arrays and variables of their own.
// RUN: %compare-with-serial %s --fp=strict | FileCheck %s
// RUN: %compare-with-serial %s --target=cuda-emu
// RUN: %parcc %s 2>&1 | FileCheck %s --check-prefix=REPORT
#include "../support/show.h"
enum { N = 70, M = 45, K = 20 };
double grid[N][M][K], work[K];

// CHECK: wavefronts.c:[[@LINE+3]]:3: runs=2 parallel_runs=2 fallbacks=0
// REPORT: wavefronts.c:[[@LINE+2]]:3: note: wavefront over i, j, run as a pipeline of whole iterations
void forwards(int n, int m) {
  for (int i = 1; i < n; i++)
    for (int j = 1; j < m; j++) {
      double carry = 0;
      for (int k = 0; k < K; k++)
        work[k] = carry = (grid[i - 1][j][k] + grid[i][j - 1][k] + carry) / 3;
      for (int k = 0; k < K; k++)
        grid[i][j][k] = (carry = (carry + work[K - 1 - k]) / 2) + grid[i][j][k] / 4;
    }
}
// CHECK: wavefronts.c:[[@LINE+3]]:3: runs=1 parallel_runs=1 fallbacks=0
// REPORT: wavefronts.c:[[@LINE+2]]:3: note: wavefront over i_negated, i_negated+j_negated, run as a pipeline of whole iterations
void backwardsAndSkewed(int n, int m, int length) {
  for (int i = n - 2; i >= 0; i--)
    for (int j = m - 2; j > 0; j--) {
      double own[length], carry = 1;
      for (int k = 0; k < length; k++)
        own[k] = carry = (grid[i + 1][j - 1][k] + grid[i][j + 1][k] + carry) / 3;
      for (int k = 0; k < length; k++)
        grid[i][j][k] = carry = (carry + own[length - 1 - k]) / 2 + k;
    }
}
// CHECK-NOT: parallel_runs={{[1-9]}}
// REPORT-NOT: whole iterations
// The work array passes a value from the end of one row to the start of the next.
void leaks(int n, int m) {
  for (int i = 1; i < n; i++)
    for (int j = 1; j < m; j++) {
      double carry = work[0];
      for (int k = 0; k < K; k++)
        work[k] = carry = (grid[i - 1][j][k] + grid[i][j - 1][k] + carry) / 3;
      for (int k = 0; k < K; k++)
        grid[i][j][k] = carry = (carry + work[K - 1 - k]) / 2;
    }
}
// The last iteration is not in the last tile, and `work` keeps what it leaves.
void triangle(int m) {
  for (int i = 1; i < m - 1; i++)
    for (int j = 1; j < m - i; j++) {
      double carry = 0;
      for (int k = 0; k < K; k++)
        work[k] = carry = (grid[i - 1][j][k] + grid[i][j - 1][k] + carry) / 3;
      for (int k = 0; k < K; k++)
        grid[i][j][k] = carry = (carry + work[K - 1 - k]) / 2 + i;
    }
}

int main(void) {
#pragma parcc off
  for (int i = 0; i < N * M * K; i++)
    grid[i / K / M][i / K % M][i % K] = i % 23;
  forwards(N, M);
  SHOW(work);
  forwards(2, 9);
  SHOW(grid), SHOW(work);
  backwardsAndSkewed(N, M, K);
  SHOW(grid);
  leaks(N, M);
  triangle(M);
  SHOW(grid), SHOW(work);
}
