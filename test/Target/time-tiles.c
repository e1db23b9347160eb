// Stencils are tiled in time, in one, two and three dimensions, also through swapped buffers.
// RUN: %parcc %s --report=text 2>&1 | FileCheck %s
// RUN: %compare-with-serial %s --marks
// RUN: %parcc %s -o %t && env PARCC_FORCE=1 PARCC_NUM_THREADS=1 %t > %t.out
// RUN: env PARCC_FORCE=1 PARCC_NUM_THREADS=12 %t | diff %t.out -
// RUN: %compare-with-serial %s --marks --target=cuda-emu
#include "../support/show.h"
unsigned u[120000], v[120000];

unsigned *plane(int steps, int n, int m, unsigned *now, unsigned *next) {
  // CHECK: :[[@LINE+1]]:3: note: tiled t in trapezoids
  for (int t = 0; t < steps; t++) { // expect: serial
    for (int i = 1; i < n - 1; i++) // expect: parallel
      for (int j = 1; j < m - 1; j++)
        next[i * m + j] = now[(i - 1) * m + j] + 2 * now[(i + 1) * m + j] + 3 * now[i * m + j - 1] + now[i * m + j + 1];
    unsigned *old = now;
    now = next, next = old;
  }
  return now;
}
void volume(int steps, int n, unsigned a[n][n][n], unsigned b[n][n][n]) {
  // CHECK: :[[@LINE+1]]:3: note: tiled t in trapezoids
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++) // expect: parallel
      for (int j = 1; j < n - 1; j++)
        for (int k = 1; k < n - 1; k++)
          b[i][j][k] = a[i - 1][j][k] + a[i + 1][j][k] * 3 + a[i][j - 1][k] + a[i][j + 1][k] + a[i][j][k - 1] + a[i][j][k + 1];
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        for (int k = 1; k < n - 1; k++)
          a[i][j][k] += b[i][j][k];
  }
}
// Each step reaches further to one side than to the other.
void line(int steps, int n) {
  // CHECK: :[[@LINE+1]]:3: note: tiled t in trapezoids
  for (int t = 0; t < steps; t++) {
    for (int i = 3; i < n - 1; i++) // expect: parallel
      v[i] = u[i - 3] + 5 * u[i] + u[i + 1];
    for (int i = 3; i < n - 1; i++)
      u[i] = v[i] ^ t;
  }
}
// In place, a point needs its neighbour of the same step, so no two tiles can start together.
void inPlace(int steps, int n, int m) {
  // CHECK: :[[@LINE+1]]:3: note: wavefront over
  for (int t = 0; t < steps; t++)
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < m - 1; j++)
        u[i * m + j] += u[(i - 1) * m + j] + 3 * u[(i + 1) * m + j] + u[i * m + j - 1] + u[i * m + j + 1];
}
// The test of the border leaves the innermost loop.
void withBorder(int n, int m) {
  for (int i = 0; i < n; i++) // expect: parallel
    for (int j = 0; j < m; j++)
      if (i == 0 || j == 0 || i == n - 1 || j == m - 1)
        v[i * m + j] = 1;
      else
        v[i * m + j] = u[(i - 1) * m + j] + u[i * m + j + 1];
}

int main(void) {
  for (int i = 0; i < 120000; i++)
    u[i] = i * 29 % 257;
  const int shapes[][3] = {{0, 5, 5}, {1, 3, 3}, {70, 9, 11}, {5, 70, 600}, {40, 187, 30}};
  for (int k = 0; k < 5; k++) {
    const int steps = shapes[k][0], n = shapes[k][1], m = shapes[k][2];
    printf("%d\n", plane(steps, n, m, u, v) == u);
    volume(steps / 3, n % 47, (void *)u, (void *)v), withBorder(n, m);
    line(steps, n * m), inPlace(steps, n, m);
    SHOW(u), SHOW(v);
  }
}
