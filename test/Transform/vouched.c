// The pragma sets iterations apart. It neither shares an iteration's own arrays, nor lets a load
// pass a store of its iteration.
// RUN: %parcc --only-rewrite %s --report=text 2>&1 | FileCheck %s --implicit-check-not="a bug in parcc"
// RUN: %compare-with-serial --only-rewrite %s --marks
// RUN: %compare-with-serial --only-rewrite %s --marks --target=cuda-emu
#include "../support/show.h"
#define KERNEL __attribute__((noipa))
enum { N = 600 };
int order[N], same[N], counts[N], totals[N];
double data[2 * N], results[N], bins[N], matrix[N][50], *rows[N];

KERNEL void ownArray(int n, int m) {
  // CHECK: :[[@LINE+2]]:3: remark: parallelized{{.*}}private work
#pragma parcc independent
  for (int i = 0; i < n; i++) { // expect: parallel
    double work[m], value = 0;
    for (int j = 0; j < m; j++)
      work[order[j]] = data[i + j];
    for (int j = 0; j < m; j++)
      value = value / 2 + work[j];
    results[i] = value;
  }
}

KERNEL void shrinkingBound(int *to, const int *length, int n) {
#pragma parcc independent
  for (int i = 0; i < n; i++) // expect: parallel on threads
    for (int k = 0; k < length[i]; k++)
      to[same[i]]--, results[i] += k;
}

KERNEL void finalCounter(int *to, const int *length, int n) {
  // CHECK: :[[@LINE+2]]:3: remark: left serial: a store of the same iteration, through another pointer, may change 'length[i]'
#pragma parcc independent
  for (int i = 0; i < n; i++) { // expect: serial
    int k;
    for (k = 0; k < length[i]; k++)
      to[same[i]]--;
    results[i] = k;
  }
}

KERNEL void scans(int *to, const int *from, int n) {
  int sum = 0;
#pragma parcc independent
  for (int i = 0; i < n; i++) { // expect: serial on threads
    to[same[i]] = i % 3;
    totals[i] = sum += from[i];
  }
  SHOW(totals);
#pragma parcc independent
  for (int i = 0; i < n; i++) { // expect: parallel on threads
    sum += from[i];
    to[same[i]] = sum;
  }
}

// It is no error that the sum keeps its order.
KERNEL void runningSum(double *to, const double *from, int n) {
  double sum = 0;
#pragma parcc independent
  for (int i = 0; i < n; i++) { // expect: serial
    to[same[i]] = 0.1 * i;
    results[i] = sum += from[i];
  }
  SHOW(results);
  double best = 1e9, label = 0;
#pragma parcc independent
  for (int i = 0; i < n; i++) { // expect: serial
    if (data[i] < best)
      best = data[i], label = from[order[i]];
    to[order[i]] = sum += data[i];
  }
  printf("%a\n", label);
}

KERNEL int labelOfBest(int *to, double *other, const int *labels, int n) {
  double best = 1e9;
  int label = 0;
#pragma parcc independent
  for (int i = 0; i < n; i++) { // expect: serial on threads
    if (data[i] < best)
      best = data[i], label = labels[order[i]];
    to[order[i]] = -7;
  }
  printf("%d\n", label);
#pragma parcc independent
  for (int i = 0; i < n; i++) { // expect: parallel on threads
    if (-data[i] < best)
      best = -data[i], label = labels[order[i]];
    other[order[i]] = -7;
  }
  return label;
}

// The other pointer would not see the updates of a copy.
KERNEL void accumulate(const double *from, int n) {
#pragma parcc independent
  for (int i = 0; i < n; i++) { // expect: parallel on threads
    bins[order[i]] += data[i];
    results[i] = from[order[i]];
  }
}

KERNEL void lagging(double *to, const double *from, int n) {
  double previous = 0;
#pragma parcc independent
  for (int i = 0; i < n; i++) { // expect: serial on threads
    const double value = from[i];
    to[same[i]] = value - previous;
    previous = value;
  }
}

// The size cannot be found before the loop.
KERNEL void sizeFromData(int *to, const int *length, int n) {
#pragma parcc independent
  for (int i = 0; i < n; i++) { // expect: serial
    to[same[i]] = 500 + i % 9;
    const int m = length[i];
    double work[m];
    work[0] = 1;
    for (int j = 1; j < m; j++)
      work[j] = work[j - 1] / 2 + data[i + j];
    results[i] = work[m - 1];
  }
}

KERNEL void unlistedRows(double **to, double **from, const int *at, int n) {
#pragma parcc independent
  for (int i = 0; i < n; i++) // expect: parallel on threads
    for (int j = 1; j < 50; j++)
      to[at[i]][j] = from[at[i]][j - 1] + 1;
}

KERNEL void replacedRows(double **to, double **from, int n) {
#pragma parcc independent
  for (int i = 0; i < n; i++) { // expect: serial
    const double *row = from[i];
    to[same[i]] = data;
    results[i] = row[7];
  }
}

#pragma parcc off
int main(void) {
  for (int i = 0; i < N; i++) {
    order[i] = i * 7 % N, same[i] = i, counts[i] = i % 90, rows[i] = matrix[i];
    data[i] = data[N + i] = (i + 9) * 37 % 101;
  }
  ownArray(N, N), SHOW(results);
  shrinkingBound(counts, counts, N), SHOW(results);
  finalCounter(counts, counts, N), SHOW(results);
  scans(counts, counts, N), SHOW(counts);
  printf("%d\n", labelOfBest(counts, results, counts, N));
  accumulate(bins, N), SHOW(results);
  lagging(bins, bins, N), SHOW(bins);
  runningSum(bins, bins, N), SHOW(results);
  sizeFromData(counts, counts, N), SHOW(results);
  unlistedRows(rows, rows, order, N), SHOW(matrix);
  replacedRows(rows, rows, N), SHOW(results);
}
