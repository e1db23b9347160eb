// An inspector finds which iterations meet by way of index arrays, and those keep their order.
// RUN: %compare-with-serial --marks %s | FileCheck %s
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

enum { SIDE = 12, N = SIDE * SIDE * SIDE };
static int *row, *column, *target;
static double *x;

static void show(void) {
  double sum = 0;
  for (int i = 0; i < N; i++) {
    sum = sum * 0.999 + x[i];
    x[i] = i % 7;
  }
  printf("%a\n", sum);
}
static double fold(double value, int depth) { return depth ? fold(value / 3 + 1, depth - 1) : value; }

static void sweeps(void) {
  // CHECK: index-arrays.c:[[@LINE+1]]:3: runs=3 parallel_runs=3
  for (int i = 0; i < N; i++) { // expect: nest
    double sum = 1;
    for (int k = row[i]; k < row[i + 1]; k++)
      sum += 0.15 * x[column[k]];
    x[i] = sum;
  }
  // CHECK: index-arrays.c:[[@LINE+1]]:3: runs=3 parallel_runs=3
  for (int i = N - 1; i >= 0; i--) // expect: nest
    for (int k = row[i]; k < row[i + 1]; k++) {
      const int other = column[k];
      if (x[i] > 2)
        x[other] = 0.5 * x[other] + 1;
    }
}

static void permute(void) {
  // CHECK: index-arrays.c:[[@LINE+1]]:3: runs=2 parallel_runs=2
  for (int i = 0; i < N; i++) // expect: parallel
    if (target[i] >= 0)
      x[target[i]] = fold(i, 5);
}

static void corners(int cell, int *nodes) {
  for (int corner = 0; corner < 4; corner++)
    nodes[corner] = target[(cell + corner * corner) % N];
}
static double assemble(void) {
  double energy = 0;
  // CHECK: index-arrays.c:[[@LINE+1]]:3: runs=1 parallel_runs=1
  for (int cell = 0; cell < N; cell++) { // expect: nest
    int nodes[4];
    corners(cell, nodes);
    const double push = fold(cell, 9);
    for (int corner = 0; corner < 4; corner++) {
      const int node = nodes[corner];
      assert(node < N);
      if (push > 1.51)
        x[node] = x[node] * 0.5 + push;
    }
    energy += cell & 3;
  }
  return energy;
}

// The loop changes its own indices, which no inspection can foresee.
static void relink(int *next, unsigned char *bytes) {
  // CHECK: index-arrays.c:[[@LINE+1]]:3: {{.*}}fallbacks=1 (cannot confirm that it leaves its index arrays alone
  for (int i = 0; i < N - 1; i++) // expect: nest
    bytes[sizeof *next * (next[i] + 1)] = fold(i, 2) > 1e9 ? 0 : i * 7 % 100;
}

int main(void) {
  row = malloc((N + 1) * sizeof *row), column = malloc(6 * N * sizeof *column);
  target = malloc(N * sizeof *target), x = calloc(N, sizeof *x);
  int used = 0;
  for (int i = 0; i < N; i++) {
    row[i] = used;
    for (int stride = 1; stride < N; stride *= SIDE) {
      if (i / stride % SIDE > 0)
        column[used++] = i - stride;
      if (i / stride % SIDE < SIDE - 1)
        column[used++] = i + stride;
    }
    target[i] = i * 5 % N;
  }
  row[N] = used;
  sweeps(), sweeps(), show();
  // The schedule of the last calls no longer holds.
  for (int k = 0; k < used; k++)
    column[k] = k * 37 % N;
  sweeps(), show();
  permute(), show();
  printf("%g\n", assemble()), show();
  for (int i = 0; i < N; i++)
    target[i] = i % 3 ? i % 50 : -1;
  permute(), show();
  int *links = calloc(N, sizeof *links);
  for (int i = 0; i < N; i++)
    links[i] = i % (N - 1);
  relink(links, (void *)links);
  for (int i = 0; i < N; i++)
    x[i] = links[i];
  show();
  return 0;
}
