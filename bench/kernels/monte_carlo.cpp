// Prices that one xorshift generator drives.
#include "harness.h"

static unsigned long state = 88172645463325252;

static double uniform() {
  state ^= state << 13, state ^= state >> 7, state ^= state << 17;
  return (double)((state >> 11) + 1) / 9007199254740992.0;
}

int main(int, char **argv) {
  const int n = scaled(argv, 200000);
  double *prices = new double[n];
  const double start = now();
  for (int path = 0; path < n; ++path) {
    double price = 100;
    for (int step = 0; step < 50; ++step) {
      const double radius = sqrt(-2 * log(uniform()));
      price *= exp(0.01 * radius * cos(2 * M_PI * uniform()));
    }
    prices[path] = price;
  }
  const double seconds = now() - start;
  report(checksum(prices, n), seconds);
}
