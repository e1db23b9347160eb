// Allocated storage may be read as one type and then overwritten as another, so types rule out no overlap.
// RUN: %compare-with-serial %s --marks -- -fno-inline | FileCheck %s
#include "../support/show.h"
#include <stdlib.h>

enum { N = 20000 };
int place[N], lengths[N];

void gather(int n, const int *table, float *out) {
  // CHECK: effective-types.c:[[@LINE+1]]:3: {{.*}}fallbacks=1
  for (int i = 0; i < n; i++) // expect: parallel
    out[i] = table[place[i]];
}

void ragged(int n, int *const *rows, float *out) {
  // CHECK: effective-types.c:[[@LINE+1]]:3: {{.*}}fallbacks=1
  for (int i = 0; i < n; i++) { // expect: parallel
    int sum = 0;
    for (int k = 0; k < lengths[i]; k++)
      sum += rows[i][k];
    out[i] = sum;
  }
}

#pragma parcc off
int main(void) {
  static int *rows[N];
  int *numbers = malloc((N + 1) * sizeof(int));
  float *apart = malloc(N * sizeof(float));
  for (int round = 0; round < 2; round++) {
    for (int i = 0; i <= N; i++)
      numbers[i] = 3 * i;
    for (int i = 0; i < N; i++)
      place[i] = i + 1, rows[i] = numbers + i + 1, lengths[i] = 1;
    for (int inPlace = 0; inPlace < 2; inPlace++) {
      float *out = inPlace ? (float *)numbers : apart;
      round ? ragged(N, rows, out) : gather(N, numbers, out);
      showBytes(out, N * sizeof(float));
    }
  }
}
