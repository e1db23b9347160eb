// Stencils are tiled in time, in one, two and three dimensions, also through swapped buffers.
// RUN: %parcc %s --report=text 2>&1 | FileCheck %s
// RUN: %compare-with-serial %s --marks
// RUN: %compare-with-serial %s --marks --target=cuda-emu
#include "../support/show.h"
unsigned u[120000], v[120000];

unsigned *plane(int steps, int n, int m, unsigned *now, unsigned *next) {
  // CHECK: :[[@LINE+1]]:3: note: wavefront over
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
  // CHECK: :[[@LINE+1]]:3: note: wavefront over t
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
  const int shapes[][3] = {{0, 5, 5}, {1, 3, 3}, {70, 9, 11}, {5, 70, 600}};
  for (int k = 0; k < 4; k++) {
    const int steps = shapes[k][0], n = shapes[k][1], m = shapes[k][2];
    printf("%d\n", plane(steps, n, m, u, v) == u);
    volume(steps / 3, n % 47, (void *)u, (void *)v), withBorder(n, m);
    SHOW(u), SHOW(v);
  }
}
