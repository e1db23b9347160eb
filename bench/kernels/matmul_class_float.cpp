// A single-precision product on a class template, which adds into the result's own elements.
#include "harness.h"
#ifdef WITH_OPENBLAS
#include <cblas.h>
#endif

template <class T> class Matrix {
public:
  explicit Matrix(size_t order) : order(order), data(randomArray<T>(order * order, 9)) {}
  T *operator[](size_t row) const { return data + row * order; }
  size_t size() const { return order; }

private:
  size_t order;
  T *data;
};

KERNEL void addProduct(Matrix<float> &sum, const Matrix<float> &a, const Matrix<float> &b) {
#ifdef WITH_OPENBLAS
  const int n = sum.size();
  cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, a[0], n, b[0], n, 1, sum[0], n);
#else
#pragma omp parallel for
  for (size_t i = 0; i < sum.size(); ++i)
    for (size_t j = 0; j < sum.size(); ++j)
      for (size_t k = 0; k < a.size(); ++k)
        sum[i][j] += a[i][k] * b[k][j];
#endif
}

int main(int, char **argv) {
  const size_t n = scaled(argv, 1021, 3);
  Matrix<float> a(n), b(n), sum(n);
  const double seconds = secondsOf([&] { addProduct(sum, a, b); });
  report(checksum(sum[0], n * n), seconds);
}
