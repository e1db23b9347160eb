// A nest whose code would not compile is left out, and the others stay.
// RUN: %parcc %s -o %t --report=text 2>&1 | FileCheck %s
// RUN: %profiled %t | FileCheck %s --check-prefix=RUNS
#include <stdio.h>
int a[1000];

void clash(void) {
  int parcc_clash_11 = 0; // hides the function that the next loop would call
  (void)parcc_clash_11;
  // CHECK: :[[@LINE+1]]:3: warning: left serial: its generated code does not compile
  for (int i = 0; i < 1000; ++i)
    a[i] += i;
}

int main(void) {
  // RUNS: 1006
  // RUNS-NEXT: :[[@LINE+1]]:3: runs=1 parallel_runs=1
  for (int i = 0; i < 1000; ++i)
    a[i] = 7;
  clash();
  printf("%d\n", a[999]);
}
