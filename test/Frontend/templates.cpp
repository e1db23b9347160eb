// Each instantiation has its own verdict and its own kernel, behind one shared site.
// RUN: %compare-with-serial %s --marks --fp=strict
// RUN: %parcc %s --report=text 2>&1 | FileCheck %s
#include "../support/show.h"

template <class T, int Lag> void smooth(T *a, int n) {
  // CHECK:      :[[@LINE+6]]:3: remark: parallelized
  // CHECK-NEXT: note: in 'smooth<float, 0>'
  // CHECK:      :[[@LINE+4]]:3: remark: parallelized
  // CHECK-NEXT: note: in 'smooth<short, 0>'
  // CHECK:      :[[@LINE+2]]:3: remark: left serial: {{.*}} [dependence]
  // CHECK-NEXT: note: in 'smooth<short, 1>'
  for (int i = Lag; i < n; ++i) // expect: parallel
    a[i] = a[i - Lag] / 2 + T(i);
}

// The site must compile where the types of a callee's macro are unknown, and in every instantiation.
#define HALF Real(0.5)
template <class Real> Real half(Real x) { return HALF * x; }
template <class T> void halve(T *a, int n) {
  for (int i = 0; i < n; ++i) // expect: parallel
    a[i] = half<float>(a[i]);
}

int main() {
  static float reals[500];
  static short integers[500];
  smooth<float, 0>(reals, 500);
  smooth<short, 0>(integers, 500);
  smooth<short, 1>(integers, 500);
  halve(reals, 500), halve<volatile short>(integers, 500);
  SHOW(reals), SHOW(integers);
}
