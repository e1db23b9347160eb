// A loop of eight elements, called very often: the best that can be done is to leave it alone.
#include "harness.h"

KERNEL void blend(int n, double weight, const double *x, double *y) {
#pragma omp parallel for if (n > 10000)
  for (int i = 0; i < n; ++i)
    y[i] = weight * y[i] + x[i];
}

int main(int, char **argv) {
  const volatile int n = 8;
  double *x = randomArray<double>(n, 100), *y = randomArray<double>(n, 100);
  const double seconds = secondsOf([&] { blend(n, 0.5, x, y); }, scaled(argv, 2000000));
  report(checksum(y, n), seconds);
}
