// A transposed matrix times a vector, written so that it walks down the columns.
#include "harness.h"
#ifdef WITH_OPENBLAS
#include <cblas.h>
#endif

KERNEL void multiplyTransposed(int n, const double *a, const double *x, double *y) {
#ifdef WITH_OPENBLAS
  cblas_dgemv(CblasRowMajor, CblasTrans, n, n, 1, a, n, x, 1, 1, y, 1);
#else
#pragma omp parallel for
  for (long j = 0; j < n; ++j)
    for (long i = 0; i < n; ++i)
      y[j] += a[i * n + j] * x[i];
#endif
}

int main(int, char **argv) {
  const int n = scaled(argv, 3000, 2);
  const double *a = randomArray<double>(n * n, 9), *x = randomArray<double>(n, 9);
  double *y = randomArray<double>(n, 1);
  const double seconds = secondsOf([&] { multiplyTransposed(n, a, x, y); }, 5);
  report(checksum(y, n), seconds);
}
