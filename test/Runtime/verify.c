// RUN: rm -rf %t && mkdir %t && cd %t && %parcc --cflags --libs > flags
// DEFINE: %{verify} = env PARCC_VERIFY=1 PARCC_FORCE=1 PARCC_NUM_THREADS=3
// RUN: %parcc %s -o good.c && %cc -O2 good.c -o good @flags
// RUN: %{verify} ./good 2>&1 | FileCheck %s --check-prefixes=CHECK,GOOD
// RUN: %parcc %s --target=cuda-emu -o emulated
// RUN: %{verify} ./emulated 2>&1 | grep "verify: 4 agreed, 0 differed"
// RUN: ./good 2>&1 | not grep verify

// Break the generated code, which is all that stands before the user's.
// RUN: sed '1,/^PARCC_END_GENERATED/s/77/78/' good.c > bad.c && %cc -O2 bad.c -o bad @flags
// RUN: %{verify} ./bad 2>&1 | FileCheck %s --check-prefixes=CHECK,BAD
#include <stdio.h>
int a[1000], order[1000];

// The program goes on with what the original loops give.
// CHECK-DAG: 1498577 12.09015 999
// GOOD-DAG: parcc: verify: 4 agreed, 0 differed, 1 not compared
// BAD-DAG: parcc: verify: 2 agreed, 2 differed, 1 not compared

void update(int n, int *values) {
  // BAD-DAG: verify.c:[[@LINE+1]]:3 differs: element 500 of 'values' is 1578, but 1577 in the original
  for (int i = 0; i < n; ++i)
    values[i] += i == 500 ? 3 * i + 77 : 3 * i;
}

long total(int n, const int *values) {
  long sum = 0;
  // BAD-DAG: verify.c:[[@LINE+1]]:3 differs: 'sum' is 1420577, but 1421577 in the original loop
  for (int i = 0; i < n; ++i)
    sum += values[i] - 77;
  return sum + 77000;
}

// Regrouping changes the last digits, which is no fault.
double harmonic(int n) {
  double sum = 0;
  for (int i = 1; i <= n; ++i)
    sum += 1.0 / i;
  return sum;
}

void overlay(int n, const int *wanted, int *values) {
  // CHECK-DAG: verify.c:[[@LINE+1]]:3 is not compared
  for (int i = 0; i < n; ++i)
    if (wanted[i])
      values[i] = wanted[i];
}

int main(void) {
  update(1000, a);
  const long sum = total(1000, a);
  for (int i = 0; i < 1000; ++i)
    order[i] = 999 - i;
  overlay(1000, order, a);
  printf("%ld %.5f %d\n", sum, harmonic(100000), a[0]);
}
