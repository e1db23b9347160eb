// The textbook product on a matrix class, with a scalar accumulator and an odd size.
#include "harness.h"
#include <vector>
#ifdef WITH_OPENBLAS
#include <cblas.h>
#endif

struct Matrix {
  Matrix(int n, const double *values) : n(n), cells(values, values + n * n) {}
  double &operator()(int row, int column) { return cells[row * n + column]; }
  const double &operator()(int row, int column) const { return cells[row * n + column]; }
  int n;
  std::vector<double> cells;
};

KERNEL void multiply(const Matrix &a, const Matrix &b, Matrix &c) {
#ifdef WITH_OPENBLAS
  cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, c.n, c.n, a.n, 1, &a(0, 0), a.n, &b(0, 0),
              b.n, 0, &c(0, 0), c.n);
#else
#pragma omp parallel for
  for (int i = 0; i < c.n; ++i)
    for (int j = 0; j < c.n; ++j) {
      double sum = 0;
      for (int k = 0; k < a.n; ++k)
        sum += a(i, k) * b(k, j);
      c(i, j) = sum;
    }
#endif
}

int main(int, char **argv) {
  const int n = scaled(argv, 1013, 3);
  const Matrix a(n, randomArray<double>(n * n, 9)), b(n, randomArray<double>(n * n, 9));
  Matrix c = a;
  const double seconds = secondsOf([&] { multiply(a, b, c); });
  report(checksum(c.cells.data(), n * n), seconds);
}
