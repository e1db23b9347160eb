// The tiles of a wavefront depend on the threads. A sum whose loop they cut must keep its order, or
// its bits would depend on them too.
// RUN: %compare-with-serial %s
// RUN: %parcc %s --report=text 2>&1 | FileCheck %s --implicit-check-not="vector lanes"
#include <stdio.h>

static double c[300][90], u[300], v[300], w[300];

void couple(int n, int m, int steps) {
  // CHECK: :[[@LINE+1]]:3: note: wavefront over t, t+i
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      v[i / 2] += 0.1 * u[i];
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < m - 1; j++) {
        u[i] += 0.01 * c[i - 1][j];
        w[j] += 0.01 * c[i][j + 1];
      }
    for (int i = 1; i < n - 1; i++)
      w[i] -= 0.1 * (u[i] - u[i + 1]);
  }
}

int main(int argc, char **argv) {
  for (int i = 0; i < 300; i++)
    for (int j = 0; j < 90; j++)
      c[i][j] = 1.0 / (1 + i + 3 * j);
  couple(299 + argc, 89 + argc, 8 + argc);
  for (int i = 1; i < 299; i += 7)
    printf("%a %a\n", u[i], w[i]);
}
