// The shortest paths between all pairs, in place.
#include "harness.h"

KERNEL void shortestPaths(int n, int *d) {
  for (int k = 0; k < n; ++k)
#pragma omp parallel for
    for (int i = 0; i < n; ++i)
      for (int j = 0; j < n; ++j)
        if (d[i * n + k] + d[k * n + j] < d[i * n + j])
          d[i * n + j] = d[i * n + k] + d[k * n + j];
}

int main(int, char **argv) {
  const int n = scaled(argv, 1000, 3);
  int *d = randomArray<int>(long(n) * n, 100000);
  const double seconds = secondsOf([&] { shortestPaths(n, d); });
  report(checksum(d, long(n) * n), seconds);
}
