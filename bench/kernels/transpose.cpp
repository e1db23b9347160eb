// A transposed copy.
#include "harness.h"

KERNEL void transpose(int n, const float *from, float *to) {
#pragma omp parallel for
  for (long i = 0; i < n; ++i)
    for (long j = 0; j < n; ++j)
      to[j * n + i] = from[i * n + j];
}

int main(int, char **argv) {
  const int n = scaled(argv, 3000, 2);
  float *a = randomArray<float>(n * n, 1000), *b = randomArray<float>(n * n, 1);
  const double seconds = secondsOf([&] { transpose(n, a, b); }, 5);
  report(checksum(b, n * n), seconds);
}
