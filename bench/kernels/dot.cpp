// The dot product of two arrays that fit in the caches, many times over.
#include "harness.h"
#ifdef WITH_OPENBLAS
#include <cblas.h>
#endif

KERNEL double dot(int n, const double *x, const double *y) {
#ifdef WITH_OPENBLAS
  return cblas_ddot(n, x, 1, y, 1);
#else
  double sum = 0;
#pragma omp parallel for simd reduction(+ : sum)
  for (int i = 0; i < n; ++i)
    sum += x[i] * y[i];
  return sum;
#endif
}

int main(int, char **argv) {
  const int n = scaled(argv, 50000);
  const double *x = randomArray<double>(n, 100), *y = randomArray<double>(n, 100);
  double result = 0;
  const double seconds = secondsOf([&] { result += dot(n, x, y); }, 4000);
  report(result, seconds);
}
