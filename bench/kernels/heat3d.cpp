// A seven-point stencil, there and back between two grids.
#include "harness.h"

static inline void sweep(long n, const float *u, float *next) {
#pragma omp parallel for
  for (long z = 1; z < n - 1; ++z)
    for (long y = 1; y < n - 1; ++y)
      for (long x = 1; x < n - 1; ++x) {
        const long at = (z * n + y) * n + x;
        next[at] = 0.25f * u[at] + 0.125f * (u[at - 1] + u[at + 1] + u[at - n] + u[at + n] +
                                             u[at - n * n] + u[at + n * n]);
      }
}

KERNEL void diffuse(int n, int steps, float *u, float *v) {
  for (int t = 0; t < steps; ++t) {
    sweep(n, u, v);
    sweep(n, v, u);
  }
}

int main(int, char **argv) {
  const int n = scaled(argv, 230, 3);
  float *u = randomArray<float>(n * n * n, 100), *v = randomArray<float>(n * n * n, 100);
  const double seconds = secondsOf([&] { diffuse(n, 15, u, v); });
  report(checksum(u, n * n * n), seconds);
}
