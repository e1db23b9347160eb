// A loop may assign a variable whose memory holds no valid value yet.
// RUN: env CC=%clang %compare-with-serial %s --marks -O0 | FileCheck %s
// RUN: %compare-with-serial %s --marks -- -ffast-math | FileCheck %s
#include "../support/show.h"
#include <stdlib.h>
#include <string.h>

int values[5000];

// CHECK: runs=2 parallel_runs=2 fallbacks=2 ({{.*}} has no value yet)
__attribute__((noinline)) void flag(_Bool *isLate, int n) {
  for (int i = 0; i < n; i++) { // expect: parallel
    values[i] = i;
    *isLate = i > 5;
  }
}

__attribute__((noinline)) void keep(long double *last, int n) {
  for (int i = 0; i < n; i++) { // expect: parallel
    values[i] += i;
    *last = values[i] + 0.5L;
  }
}

int main(void) {
  _Bool *isLate = malloc(sizeof *isLate);
#pragma parcc off
  for (int byte = 0; byte < 4; byte++) {
    memset(isLate, byte, sizeof *isLate);
    flag(isLate, 5000);
    SHOW(*isLate);
  }
  long double *last = malloc(sizeof *last);
  memset(last, 0xff, sizeof *last);
  keep(last, 5000);
  printf("%La\n", *last);
}
