// A warning that Clang makes an error can be turned off, as for Clang itself.
// RUN: %status 1 %parcc %s -o %t.c
// RUN: %parcc %s -o %t.c -- -Wno-implicit-function-declaration -Wno-some-flag-of-gcc 2>&1 | FileCheck %s
// CHECK-NOT: warning
// CHECK: parallelized 1 nest
int fill(int n, int *a) {
  for (int i = 0; i < n; i++)
    a[i] = i;
  return undeclared();
}
