// Strides that are known only at run time must keep the elements apart.
// RUN: %compare-with-serial %s --marks --only-rewrite | FileCheck %s
// RUN: %compare-with-serial %s --marks --only-rewrite --target=cuda-emu | FileCheck %s
#include "../support/show.h"
#include <complex.h>
double u[20000], v[20000];
double complex z[5000];

// CHECK: strides.c:[[@LINE+2]]:3: runs=5 parallel_runs=5 fallbacks=4 (cannot confirm that the strides of 'a' keep its elements apart)
void view(int n, int m, double *a, long down, long across) {
  for (int i = 0; i < n; i++) // expect: parallel
    for (int j = 0; j < m; j++)
      a[i * down + j * across] = a[i * down + j * across] / 2 + i - j;
}
// CHECK: strides.c:[[@LINE+2]]:3: runs=2 parallel_runs=2 fallbacks=2 (cannot confirm that the strides of
void smooth(int n, int steps, int pitch, int plane) {
  for (int t = 0; t < steps; t++) { // expect: serial
    for (int k = 1; k < n - 1; k++) // expect: parallel
      for (int j = 1; j < n - 1; j++)
        for (int i = 1; i < n - 1; i++) {
          const int at = i + j * pitch + k * plane;
          v[at] = (u[at - 1] + u[at + 1] + u[at - pitch] + u[at + pitch] + u[at - plane] + u[at + plane]) / 8;
        }
    for (int k = 1; k < n - 1; k++)
      for (int j = 1; j < n - 1; j++)
        for (int i = 1; i < n - 1; i++)
          u[i + j * pitch + k * plane] += v[i + j * pitch + k * plane] / 4;
  }
}
// CHECK: strides.c:[[@LINE+2]]:3: runs=1 parallel_runs=1 fallbacks=1
void conjugate(int n, int down, int across) {
  for (int i = 0; i < n; i++) // expect: parallel
    for (int j = 0; j < n; j++)
      z[i * down + j * across] = conj(z[i * down + j * across]) + i;
}
void carried(int n, int down, int across) {
  for (int i = 1; i < n; i++) // expect: serial
    for (int j = 0; j < n; j++) // expect: parallel
      u[i * down + j * across] += u[(i - 1) * down + j * across] / 2;
}
void spill(int n, int pitch, int plane) {
  for (int k = 0; k < n; k++)
    for (int j = 0; j < n; j++) // expect: serial
      for (int i = 0; i <= pitch; i++) // expect: parallel
        u[k * plane + j * pitch + i] = u[k * plane + j * pitch + i] / 2 + j;
}

int main(void) {
  for (int i = 0; i < 20000; i++)
    u[i] = i % 37, z[i % 5000] = i % 5 + i % 7 * I;
  view(30, 20, u, 20, 1), view(30, 20, u, 1, 30), view(30, 20, u + 9000, -39, 2), SHOW(u);
  view(1, 20, u, 0, 3), view(0, 20, u, 0, 0), SHOW(u);
  view(30, 20, u, 19, 1), view(30, 20, u, 5, 5), view(30, 20, u, 0, 1), view(30, 20, u + 9000, 38, -2), SHOW(u);
  smooth(20, 3, 20, 400), smooth(20, 5, 500, 24), SHOW(u), smooth(20, 2, 17, 400), smooth(20, 2, 20, 300), SHOW(u);
  conjugate(40, 1, 40), conjugate(40, 39, 1), SHOW(z), carried(50, 2, 100), spill(9, 40, 400), SHOW(u);
}
