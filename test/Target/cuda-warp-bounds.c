// The lanes of a warp share a loop whose bounds come from data.
// RUN: %compare-with-serial %s --marks --target=cuda-emu
// RUN: %parcc %s --target=cuda-emu --report=text 2>&1 | FileCheck %s
// CHECK-COUNT-3: a warp for each iteration
#include "../support/show.h"
#include <limits.h>

enum { N = 100 };
int table[N][N], lengths[N], first[N], second[N];
long from[N], to[N];

// The loop changes the variable that it starts from.
void sums(int n) {
  for (int i = 0; i < n; i++) { // expect: parallel
    int start = lengths[i] / 2, low = 0;
    for (int j = start; j < lengths[i]; j++) {
      start += table[i][j];
      low += table[i][j] & 3;
    }
    first[i] = start, second[i] = low;
  }
}

void largest(int n) {
  for (int i = 0; i < n; i++) { // expect: parallel
    int most = lengths[i] / 2, low = 0;
    for (int j = most; j < lengths[i]; j++) {
      if (table[i][j] > most)
        most = table[i][j];
      low += table[i][j] & 3;
    }
    first[i] += most, second[i] += low;
  }
}

// An empty range may start at the greatest value.
void ranges(int n) {
  for (int i = 0; i < n; i++) { // expect: parallel
    int sum = 0;
    for (long k = from[i]; k < to[i]; k++)
      sum += lengths[k];
    first[i] += sum;
  }
}

int main(void) {
  for (int i = 0; i < N; i++) {
    lengths[i] = i, from[i] = i % 3 ? i / 4 : LONG_MAX, to[i] = i;
    for (int j = 0; j < N; j++)
      table[i][j] = i * j / 7;
  }
  sums(N);
  largest(N);
  ranges(N);
  SHOW(first);
  SHOW(second);
}
