// Bounds at the limits of 64 bits, as where the greatest value stands for no limit.
// RUN: %compare-with-serial %s --marks > %t && FileCheck %s < %t
#include "../support/show.h"
#include <limits.h>
#include <stdint.h>
#define N 300
long out[N], other[N], limits[N];

void inclusive(void) {
  for (int i = 0; i < N; i++) { // expect: parallel
    long k;
    for (k = 0; k <= limits[i]; k++)
      if (k == i % 7)
        break;
    out[i] = k;
  }
  for (int i = 0; i < N; i++) // expect: parallel
    for (long k = 0; k <= LONG_MAX; k++) {
      if (k == i % 5)
        break;
      out[i] += k;
    }
  SHOW(out);
}

void closing(void) {
  for (int i = 0; i < N; i++) // expect: parallel
    for (long low = -limits[i], high = limits[i]; low < high; low++, high--) {
      if (low + limits[i] == 3)
        break;
      out[i]++;
    }
  SHOW(out);
}

void rotating(void) {
  // CHECK: :[[@LINE+1]]:3: runs=0 parallel_runs=0 fallbacks=1 (a size or an offset is beyond
  for (int i = 0; i < N; i++) {
    long *now = out, *next = other;
    const size_t most = (size_t)limits[i] * 2;
    for (size_t k = 0; k < most; k++) {
      if (now[i] > 40)
        break;
      next[i] += now[i] + 1;
      long *kept = now;
      now = next, next = kept;
    }
  }
  SHOW(out), SHOW(other);
}

void striding(long stride) {
  for (int i = 0; i < N; i++) // expect: parallel
    for (long k = -limits[i] / 4 * 3; k < limits[i] / 4 * 3; k += stride)
      out[i]++;
  SHOW(out);
}

// An ordinary stride stays affine.
void ordinary(long n, long stride) {
  for (long i = 0; i < n; i += stride) // expect: parallel
    out[i] = i;
  SHOW(out);
}

#pragma parcc off
int main(void) {
  for (int i = 0; i < N; i++)
    limits[i] = i % 2 ? LONG_MAX : i;
  inclusive(), closing(), rotating(), striding(LONG_MAX / 8), ordinary(N, 3);
}
