// A small size that a caller passes becomes a constant, in a version of the nest for that size.
// RUN: %parcc %s --report=text -o %t.c 2>&1 | FileCheck %s
// RUN: grep 'd == 3 && parcc_squares_[0-9a-f_]*_for_d3(' %t.c
// RUN: %compare-with-serial %s | FileCheck %s --check-prefix=RAN
// RUN: %compare-with-serial %s --target=cuda-emu | FileCheck %s --check-prefix=RAN
#include "../support/show.h"
int points[6000], lengths[1000];

void squares(int n, int d, const int *from, int *to) {
  // CHECK: :[[@LINE+3]]:3: note: made a version for d == 3
  // CHECK-NOT: made a version
  // RAN: :[[@LINE+1]]:3: runs=4 parallel_runs=4 fallbacks=1
  for (int i = 0; i < n; i++) {
    to[i] = 0;
    for (int k = 0; k < d; k++)
      to[i] += from[i * d + k] * from[i * d + k];
  }
}

int main(int argc, char **argv) {
  for (int i = 0; i < 6000; i++)
    points[i] = i * 7 % 31;
  squares(1000, 3, points, lengths), SHOW(lengths);
  squares(9, argc + 2, points + 1, lengths), SHOW(lengths);
  squares(1000, argc + 4, points, lengths), SHOW(lengths);
  squares(10, 500, points, lengths), SHOW(lengths);
  squares(3, 3, points, points + 2), SHOW(points);
}
