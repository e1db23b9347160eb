// One fork for a region, and a barrier only where a dependence needs one.
// RUN: %parcc %s --dump=plan -o %t.c | FileCheck %s
// RUN: grep -c "[=] parcc_run(" %t.c | FileCheck %s --check-prefix=FORKS
// RUN: %compare-with-serial %s --marks
// FORKS: {{^}}2{{$}}
#include "../support/show.h"
unsigned a[900], b[900], c[900];

// CHECK:      forall i
// CHECK-NOT:  barrier
// CHECK:      forall i
// CHECK:      barrier
// CHECK-NEXT: forall i
void three(int n) {
  for (int i = 0; i < n; i++) // expect: parallel
    a[i] = i * i;
  for (int i = 0; i < n; i++) // expect: parallel
    b[i] = 3 * i;
  for (int i = 0; i < n; i++) // expect: parallel
    c[i] = a[n - 1 - i] + b[i / 2];
}

// CHECK:      forall i, reduction + on sum
// CHECK:      barrier
// CHECK-NEXT: forall i
void normalize(int n) {
  unsigned sum = 1;
  for (int i = 0; i < n; i++) // expect: parallel
    sum += c[i];
  for (int i = 0; i < n; i++) // expect: parallel
    c[i] ^= sum;
}

int main(void) {
  three(900), normalize(900);
  SHOW(c);
}
