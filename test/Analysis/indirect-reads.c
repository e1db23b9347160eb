// Reads through plain pointers, of unknown extent, are checked as they happen.
// RUN: %compare-with-serial %s --marks | FileCheck %s
#include "../support/show.h"
#include <math.h>
#include <stdlib.h>
enum { N = 500 };
unsigned pool[6 * N];
int starts[N + 1], columns[3 * N];

void sparse(int n, const int *start, const int *column, const unsigned *value, const unsigned *x, unsigned *y) {
  // CHECK: :[[@LINE+1]]:3: {{.*}}fallbacks=2 {{.*}}an indirect read overlaps
  for (int i = 0; i < n; i++) { // expect: parallel
    unsigned sum = y[i];
    for (int k = start[i]; k < start[i + 1]; k++)
      sum += value[k] * x[column[k]];
    y[i] = sum;
  }
}
// A read that the loop does not make raises no alarm.
void gather(int n, const int *at, const unsigned *from, unsigned *to) {
  // CHECK: :[[@LINE+1]]:3: {{.*}}fallbacks=1
  for (int i = 0; i < n; i++) // expect: parallel
    to[i] += at[i] < n ? from[at[i]] : 7;
}
void total(int n, const int *at, const unsigned *from, unsigned *sum) {
  // CHECK: :[[@LINE+1]]:3: {{.*}}fallbacks=1
  for (int i = 0; i < n; i++) // expect: parallel
    *sum += from[at[i]];
}
// The pointer outlives the counter that it was computed from.
void afterSearch(int n, const unsigned *table, unsigned *restrict out) {
  for (int i = 0; i < n; i++) {
    const unsigned *match;
    for (int j = 0; j < 50; j++)
      if (columns[j] == i) {
        match = &table[j];
        goto found;
      }
    continue;
  found:
    out[i] = match[1];
  }
}

// The loop that tests beforehand must not follow an index that the nest has yet to replace.
void tested(int n, const int *at, const int *from, const unsigned *table, int *to) {
  // CHECK: :[[@LINE+1]]:3: {{.*}}fallbacks=1 {{.*}}an indirect read overlaps
  for (int i = 0; i < n; i++) { // expect: parallel
    if (table[from[at[i]]] == 0)
      abort();
    to[i] = sin(i) + 2;
  }
}

int main(void) {
  for (int i = 0; i < 6 * N; i++)
    pool[i] = i * i + 1;
  for (int i = 0; i < 3 * N; i++)
    columns[i] = i * 37 % N, starts[i / 3 + 1] = i + 1;
  unsigned *values = pool, *x = pool + 3 * N, *y = pool + 4 * N;
  sparse(N, starts, columns, values, x, y), SHOW(pool);
  sparse(N, starts, columns, values, x, x), SHOW(pool);
  sparse(N, starts, columns, values, x, y - 1), SHOW(pool);
  gather(N / 2, columns, x, x + N / 2), SHOW(pool);
  gather(N, columns, x, x + N / 2), SHOW(pool);
  total(N, columns, x, y), total(N, columns, x, x + 5), SHOW(pool);
  afterSearch(N, x, y), SHOW(pool);
  static int before[N], indices[N];
  static const unsigned ones[4] = {1, 1, 1, 1};
  tested(N, before, indices, ones, starts);
  for (int i = 1; i < N; i++)
    before[i] = i - 1, indices[i] = 1 << 30;
  tested(N, before, indices, ones, indices), SHOW(indices);
}
