// Updates through plain pointers, at subscripts that depend on data.
// RUN: %compare-with-serial --only-rewrite %s --marks | FileCheck %s --check-prefixes=CHECK,THREADS
// RUN: %compare-with-serial --only-rewrite %s --marks --target=cuda-emu | FileCheck %s
// RUN: %compare-with-serial --only-rewrite %s -- -fsanitize=address,undefined -fno-sanitize-recover=all
#include "../support/show.h"
#include <math.h>
#include <stdlib.h>
enum { N = 20000, SIDE = 32, BINS = SIDE * SIDE };

// CHECK: scatters.c:[[@LINE+2]]:3: runs=1 parallel_runs=1 fallbacks=1 (cannot confirm that
void guarded(int n, const int *x, const int *y, int w, int h, int *count) {
  for (int i = 0; i < n; i++) { // expect: parallel
    const int column = x[i] - 3, row = y[i] - 3, at = row * w + column;
    if (column < 0 || column >= w || (unsigned)row >= (unsigned)h)
      continue;
    count[at]++;
  }
}
// CHECK: scatters.c:[[@LINE+2]]:3: runs=1 parallel_runs=1 fallbacks=0
void clamped(int n, const double *x, int bins, long *count) {
  for (int i = 0; i < n; i++) { // expect: parallel
    int bin = (int)(exp(x[i]) * 20) - 30;
    if (bin < 0)
      bin = 0;
    else if (bin >= bins)
      bin = bins - 1;
    count[bin] += i;
  }
}
// The test is of a value that the subscript no longer has.
void changedSince(int n, const double *x, const int *step, int bins, long *count) {
  for (int i = 0; i < n; i++) { // expect: serial
    int bin = (int)(exp(x[i]) * 20);
    if (bin >= 0 && bin < bins) {
      bin += step[i];
      count[bin] += bin;
    }
  }
}
// CHECK: scatters.c:[[@LINE+2]]:3: runs=3 parallel_runs=3 fallbacks={{[12]}} (cannot confirm that
void pairs(int n, const int *from, const int *to, const double *x, double *force) {
  for (int e = 0; e < n; e++) { // expect: parallel
    const int a = from[e], b = to[e];
    const double apart = x[a] - x[b];
    if (apart * apart < 2) {
      const double push = floor(64 * exp(apart));
      force[2 * a] += push, force[2 * a + 1] += 1;
      force[2 * b] -= push;
    }
  }
}
// The first pass must not follow an index that the loop skips.
// CHECK: scatters.c:[[@LINE+2]]:3: runs=1 parallel_runs=1 fallbacks=0
void skipping(int n, const int *slot, const int *node, const double *x, double *sum) {
  for (int i = 0; i < n; i++) // expect: parallel
    if (slot[i] >= 0)
      sum[node[slot[i]]] += floor(16 * cos(x[i]));
}
// An update may repair `slot` before the loop follows it, so no first pass may.
void repairing(int n, const int *slot, const int *node, const double *x, int *sum) {
  for (int i = 0; i < n; i++) // expect: serial
    sum[node[slot[i]]] -= (int)(cos(x[i] - x[i]) * (1 << 28));
}
// THREADS: scatters.c:[[@LINE+2]]:3: runs=1 parallel_runs=1 fallbacks=2 (cannot confirm that the rows of
void nearest(int n, int k, int dims, const double *x, double **centre, double **sum, int *size) {
  for (int i = 0; i < n; i++) { // expect: parallel on threads
    int best = -1;
    double least = 1e300;
    for (int c = 0; c < k; c++) {
      double distance = 0;
      for (int d = 0; d < dims; d++)
        distance += fabs(x[i * dims + d] - centre[c][d]);
      if (distance < least)
        least = distance, best = c;
    }
    size[best]++;
    for (int d = 0; d < dims; d++)
      sum[best][d] += x[i * dims + d];
  }
}
// THREADS: scatters.c:[[@LINE+2]]:3: runs=1 parallel_runs=1 fallbacks=0
void labelled(int n, const int *label, const int *x, int **sum) {
  for (int i = 0; i < n; i++) // expect: parallel on threads
    for (int d = 1; d < 4; d++)
      sum[label[i]][d] += x[i] * d;
}
// The sums are also read.
void feedsBack(int n, const int *label, int **sum) {
  for (int i = 0; i < n; i++) // expect: serial
    sum[label[i]][0] += sum[label[i]][1]++;
}

int xs[N], ys[N], slots[N], counts[BINS], cells[64][4];
long wide[BINS];
double values[N], forces[2 * BINS], centres[8][4], sums[10][4];

#pragma parcc off
static void fill(void) {
  for (int i = 0; i < N; i++) {
    xs[i] = i * 31 % 41, ys[i] = i * 17 % 43;
    slots[i] = i % 5 ? i * 7 % N : -(1 << 30);
    values[i] = i * 13 % 29 / 8.0;
  }
  for (int i = 0; i < 32; i++)
    centres[i / 4][i % 4] = i * 5 % 7 / 2.0;
}

int main(void) {
  fill();
  guarded(N, xs, ys, SIDE, SIDE, counts);
  SHOW(counts);
  clamped(N, values, 100, wide);
  changedSince(N, values, xs, 100, wide);
  SHOW(wide);
  pairs(N, xs, ys, values, forces);
  pairs(N, xs, ys, values + 50, forces + 500);
  pairs(N / 2, ys, xs, values, forces + 1);
  pairs(N, xs, ys, forces + 60, forces);
  skipping(N, slots, xs, values, forces);
  SHOW(forces);
  int chain[] = {0, 1 << 28, 1 << 28}, nodes[] = {1, 2};
  repairing(2, chain, nodes, values, chain);
  SHOW(chain);

  struct { double *before, *rows[8]; } centre = {0}, sum = {0};
  int *rows[64];
#pragma parcc off
  for (int c = 0; c < 64; c++)
    centre.rows[c % 8] = centres[c % 8], sum.rows[c % 8] = sums[7 - c % 8], rows[c] = cells[63 - c];
  nearest(N / 4, 8, 4, values, centre.rows, sum.rows, counts + 1);
  SHOW(sums), SHOW(counts);
  sum.rows[3] = sum.rows[5] + 1;
  nearest(N / 4, 8, 4, values, centre.rows, sum.rows, counts + 1);
  sum.rows[3] = centre.rows[2];
  nearest(N / 4, 8, 4, values, centre.rows, sum.rows, counts + 1);
  SHOW(sums), SHOW(centres);
  labelled(N, xs, ys, rows + 5);
  feedsBack(N, xs, rows);
  SHOW(cells);
  guarded(N, xs, ys, SIDE, SIDE, ys + 40);
  SHOW(ys);
}
