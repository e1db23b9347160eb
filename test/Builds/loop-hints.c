// A hint for the compiler stays right before its loop, and the lines after it keep their numbers.
// RUN: %compare-with-serial %s --marks
// RUN: env CC=%clang %compare-with-serial %s --marks
// RUN: %compare-with-serial %s --marks --target=cuda-emu
// RUN: %clang -fplugin=%plugin -O1 -Rpass=parcc -c %s -o %t.o 2>&1 | FileCheck %s
// CHECK-COUNT-4: remark: parallelized
#include "../support/show.h"
enum { N = 900 };
long a[N], b[N];

int main(void) {
#pragma GCC ivdep
  for (int i = 0; i < N; i++) // expect: parallel
    a[i] = i + __LINE__;
  SHOW(a);
  #  pragma ivdep // for "another" compiler
  for (int i = 0; i < N; i++) // expect: parallel
    b[i] = a[i] * 3;
  SHOW(b);
#pragma GCC unroll 4
#pragma GCC ivdep
  for (int i = 0; i < N; i++) // expect: parallel
    a[i] += b[i];
  SHOW(a);
  _Pragma("GCC unroll 2") for (int i = 0; i < N; i++) // expect: parallel
    b[i] -= a[i];
  SHOW(b);
  printf("%d\n", __LINE__);
}
