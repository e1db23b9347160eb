// RUN: %compare-with-serial --only-rewrite %s --fp=strict --marks
// RUN: %compare-with-serial %s --fp=strict --marks --target=cuda-emu
// RUN: %parcc %s --fp=strict --report=text 2>&1 | FileCheck %s --check-prefix=STRICT
// RUN: %parcc %s --fp=strict -o %t.strict -lm && env PARCC_FORCE=1 %t.strict | FileCheck %s --check-prefix=SERIAL

// By default, the bits depend neither on the threads nor on the side of the work threshold.
// RUN: %parcc %s --report=text -o %t -lm 2>&1 | FileCheck %s --check-prefix=DEFAULT
// RUN: env PARCC_NUM_THREADS=1 %t > %t.1
// RUN: env PARCC_NUM_THREADS=2 %t | diff %t.1 -
// RUN: env PARCC_FORCE=1 PARCC_NUM_THREADS=1 %t | diff %t.1 -
// RUN: env PARCC_FORCE=1 PARCC_NUM_THREADS=2 %t | diff %t.1 -
// RUN: env PARCC_FORCE=1 PARCC_NUM_THREADS=3 %t | diff %t.1 -
// RUN: env PARCC_FORCE=1 PARCC_NUM_THREADS=7 %t | diff %t.1 -
// RUN: %t.strict | not diff %t.1 - > /dev/null
// RUN: %parcc %s --target=cuda-emu -o %t.emu -lm
// RUN: env PARCC_EMULATOR=seed=1 PARCC_FORCE=1 %t.emu > %t.2
// RUN: env PARCC_EMULATOR=seed=2 PARCC_FORCE=1 %t.emu | diff %t.2 -

// Minima and maxima treat NaN and -0.0 as the serial loop does.
// RUN: %t.strict | grep extremes > %t.3
// RUN: grep extremes %t.1 | diff %t.3 -
// RUN: grep extremes %t.2 | diff %t.3 -
#include "../support/show.h"
#include <math.h>
double x[60000], sums[60000], bins[8];

double sum(int n, const double *values) {
  double total = 0;
  // STRICT: :[[@LINE+2]]:3: remark: left serial: 'total' is accumulated in floating point, whose order --fp=strict keeps
  // DEFAULT: :[[@LINE+1]]:3: note: regrouped{{.*}}total
  for (int i = 0; i < n; i++) // expect: serial
    total += values[i];
  return total;
}
void running(int n) {
  double total = 0;
  for (int i = 0; i < n; i++)
    sums[i] = total += x[i];
}
void histogram(int n) {
  for (int i = 0; i < n; i++)
    bins[(unsigned)i * i % 8] += x[i];
}
void extremes(int n, const double *values, double start) {
  double low = start, high = start, lowOrEqual = start;
  for (int i = 0; i < n; i++) { // expect: parallel
    low = values[i] < low ? values[i] : low;
    if (values[i] > high)
      high = values[i];
    if (values[i] <= lowOrEqual)
      lowOrEqual = values[i];
  }
  printf("extremes %a %a %a\n", low, high, lowOrEqual);
}
// Rounding would change these by more than rounding.
void thresholds(int n) {
  double time = 0, total = 0;
  // DEFAULT: :[[@LINE+1]]:3: remark: left serial: 'time'
  for (int i = 0; i < n; i++)
    sums[i] = time += 0.1;
  SHOW(sums);
  // DEFAULT: :[[@LINE+1]]:3: remark: left serial: 'total'
  for (int i = 0; i < n; i++) {
    total += x[i];
    sums[i] = total > 5;
  }
}

int main(void) {
  const double cancelling[] = {1e16, 1, -1e16};
  // SERIAL: cancelling 0{{$}}
  printf("cancelling %g\n", sum(3, cancelling));
  for (int i = 0; i < 60000; i++)
    x[i] = 1.0 / (i % 977 + 3);
  const int sizes[] = {1, 31, 32, 500, 1333, 1999, 2000, 2001, 3999, 4000, 4001, 8000, 60000};
  for (int k = 0; k < 13; k++) {
    printf("%a\n", sum(sizes[k], x));
    running(sizes[k]), histogram(sizes[k]), SHOW(sums), SHOW(bins);
  }
  thresholds(5000);
  for (int i = 0; i < 60000; i++)
    x[i] = i % 5 == 0 ? NAN : i % 3 == 1 ? -0.0 : 0.0;
  for (int k = 0; k < 13; k++)
    extremes(sizes[k], x, 1), extremes(sizes[k] - 1, x + 1, -1), extremes(sizes[k], x, NAN);
}
