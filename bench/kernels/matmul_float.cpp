// A single-precision product, with its loops in the order that suits the cache.
#include "harness.h"
#ifdef WITH_OPENBLAS
#include <cblas.h>
#endif

KERNEL void multiply(int n, const float *a, const float *b, float *c) {
#ifdef WITH_OPENBLAS
  cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, a, n, b, n, 1, c, n);
#else
#pragma omp parallel for
  for (long i = 0; i < n; ++i)
    for (long k = 0; k < n; ++k)
      for (long j = 0; j < n; ++j)
        c[i * n + j] += a[i * n + k] * b[k * n + j];
#endif
}

int main(int, char **argv) {
  const int n = scaled(argv, 1500, 3);
  float *a = randomArray<float>(n * n, 9), *b = randomArray<float>(n * n, 9);
  float *c = randomArray<float>(n * n, 1);
  const double seconds = secondsOf([&] { multiply(n, a, b, c); });
  report(checksum(c, n * n), seconds);
}
