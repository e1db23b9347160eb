// The counts of the 256 values of a byte.
#include "harness.h"

KERNEL void count(long n, const unsigned char *bytes, int *bins) {
#pragma omp parallel for reduction(+ : bins[:256])
  for (long i = 0; i < n; ++i)
    ++bins[bytes[i]];
}

int main(int, char **argv) {
  const long n = scaled(argv, 20000000);
  const unsigned char *bytes = randomArray<unsigned char>(n, 256);
  int *bins = randomArray<int>(256, 1);
  const double seconds = secondsOf([&] { count(n, bytes, bins); }, 10);
  report(checksum(bins, 256), seconds);
}
