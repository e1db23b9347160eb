// The pragma sets iterations apart. Within one, two pointers may still reach the same element.
// RUN: %compare-with-serial %s --marks -O3
// RUN: %parcc %s -o %t.c && FileCheck %s < %t.c
#include "../support/show.h"
int counts[5000], order[5000], seen[5000], places[300];
double terms[300][300], sums[300];

__attribute__((noipa)) void bump(int *to, const int *from, int n) {
#pragma parcc independent
  for (int i = 0; i < n; i++) { // expect: parallel
    to[order[i]] = from[order[i]] + 1;
    seen[i] = from[order[i]];
  }
}

// Terms that cancel cannot be added again, as the loop may have overwritten them. Nor is the
// compiler told that the inner loop is independent.
// CHECK: void parcc_drain_{{.*}}_piece(
// CHECK-NOT: PARCC_IVDEP
// CHECK: void parcc_drain_{{.*}}_worker(
__attribute__((noipa)) void drain(double *to, const double *from, int n) {
#pragma parcc independent
  for (int i = 0; i < n; i++) { // expect: parallel
    double sum = 0;
    for (int j = 0; j < n; j++) {
      const double term = from[places[i] * n + j];
      sum += term;
      to[places[i] * n + j] = term + 1;
    }
    sums[i] = sum;
  }
}

int main(void) {
  for (int i = 0; i < 5000; i++)
    order[i] = i * 7 % 5000;
  bump(counts, counts, 5000);
  SHOW(seen);
  for (int i = 0; i < 300; i++) {
    places[i] = i * 7 % 300;
    for (int j = 0; j < 300; j++)
      terms[i][j] = j % 2 ? -5 : 5;
  }
  drain((double *)terms, (double *)terms, 300);
  SHOW(sums);
}
