// Output that is built with another value of a macro runs the original loop.
// RUN: %parcc %s -DSCALE=3 -o %t.c
// RUN: %parcc --cflags --libs > %t.flags
// RUN: %cc %t.c -DSCALE=3 -o %t.same @%t.flags
// RUN: %cc %t.c -DSCALE=5 -o %t.other @%t.flags
// RUN: env PARCC_FORCE=1 %t.same | FileCheck %s --check-prefix=SAME
// RUN: env PARCC_FORCE=1 %t.other | FileCheck %s --check-prefix=OTHER
// RUN: FileCheck %s < %t.c
// SAME: 2997
// OTHER: 4995
#include <stdio.h>

int main(void) {
  static int a[1000];
  // CHECK: (SCALE) == {{3}}
  for (int i = 0; i < 1000; i++)
    a[i] = i * SCALE;
  printf("%d\n", a[999]);
  return 0;
}
