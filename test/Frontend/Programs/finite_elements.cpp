// Structural mechanics on Eigen's matrices, by element loops and small fixed-size algebra.
// REQUIRES: eigen
// RUN: %compare-with-serial %s --marks --fp=strict -I%eigen
#include <Eigen/Core>
#include <cmath>
#include <cstdio>
#include <vector>

struct Bar {
  int from, to;
  double stiffness;
};

void kernelMatrix(const Eigen::MatrixXd &nodes, Eigen::MatrixXd &k) {
  for (Eigen::Index j = 0; j < k.cols(); ++j) // expect: parallel
    for (Eigen::Index i = 0; i < k.rows(); ++i) {
      const double dx = nodes(i, 0) - nodes(j, 0), dy = nodes(i, 1) - nodes(j, 1);
      k(i, j) = std::exp(-dx * dx - dy * dy) + (i == j ? 40 : 0);
    }
}

void jacobi(const Eigen::MatrixXd &a, const Eigen::VectorXd &b, const Eigen::VectorXd &x,
            Eigen::VectorXd &next) {
  for (int i = 0; i < a.rows(); ++i) { // expect: parallel
    double rest = b[i];
    for (int j = 0; j < a.cols(); ++j)
      if (j != i)
        rest -= a(i, j) * x(j);
    next(i) = rest / a(i, i);
  }
}

int main() {
  const int n = 120;
  Eigen::MatrixXd nodes(n, 2), k(n, n);
  std::vector<Eigen::Vector3d> points(n);
  for (int i = 0; i < n; ++i) { // expect: parallel
    nodes(i, 0) = i % 12;
    nodes(i, 1) = i / 12;
    points[i] = Eigen::Vector3d(i % 12, i / 12, 0.01 * i);
  }
  kernelMatrix(nodes, k);
  std::vector<Bar> bars;
  for (int i = 0; i < n; ++i)
    bars.push_back({i, (i * 5 + 1) % n, 1.0 + i % 3});
  Eigen::VectorXd load(n), x = Eigen::VectorXd::Zero(n), next(n);
  for (int b = 0; b < n; ++b) { // expect: parallel
    const Eigen::Vector3d span = points[bars[b].to] - points[bars[b].from];
    load[b] = bars[b].stiffness * span.norm();
  }
  for (int sweep = 0; sweep < 10; ++sweep) {
    jacobi(k, load, x, next);
    x.swap(next);
  }
  std::printf("%.15g %.15g\n", x[3], x[n - 1]);
}
