// An edit or an option is advised only if the loop is parallel with it.
// RUN: %parcc --fp=strict %s | FileCheck %s --implicit-check-not="would help"
// RUN: %parcc %s --report-file=%t.sarif && %python %S/../support/apply_fixes.py %t.sarif %s > %t.c
// RUN: %cc %s -o %t.before -lm && %t.before > %t.expected
// RUN: %parcc --fp=fast %t.c -o %t.after -lm
// RUN: env PARCC_FORCE=1 PARCC_NUM_THREADS=3 PARCC_PROFILE=%t.json %t.after | diff %t.expected -
// RUN: %python %S/../support/shared_lines.py %t.json %t.c
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { N = 2000 };

void accumulate(int n, long *totals, const long *values, const int *next) {
  long total = 0;
  // CHECK: :[[@LINE+2]]:3: note: what would help: {{.*}} 'totals', 'values', 'next' as __restrict
  // CHECK: :[[@LINE-3]]:30: fix-it: insert "__restrict "
  for (int i = 0; i < n; ++i) // shared
    totals[i] = total += values[next[next[i]]];
}

// Here the pointers may overlap too, but a promise about them would not help.
void measure(int n, double *lengths, const char *text, const int *starts) {
  for (int i = 0; i < n; ++i)
    lengths[i] = sqrt(lengths[i / 2] + strlen(text + starts[i]));
}

double sum(const double *a) {
  double total = 0;
  // CHECK: :[[@LINE+1]]:3: note: what would help: {{.*}} --fp=reproducible
  for (int i = 0; i < N; ++i) // shared
    total += a[i];
  return total;
}

double product(const double *a) {
  double total = 1;
  // CHECK: :[[@LINE+1]]:3: note: what would help: {{.*}} --fp=fast
  for (int i = 0; i < N; ++i) // shared
    total *= 1 + a[i] / N;
  return total;
}

// No mode helps with the second obstacle.
double mixed(double *a) {
  double total = 0;
  for (int i = 1; i < N; ++i) {
    a[i] = cos(a[i - 1]);
    total += a[i];
  }
  return total;
}

int main(void) {
  static double lengths[N];
  static int starts[N];
  starts[7] = 3, starts[1500] = 9;
  measure(N, lengths, "a text of some length", starts);
  printf("%.5f %.5f\n", sum(lengths), product(lengths));
  static long totals[N], values[N] = {3, 1, 4, 1, 5};
  accumulate(N, totals, values, starts);
  printf("%ld\n", totals[N - 1]);
  printf("%.5f\n", mixed(lengths));
}
