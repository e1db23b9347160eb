// The pragma sets iterations apart. Within one, two pointers may still reach the same element.
// RUN: %compare-with-serial %s --marks -O3
// RUN: %compare-with-serial %s --marks --fp=strict -O3
// RUN: %compare-with-serial %s --marks --target=cuda-emu
// RUN: %parcc %s -o %t.c && FileCheck %s < %t.c
#include "../support/show.h"
int counts[5000], order[5000], seen[5000], places[300];
double terms[300][300], sums[300];

__attribute__((noipa)) void bump(int *to, const int *from, int n) {
#pragma parcc independent
  for (int i = 0; i < n; i++) { // expect: parallel on threads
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
  for (int i = 0; i < n; i++) { // expect: parallel on threads
    double sum = 0;
    for (int j = 0; j < n; j++) {
      const double term = from[places[i] * n + j];
      sum += term;
      to[places[i] * n + j] = term + 1;
    }
    sums[i] = sum;
  }
}

// The inner loops would be interchanged, split or shared if the two arrays were apart.
__attribute__((noipa)) void smear(double (*to)[300], const double (*from)[300], int n) {
#pragma parcc independent
  for (int i = 0; i < n; i++) // expect: parallel on threads
    for (int j = 1; j < 300; j++)
      to[places[i]][j] = from[places[i]][j - 1] + 1;
}

__attribute__((noipa)) void turn(double (*to)[300], const double (*from)[300], int n) {
#pragma parcc independent
  for (int i = 0; i < n; i++) // expect: parallel on threads
    for (int k = 0; k < 15; k++)
      for (int j = 0; j < 15; j++)
        to[places[i]][j * 15 + k] = from[places[i]][k * 15 + j] + k;
}

// This looks like a reduction, which may not be regrouped. The pragma says that it is none.
__attribute__((noipa)) void scale(int n) {
#pragma parcc independent
  for (int i = 0; i < n; i++) // expect: parallel
    sums[places[i]] *= 0.5 + i;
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
  smear(terms, terms, 300);
  SHOW(terms);
  turn(terms, terms, 300);
  SHOW(terms);
  scale(300);
  SHOW(sums);
}
