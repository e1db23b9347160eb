// The pragmas mean the same in every way of building.
// RUN: %parcc %s -o %t.direct
// RUN: %profiled %t.direct | FileCheck %s --implicit-check-not=nest
// RUN: %parcc --wrap gcc -Wall -Werror %s -o %t.launcher
// RUN: %profiled %t.launcher | FileCheck %s --implicit-check-not=nest
// RUN: %parcc --libs > %t.libs
// RUN: %clang -fplugin=%plugin -Wall -Werror %s -o %t.plugin @%t.libs
// RUN: %profiled %t.plugin | FileCheck %s --implicit-check-not=nest
#include <stdio.h>
int order[100], values[100];

int main(void) {
#pragma parcc off
  for (int i = 0; i < 100; ++i)
    order[i] = i * 7 % 100;
  puts("ordered");
  // CHECK: 43
  // CHECK: nest pragmas.c:[[@LINE+2]]:3: runs=1 parallel_runs=1
#pragma parcc independent
  for (int i = 0; i < 100; ++i)
    values[order[i]] = i;
  printf("%d\n", values[1]);
}
