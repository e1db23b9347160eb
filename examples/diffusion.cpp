// Heat spreads over a ring of nodes: the transition matrix is squared until it spans 4 steps.
// Prints the heat that is back at the start, and the seconds that the products took.
#include <chrono>
#include <cstdio>
#include <vector>

class Matrix {
public:
  explicit Matrix(int size) : size_(size), cells_(size * size) {}
  int size() const { return size_; }
  double &operator()(int row, int column) { return cells_[row * size_ + column]; }
  double operator()(int row, int column) const { return cells_[row * size_ + column]; }

private:
  int size_;
  std::vector<double> cells_;
};

Matrix operator*(const Matrix &a, const Matrix &b) {
  Matrix c(a.size());
  for (int i = 0; i < a.size(); ++i)
    for (int j = 0; j < a.size(); ++j)
      for (int k = 0; k < a.size(); ++k)
        c(i, j) += a(i, k) * b(k, j);
  return c;
}

int main() {
  const int nodes = 900;
  Matrix step(nodes);
  for (int i = 0; i < nodes; ++i) {
    step(i, i) = 0.5;
    step(i, (i + 1) % nodes) = step(i, (i + nodes - 1) % nodes) = 0.25;
  }

  const auto start = std::chrono::steady_clock::now();
  step = step * step;
  step = step * step;
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  std::printf("%.7f %.3f\n", step(0, 0), elapsed.count());
}
