// The pragma sets iterations apart. Within one, two pointers may still reach the same element.
// RUN: %compare-with-serial %s --marks -O3
// RUN: %parcc %s -o %t.c && FileCheck %s < %t.c
#include "../support/show.h"
int counts[5000], order[5000], seen[5000], rows[300][301], places[300];
double terms[300][300], sums[300];

__attribute__((noipa)) void bump(int *to, const int *from, int n) {
#pragma parcc independent
  for (int i = 0; i < n; i++) { // expect: parallel
    to[order[i]] = from[order[i]] + 1;
    seen[i] = from[order[i]];
  }
}

// The pragma says nothing about an inner loop, which so is not vectorized on its word.
// CHECK: void parcc_shift_{{.*}}_piece(
// CHECK-NOT: PARCC_IVDEP
// CHECK: void parcc_shift_{{.*}}_worker(
__attribute__((noipa)) void shift(int *to, const int *from, int n) {
#pragma parcc independent
  for (int i = 0; i < n; i++) { // expect: parallel
    const long row = places[i] * (n + 1L);
    int sum = 0;
    for (int j = 0; j < n; j++) {
      const int term = from[row + j];
      sum += term;
      to[row + j] = term + 1;
    }
    seen[i] = sum;
  }
}

// Terms that cancel cannot be added again, as the loop may have overwritten them.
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
  shift((int *)rows + 1, (int *)rows, 300);
  drain((double *)terms, (double *)terms, 300);
  SHOW(rows);
  SHOW(sums);
}
