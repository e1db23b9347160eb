// Small blocks take deep halos, and compute their neighbours' borders themselves.
// RUN: %compare-with-serial %s --target=mpi --marks
// RUN: %parcc %s --target=mpi --report=text 2>&1 | FileCheck %s
#include <stdio.h>

enum { N = 70, M = 26 };
static unsigned line[2][900], ex[N][N], ey[N][N], hz[N][N], u[M][M][M], v[M][M][M];

// The buffers swap outside the nest, and the stencil is lopsided.
void smooth(int n, const unsigned *in, unsigned *out) {
  // CHECK: :[[@LINE+1]]:3: note: {{.*}}halos grow deeper and rarer
  for (int i = 2; i < n - 1; i++) // expect: parallel
    out[i] = in[i - 2] * 3 + in[i] + in[i + 1] * 5 + i;
}

// A repeated iteration must update its element once, from the old value.
void leapfrog(int steps) {
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < N; i++)
      for (int j = 1; j < N; j++) {
        ex[i][j] += hz[i][j] - hz[i][j - 1];
        if (hz[i][j] % 3 != 0)
          ey[i][j] += hz[i][j] * 7 - hz[i - 1][j] + t;
      }
    for (int i = 0; i < N - 1; i++)
      for (int j = 0; j < N - 1; j++)
        hz[i][j] += ex[i][j + 1] * 3 - ex[i][j] + ey[i + 1][j] - ey[i][j];
  }
}

void relax(int steps) {
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < M - 1; i++)
      for (int j = 1; j < M - 1; j++)
        for (int k = 1; k < M - 1; k++)
          v[i][j][k] = u[i - 1][j + 1][k] + 3 * u[i + 1][j][k - 1] + u[i][j - 1][k] + u[i][j][k + 1];
    for (int i = 1; i < M - 1; i++)
      for (int j = 1; j < M - 1; j++)
        for (int k = 1; k < M - 1; k++)
          u[i][j][k] = v[i][j][k] + 1;
  }
}

unsigned hash(int n, const unsigned *x) {
  unsigned sum = 0;
  for (int i = 0; i < n; i++)
    sum += x[i] * (i + 1);
  return sum;
}

int main(void) {
  for (int t = 0; t < 200; t++) {
    smooth(900, line[t % 2], line[1 - t % 2]);
    // The host changes and reads elements within the margins.
    if (t % 23 == 22)
      line[1 - t % 2][449 + t % 3] += line[1 - t % 2][452];
  }
  hz[35][34] = 1;
  leapfrog(45), leapfrog(30), relax(41);
  printf("%u %u %u %u\n", hash(900, line[0]), hash(N * N, hz[0]), hash(N * N, ey[0]),
         hash(M * M * M, u[0][0]));
}
