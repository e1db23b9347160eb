// A short sum runs as written within a loop of many trips, however that loop runs. So it has the
// serial bits. On its own it is shared.
// RUN: %compare-with-serial --marks %s | FileCheck %s
#include <stdio.h>

static double out[40];
static double term(int n) { return n < 2 ? 0.1 : term(n / 2) * 1.1 + 1e-3 * n; }

static double total(int from, int count) {
  double sum = 0;
  // CHECK: wide-loops.c:[[@LINE+1]]:3: runs=1 parallel_runs=1 fallbacks=0
  for (int k = 0; k < count; k++) // expect: parallel
    sum += term(from + k);
  return sum;
}

int main(int argc, char **argv) {
  // CHECK: wide-loops.c:[[@LINE+1]]:3: runs=1 parallel_runs=1
  for (int i = 0; i < 40; i++) // expect: parallel
    out[i] = total(i, 300 + argc);
  for (int i = 0; i < 40; i += 13)
    printf("%a\n", out[i]);
  printf("%.6f\n", total(0, 300 + argc));
  return 0;
}
