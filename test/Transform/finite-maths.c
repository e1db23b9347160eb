// A compiler that assumes finite values must not meet NaN or infinity in generated code either.
// RUN: env CC=%clang %compare-with-serial %s --marks -- -ffinite-math-only -fno-signed-zeros
// RUN: %compare-with-serial %s --marks -- -ffast-math
#include "../support/show.h"
#include <math.h>

enum { N = 12000 };
double values[N], highest[16], lowest[16];
unsigned char kinds[N];

__attribute__((noinline)) void extremes(int n) {
  for (int i = 0; i < n; i++) { // expect: parallel
    highest[kinds[i] & 15] = fmax(values[i], highest[kinds[i] & 15]);
    lowest[kinds[i] & 15] = fmin(lowest[kinds[i] & 15], -values[i]);
  }
}

int main(void) {
  for (int i = 0; i < N; i++)
    values[i] = i * 7919 % 1000 + i, kinds[i] = i * i % 251;
  extremes(N);
  SHOW(highest);
  SHOW(lowest);
}
