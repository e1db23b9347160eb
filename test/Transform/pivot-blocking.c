// The steps of Floyd-Warshall and its kin run in blocks, with the serial values whatever the data.
// RUN: %parcc %s --report=text 2>&1 | FileCheck %s --implicit-check-not='note: blocked'
// RUN: %compare-with-serial %s | FileCheck %s --check-prefix=RUNS
// RUN: %compare-with-serial %s --target=cuda-emu
// RUN: %parcc %s --target=cuda --report=text 2>&1 | FileCheck %s --check-prefix=GPU
#include "../support/show.h"
unsigned table[51 * 51], *rows[51];
int via[51 * 51];

// The pivot row and the pivot column change in their own step, as with a negative cycle.
void mix(int n, unsigned *d) {
  // GPU: :[[@LINE+3]]:3: note: ran the pivot row first in each step of k
  // CHECK: :[[@LINE+2]]:3: note: blocked k by 16, with copies of the pivot rows
  // RUNS: pivot-blocking.c:[[@LINE+1]]:3: runs={{[1-9]}}
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        d[i * n + j] += d[i * n + k] ^ (d[k * n + j] >> 1);
}

// The steps and the rows have different ranges.
void paths(int first, int steps, int n, unsigned **d, int *last) {
  // CHECK: :[[@LINE+1]]:3: note: blocked k by 16
  for (int k = first; k < steps; k++)
    for (int i = 2; i < n; i++)
      for (int j = 0; j < 51; j++)
        if (d[i][k] + d[k][j] < d[i][j])
          d[i][j] = d[i][k] + d[k][j], last[i * 51 + j] = k;
}

// Another row is read besides the pivot.
void mirrored(int n, unsigned *d) {
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        d[i * n + j] += d[k * n + j] * d[j * n + k];
}

// The pivot is not the row of its step.
void shifted(int n, unsigned *d) {
  for (int k = 0; k < n - 1; k++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        d[i * n + j] += 3 * d[(k + 1) * n + j];
}

int main(void) {
  static const int sizes[] = {0, 1, 15, 16, 17, 33, 51};
  for (int i = 0; i < 51; i++)
    rows[i] = table + 51 * i;
#pragma parcc off
  for (int each = 0; each < 7; each++) {
    const int n = sizes[each];
    for (int i = 0; i < 51 * 51; i++)
      table[i] = i * 2654435761u;
    mix(n, table), SHOW(table);
    paths(each, 44, n, rows, via), SHOW(table), SHOW(via);
    mirrored(n, table), shifted(n, table), SHOW(table);
  }
}
