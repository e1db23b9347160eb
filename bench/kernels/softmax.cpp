// The softmax of each row of a matrix.
#include "harness.h"

KERNEL void softmax(int rows, int n, const double *x, double *y) {
#pragma omp parallel for
  for (int i = 0; i < rows; ++i) {
    double most = x[i * n];
    for (int j = 1; j < n; ++j)
      if (x[i * n + j] > most)
        most = x[i * n + j];
    double sum = 0;
    for (int j = 0; j < n; ++j) {
      y[i * n + j] = exp(x[i * n + j] - most);
      sum += y[i * n + j];
    }
    for (int j = 0; j < n; ++j)
      y[i * n + j] /= sum;
  }
}

int main(int, char **argv) {
  const int rows = scaled(argv, 2000), n = 1000;
  const double *x = randomArray<double>(long(rows) * n, 20);
  double *y = randomArray<double>(long(rows) * n, 1);
  const double seconds = secondsOf([&] { softmax(rows, n, x, y); }, 20);
  report(checksum(y, long(rows) * n), seconds);
}
