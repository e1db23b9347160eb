// The textbook matrix product, on flat arrays.
#include "harness.h"
#ifdef WITH_OPENBLAS
#include <cblas.h>
#endif

KERNEL void multiply(int n, const double *a, const double *b, double *c) {
#ifdef WITH_OPENBLAS
  cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, a, n, b, n, 1, c, n);
#else
#pragma omp parallel for
  for (long i = 0; i < n; ++i)
    for (long j = 0; j < n; ++j)
      for (long k = 0; k < n; ++k)
        c[i * n + j] += a[i * n + k] * b[k * n + j];
#endif
}

int main(int, char **argv) {
  const int n = scaled(argv, 1000, 3);
  double *a = randomArray<double>(n * n, 9), *b = randomArray<double>(n * n, 9);
  double *c = randomArray<double>(n * n, 1);
  const double seconds = secondsOf([&] { multiply(n, a, b, c); });
  report(checksum(c, n * n), seconds);
}
