// A header-only matrix library, which knows nothing of parcc.
#pragma once
#include "storage.h"

namespace linalg {

template <class T> class Matrix {
public:
  Matrix(int rows, int columns) : rows_(rows), columns_(columns), cells_(rows * columns) {}
  int rows() const { return rows_; }
  int columns() const { return columns_; }
  T &operator()(int row, int column) { return cells_[row * columns_ + column]; }
  const T &operator()(int row, int column) const { return cells_[row * columns_ + column]; }

private:
  int rows_, columns_;
  Storage<T> cells_;
};

template <class T> Matrix<T> operator*(const Matrix<T> &a, const Matrix<T> &b) {
  Matrix<T> product(a.rows(), b.columns());
  for (int i = 0; i < a.rows(); ++i)
    for (int j = 0; j < b.columns(); ++j)
      for (int k = 0; k < a.columns(); ++k)
        product(i, j) += a(i, k) * b(k, j);
  return product;
}

} // namespace linalg
