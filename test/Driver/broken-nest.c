// A nest whose code would not compile is left out, and the others stay.
// RUN: rm -rf %t.d && mkdir %t.d && echo '#define ENTRY unused' > %t.d/entry.h
// RUN: %parcc %s -I%t.d -o %t.c
// RUN: grep -om1 'parcc_clash_[0-9]*_[0-9a-f]*' %t.c | sed 's/^/#define ENTRY /' > %t.d/entry.h
// RUN: %parcc %s -I%t.d -o %t --report=text 2>&1 | FileCheck %s
// RUN: %profiled %t | FileCheck %s --check-prefix=RUNS
// RUN: %clang -fplugin=%plugin -Werror -I%t.d -c %s -o %t.o 2>&1 | FileCheck %s
#include <entry.h>
#include <stdio.h>
int a[1000];

void clash(void) {
  int ENTRY = 0; // hides the function that the next loop would call
  (void)ENTRY;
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
