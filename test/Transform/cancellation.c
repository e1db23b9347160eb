// Terms that cancel in the serial order must not pile up in lanes, and swallow the small ones there.
// RUN: %compare-with-serial %s --marks
#include <stdio.h>

enum { N = 65536 };
double x[N], y[N], sums[4];

void sumsOfRows(int n) {
  for (int i = 0; i < 4; i++) { // expect: parallel
    double total = 0;
    for (int j = 0; j < n; j++)
      total += x[i * n + j];
    sums[i] = total;
  }
}

// Its terms are gone once it has run, so they cannot be summed again.
double inPlace(int n) {
  double total = 0;
  for (int i = 0; i < n; i++) { // expect: parallel
    const double old = x[i];
    x[i] = old * 2 + y[i];
    total += old;
  }
  return total;
}

#pragma parcc off
int main(void) {
  for (int i = 0; i < N; i++)
    x[i] = i % 4 == 0 ? 0x1p50 : i % 4 == 1 ? -0x1p50 : 1;
  sumsOfRows(N / 4);
  printf("%a %a\n", sums[0], sums[3]);
  printf("%a\n", inPlace(N));
}
