// The bounds and checks that parcc derives must not overflow where the loop's own numbers do not.
// RUN: %compare-with-serial %s | FileCheck %s
#include "../support/show.h"
enum { N = 5000 };
int out[N], bins[201];
unsigned long keys[N];

// Whether any `i` passes depends on the product of `m` and these factors.
void betweenLines(long n, long m) {
  // CHECK: :[[@LINE+1]]:3: runs=1 parallel_runs=1 fallbacks=1
  for (long i = 0; i < n; i++)
    if (i * 3000000001L > m && i * 2999999999L < m * 3)
      out[i] += 77;
}
void wideRows(unsigned long n, unsigned long m, unsigned long limit) {
  // CHECK: :[[@LINE+1]]:3: runs=1 parallel_runs=1
  for (unsigned long i = 0; i < n; i++)
    for (unsigned long j = 0; j < 50; j++)
      if (i * 16777216 + j + m < limit)
        out[i * 50 + j] += 5;
}
// The larger of two unsigned numbers may be a negative index.
void countClamped(int n, int *restrict counts) {
  for (int i = 0; i < n; i++) {
    const long index = keys[i] < 5 ? 5 : keys[i];
    counts[index < 100 ? index : 100]++;
  }
}

int main(void) {
  betweenLines(N, 1L << 40), betweenLines(N, -1), SHOW(out);
  wideRows(100, 7, 1L << 30), SHOW(out);
#pragma parcc off
  for (int i = 0; i < N; i++)
    keys[i] = i % 150 - 50;
  countClamped(N, bins + 100), SHOW(bins);
}
