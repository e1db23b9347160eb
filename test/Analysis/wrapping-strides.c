// Strides that wrap around in several subscripts are not modelled exactly, which would take minutes.
// RUN: %parcc %s --report=text --only-rewrite 2>&1 | FileCheck %s --implicit-check-not="too long"
// RUN: %compare-with-serial %s
#include <stdio.h>

static long cube[128][256][256];

long sample(long (*u)[256][256]) {
  long sum = 0;
  // CHECK: :[[@LINE+1]]:3: remark: parallelized
  for (int j = 1; j <= 4096; j++)
    sum += u[5 * j % 128][3 * j % 256][j % 256];
  return sum;
}

int main(void) {
  cube[5][3][1] = 7;
  printf("%ld\n", sample(cube));
  return 0;
}
