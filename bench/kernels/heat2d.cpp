// A five-point stencil on two swapped buffers, which together are far larger than the caches.
#include "harness.h"

KERNEL double *diffuse(int n, int steps, double *u, double *next) {
  for (int t = 0; t < steps; ++t) {
#pragma omp parallel for
    for (long i = 1; i < n - 1; ++i)
      for (long j = 1; j < n - 1; ++j)
        next[i * n + j] = 0.2 * (u[i * n + j] + u[i * n + j - 1] + u[i * n + j + 1] +
                                 u[(i - 1) * n + j] + u[(i + 1) * n + j]);
    double *old = u;
    u = next;
    next = old;
  }
  return u;
}

int main(int, char **argv) {
  const int n = scaled(argv, 4000, 2);
  double *u = randomArray<double>(n * n, 100), *next = randomArray<double>(n * n, 100);
  const double seconds = secondsOf([&] { u = diffuse(n, 32, u, next); });
  report(checksum(u, n * n), seconds);
}
