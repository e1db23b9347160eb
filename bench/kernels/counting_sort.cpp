// The placing pass of a counting sort on one byte.
#include "harness.h"

static int next[256];

int main(int, char **argv) {
  const int n = scaled(argv, 10000000);
  const unsigned *keys = randomArray<unsigned>(n, 1 << 30);
  unsigned *sorted = new unsigned[n]();
  int counts[256] = {};
  for (int i = 0; i < n; ++i)
    ++counts[keys[i] % 256];
  const double start = now();
  for (int call = 0; call < 30; ++call) {
    for (int digit = 0, sum = 0; digit < 256; sum += counts[digit++])
      next[digit] = sum;
    for (int i = 0; i < n; ++i)
      sorted[next[keys[i] % 256]++] = keys[i];
  }
  const double seconds = now() - start;
  report(checksum(sorted, n), seconds);
}
