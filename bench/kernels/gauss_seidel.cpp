// Sweeps in place, so that no loop is parallel as written. OpenMP gets a wavefront of tiles.
#include "harness.h"

static inline void relax(long n, double *u, long top, long bottom, long left, long right) {
  for (long i = top; i < bottom; ++i)
    for (long j = left; j < right; ++j)
      u[i * n + j] =
          0.25 * (u[i * n + j - 1] + u[i * n + j + 1] + u[(i - 1) * n + j] + u[(i + 1) * n + j]);
}

KERNEL void solve(int n, int steps, double *u) {
  for (int t = 0; t < steps; ++t) {
#ifdef _OPENMP
    const long side = 128, tiles = (n - 2 + side - 1) / side;
    const auto edge = [&](long tile) { return tile < tiles ? 1 + tile * side : n - 1; };
#pragma omp parallel for ordered(2) schedule(static, 1)
    for (long y = 0; y < tiles; ++y)
      for (long x = 0; x < tiles; ++x) {
#pragma omp ordered depend(sink : y - 1, x)
        relax(n, u, edge(y), edge(y + 1), edge(x), edge(x + 1));
#pragma omp ordered depend(source)
      }
#else
    relax(n, u, 1, n - 1, 1, n - 1);
#endif
  }
}

int main(int, char **argv) {
  const int n = scaled(argv, 2000, 2);
  double *u = randomArray<double>(n * n, 100);
  const double seconds = secondsOf([&] { solve(n, 16, u); });
  report(checksum(u, n * n), seconds);
}
