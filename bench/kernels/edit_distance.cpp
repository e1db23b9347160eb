// The full table of Levenshtein distances. OpenMP gets a wavefront of tiles.
#include "harness.h"
#include <algorithm>

static inline void fill(long width, const char *a, const char *b, int *d, long top, long bottom,
                        long left, long right) {
  for (long i = top; i < bottom; ++i)
    for (long j = left; j < right; ++j)
      d[i * width + j] = std::min(std::min(d[(i - 1) * width + j], d[i * width + j - 1]) + 1,
                                  d[(i - 1) * width + j - 1] + (a[i] != b[j]));
}

KERNEL void align(int n, const char *a, const char *b, int *d) {
#ifdef _OPENMP
  const long side = 256, tiles = (n - 1 + side - 1) / side;
  const auto edge = [&](long tile) { return tile < tiles ? 1 + tile * side : n; };
#pragma omp parallel for ordered(2) schedule(static, 1)
  for (long y = 0; y < tiles; ++y)
    for (long x = 0; x < tiles; ++x) {
#pragma omp ordered depend(sink : y - 1, x)
      fill(n, a, b, d, edge(y), edge(y + 1), edge(x), edge(x + 1));
#pragma omp ordered depend(source)
    }
#else
  fill(n, a, b, d, 1, n, 1, n);
#endif
}

int main(int, char **argv) {
  const long n = scaled(argv, 5000, 2);
  const char *a = randomArray<char>(n, 4), *b = randomArray<char>(n, 4);
  int *d = randomArray<int>(n * n, 1);
  for (long i = 0; i < n; ++i)
    d[i] = d[i * n] = i;
  const double seconds = secondsOf([&] { align(n, a, b, d); }, 4);
  report(checksum(d, n * n), seconds);
}
