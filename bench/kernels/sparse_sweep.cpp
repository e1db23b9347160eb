// Gauss-Seidel sweeps over the sparse matrix of a 27-point stencil.
#include "harness.h"

static void sweep(int n, const int *row, const int *column, const double *weight, double *x) {
  for (int i = 0; i < n; ++i) {
    double sum = 1;
    for (int k = row[i]; k < row[i + 1]; ++k)
      sum += weight[k] * x[column[k]];
    x[i] = sum / 60;
  }
}

int main(int, char **argv) {
  const int side = scaled(argv, 32, 3), n = side * side * side;
  int *row = new int[n + 1], *column = new int[27 * n], used = 0;
  const double *weight = randomArray<double>(27 * n, 3);
  double *x = new double[n]();
  for (int i = 0; i < n; ++i) {
    row[i] = used;
    for (int near = 0; near < 27; ++near) {
      const int a = i % side + near % 3 - 1, b = i / side % side + near / 3 % 3 - 1,
                c = i / side / side + near / 9 - 1;
      if (a >= 0 && b >= 0 && c >= 0 && a < side && b < side && c < side)
        column[used++] = (c * side + b) * side + a;
    }
  }
  row[n] = used;
  const double start = now();
  for (int call = 0; call < 5000; ++call)
    sweep(n, row, column, weight, x);
  report(checksum(x, n), now() - start);
}
