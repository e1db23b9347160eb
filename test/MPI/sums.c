// Sums into arrays run across the ranks, with the same bits for any number of them.
// RUN: %compare-with-serial %s --target=mpi --tolerance=1e-10 --marks
// RUN: %parcc %s --target=mpi --report=text 2>&1 | FileCheck %s
#include <float.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 200000, ROWS = 900, COLUMNS = 70 };

// Its range is an estimate: the caller has fewer than 256 bins.
void histogram(int n, const unsigned char *keys, int *counts) {
  // CHECK: :[[@LINE+1]]:3: note: {{.*}}'counts' has a copy for each chunk: one message from each rank to rank 0, and 4 bytes for each element of each copy
  for (int i = 0; i < n; i++) // expect: parallel
    counts[keys[i]]++;
}

double weigh(int n, const unsigned char *keys, const double *x, double *sums, double *halves) {
  double total = 1;
  // CHECK: :[[@LINE+1]]:3: note: {{.*}}'total' is merged in a tree: two messages for each rank, and 8 bytes
  for (int i = 0; i < n; i++) { // expect: parallel
    sums[keys[i] & 15] += x[i];
    total += x[i];
    halves[i] = x[i] / 2;
  }
  return total;
}

// It overwrites its terms, so they cannot be summed again.
void drain(int n, const unsigned char *keys, double *x, double *sums) {
  for (int i = 0; i < n; i++) { // expect: parallel
    sums[keys[i] & 15] += x[i];
    x[i] /= 3;
  }
}

static double a[ROWS][COLUMNS], y[COLUMNS], z[ROWS];
void normalEquations(int steps) {
  for (int t = 0; t < steps; t++)
    for (int i = 0; i < ROWS; i++) {
      double dot = t;
      for (int j = 0; j < COLUMNS; j++)
        dot += a[i][j] * j;
      for (int j = 0; j < COLUMNS; j++)
        y[j] += a[i][j] * dot;
      z[i] = dot;
    }
}

int main(void) {
  unsigned char *keys = malloc(N);
  double *x = malloc(N * sizeof(double)), *halves = calloc(N, sizeof(double));
  double *sums = calloc(16, sizeof(double));
  int *counts = calloc(20, sizeof(int));
  for (int i = 0; i < N; i++)
    keys[i] = i % 1000 * 7 % 20, x[i] = 1.0 / (i % 97 + 3);
  for (int n = N; n > 0; n /= 30) {
    histogram(n, keys, counts);
    const double total = weigh(n, keys, x, sums, halves);
    drain(n, keys, x, sums);
    printf("%d %d %.17g %.17g %.17g\n", counts[0], counts[19], total, sums[0], sums[15]);
  }

  // The second half overflows on its own, but not after the first. Rank 0 then sums again, and must
  // not take over what the others have stored.
  for (int i = 0; i < N; i++)
    keys[i] = 3, x[i] = i == 0 ? -DBL_MAX : i >= N - 2 ? 0.75 * DBL_MAX : i;
  const double total = weigh(N, keys, x, sums, halves);
  printf("%.9g %.9g %g %g\n", total, sums[3], halves[N / 2], halves[N - 3]);

  for (int i = 0; i < ROWS; i++)
    for (int j = 0; j < COLUMNS; j++)
      a[i][j] = 1.0 / (i + j + 1);
  normalEquations(3);
  printf("%.17g %.17g %.17g\n", y[0], y[COLUMNS - 1], z[ROWS - 1]);
  free(keys), free(x), free(halves), free(sums), free(counts);
}
