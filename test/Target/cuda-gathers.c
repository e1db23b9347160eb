// Behind a plain pointer, a first pass on the host finds what a kernel needs of an indexed array.
// RUN: %compare-with-serial %s --target=cuda-emu --fp=strict | FileCheck %s
// RUN: %parcc %s --target=cuda 2>&1 | FileCheck %s --check-prefix=REPORT
// RUN: %parcc %s 2>&1 | not grep "first pass"
#include <stdio.h>
#include <stdlib.h>

void multiply(int n, const int *starts, const int *columns, const double *values, const double *x,
              double *y) {
  // CHECK: .c:[[@LINE+2]]:3: runs=3 parallel_runs=2 fallbacks=2 ({{.*}}'x' does not overlap 'y')
  // REPORT: .c:[[@LINE+1]]:3: note: checked at run time: a first pass finds the range
  for (int i = 0; i < n; i++) {
    double sum = 0;
    for (int k = starts[i]; k < starts[i + 1]; k++)
      sum += values[k] * x[columns[k]];
    y[i] = sum;
  }
}

// Its indices are negative, or far out of range where the test leaves them out.
void guarded(int n, const int *next, const double *middle, double *y) {
  // CHECK: .c:[[@LINE+1]]:3: runs=1 parallel_runs=1
  for (int i = 0; i < n; i++)
    y[i] = next[i] < n ? middle[next[i]] * y[i] + 1 : 0;
}

// The pass makes one round, however many the solver makes.
int solve(int n, const int *next, double *x, double *y) {
  int rounds = 0;
  // CHECK: .c:[[@LINE+1]]:3: runs=1 parallel_runs=1
  while (1) {
    double change = 0;
    for (int i = 0; i < n; i++) {
      y[i] = 0.25 * (x[i] + x[next[i]]);
      change = y[i] > change ? y[i] : change;
    }
    rounds++;
    if (change < 0.5)
      break;
    for (int i = 0; i < n; i++)
      x[i] = y[i];
  }
  return rounds;
}

// Each buffer is measured in the first step that reads it.
void swapping(int n, int steps, const int *next, double *x, double *y) {
  // CHECK: .c:[[@LINE+1]]:3: runs=2 parallel_runs=2
  for (int step = 0; step < steps; step++) {
    for (int i = 0; i < n; i++)
      y[i] = 0.5 * (x[i] + x[next[i]]);
    double *other = x;
    x = y, y = other;
  }
}

// No round gets as far as `late`, which cannot be read.
void endsAtOnce(int n, const int *late, double *x, double *y) {
  while (1) {
    double change = 0;
    for (int i = 0; i < n; i++)
      change = x[i] > change ? x[i] : change;
    if (change < 1e9)
      break;
    for (int i = 0; i < n; i++)
      y[i] = 0.25 * (x[i] + x[late[i]]);
  }
}

// The steps write the indices, so each step measures them again.
void drift(int n, int steps, int *next, const double *x, double *y) {
  for (int step = 0; step < steps; step++) {
    // CHECK: .c:[[@LINE+1]]:5: runs=3 parallel_runs=3
    for (int i = 0; i < n; i++)
      y[i] += 2 * x[next[i]];
    // CHECK: .c:[[@LINE+1]]:5: runs=3 parallel_runs=3
    for (int i = 0; i < n; i++)
      next[i] += 100;
  }
}

// A GPU may fuse the product and the sum, and so reach another element than the host's pass.
void sample(int n, const float *at, const double *x, double *y) {
  // REPORT: .c:[[@LINE+1]]:3: note: on CPU threads, as how much of 'x' to copy
  for (int i = 0; i < n; i++)
    y[i] = x[(int)(at[i] * 0.3f + 0.5f)] / (y[i] + 1);
}

// The sums might replace the starts, which is checked before the pass follows them.
void count(int n, const int *starts, const int *columns, const int *marks, int *sums) {
  // CHECK: .c:[[@LINE+1]]:3: runs={{[12]}} parallel_runs=1 fallbacks={{[12]}} ({{.*}}'starts' does not overlap 'sums')
  for (int i = 0; i < n; i++) {
    int sum = 0;
    for (int k = starts[i]; k < starts[i + 1]; k++)
      sum += marks[columns[k]] * marks[columns[k]] % 3 / (k + 1);
    sums[i] = sum;
  }
}

struct Item {
  int partner, load, score;
};

// The pass may read a field that the loop leaves alone.
void rate(int n, struct Item *items) {
  // CHECK: .c:[[@LINE+1]]:3: runs=1 parallel_runs=1
  for (int i = 0; i < n; i++)
    if (items[i].partner >= 0)
      items[i].score = items[items[i].partner].load / (items[i].load + 1);
}

void rateThenLink(int n, struct Item *items, const int *loads) {
  // REPORT: .c:[[@LINE+1]]:3: note: on CPU threads, as how much of 'loads' to copy
  for (int i = 0; i < n; i++) {
    items[i].partner = items[i].load;
    items[i].score = loads[items[i].partner] / (loads[items[i].score] + 1);
  }
}

enum { N = 500 };

#pragma parcc off
static void show(const double *y) {
  double sum = 0;
  for (int i = 0; i < N; i++)
    sum = sum * 0.999 + y[i];
  printf("%a\n", sum);
}

#pragma parcc off
int main(void) {
  int *starts = calloc(N + 1, sizeof(int)), *empty = calloc(N + 1, sizeof(int));
  int *columns = malloc(4 * N * sizeof(int)), *next = malloc(N * sizeof(int));
  double *values = malloc(4 * N * sizeof(double)), *x = malloc(2 * N * sizeof(double));
  double *y = calloc(N, sizeof(double));
  for (int i = 0; i < N; i++) {
    starts[i + 1] = starts[i] + i % 5;
    next[i] = i % 7 ? i * 13 % N - N / 2 : 2000000000;
    x[i] = i % 11, x[N + i] = i % 3;
  }
  for (int k = 0; k < 4 * N; k++)
    columns[k] = k * 17 % N, values[k] = k % 9;
  multiply(N, starts, columns, values, x, y), show(y);
  guarded(N, next, x + N / 2, y), show(y);
  multiply(N, starts, columns, values, y, y), show(y);
  multiply(N, empty, NULL, NULL, NULL, y), show(y);
  printf("%d\n", solve(N, columns, x, y)), show(y);
  swapping(N, 1, columns, x, y), swapping(N, 7, columns, x, y), show(y);
  endsAtOnce(N, NULL, x, y);
  count(N, starts, columns, columns, next);
  printf("%d\n", next[1] + next[N - 1]);
  // Each start is far out of range until the row before it has replaced it.
  for (int i = 2; i <= N; i++)
    empty[i] = 2000000000;
  count(N - 1, empty, columns, columns, empty + 2);
  drift(N, 3, columns, x, y), show(y);

  static struct Item items[N];
  for (int i = 0; i < N; i++)
    items[i] = (struct Item){i % 3 ? N - 1 - i : -2000000000, i, 0};
  rate(N, items);
  printf("%d %d\n", items[1].score, items[20].score);
}
