// What GCC accepts with a warning, parcc accepts, although Clang would stop at it.
// RUN: %parcc %s -o %t.c -- -Wno-some-flag-of-gcc 2>&1 | FileCheck %s
// CHECK-NOT: warning
// CHECK: parallelized 1 nest
static first = 1;

fill(int n, int *a) {
  for (register int i = 0; i < n; i++)
    a[i] = first + i;
  return undeclared();
}
