// Two pointers that come straight from the allocator cannot overlap, whatever their subscripts.
// RUN: %parcc %s --report=text 2>&1 | FileCheck %s
#include <stdio.h>
#include <stdlib.h>

double gather(const int *at, int n, int inPlace) {
  double *from = calloc(n, sizeof *from), *to, *either = malloc(n * sizeof *either);
  to = malloc(n * sizeof *to);
  if (inPlace)
    either = from;
  // CHECK: :[[@LINE+2]]:3: remark: parallelized
  // CHECK-NOT: 'from'
  for (int i = 0; i < n; i++)
    to[i] = from[at[i]];
  puts("");
  // CHECK: :[[@LINE+2]]:3: remark: parallelized
  // CHECK: no read of 'from' falls within 'either'
  for (int i = 0; i < n; i++)
    either[i] = from[at[i]];
  return to[0] + either[0];
}
