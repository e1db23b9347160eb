// The vector updates and dot products of a solver are fused across calls.
// RUN: %parcc %s --report=text -- -std=c++20 2>&1 | FileCheck %s
// RUN: %compare-with-serial %s | FileCheck %s --check-prefix=RUNS
#include "../support/show.h"
#include <vector>
using Vector = std::vector<double>;

static void axpy(double a, const Vector &x, Vector &y) {
  for (size_t i = 0; i < y.size(); i++)
    y[i] += a * x[i];
}
static double dot(const Vector &x, const Vector &y) {
  double sum = 0;
  for (size_t i = 0; i < x.size(); i++)
    sum += x[i] * y[i];
  return sum;
}

double solve(int steps, const Vector &p, Vector &r, const Vector &w) {
  double total = 0;
  // CHECK: :[[@LINE+3]]:3: note: fused the loop at line 14 into the one before it
  // CHECK: :[[@LINE+2]]:3: note: accumulated along i in several vector lanes
  // RUNS: solver-fusion.cpp:[[@LINE+1]]:3: runs=2 {{.*}}fused loops have one length
  for (int t = 0; t < steps; t++) {
    axpy(t - 1, p, r);
    total = total / 2 + dot(w, r);
  }
  return total;
}

int main() {
  Vector p(9000), r(9000), w(9000);
  for (int i = 0; i < 9000; i++)
    p[i] = i % 7, r[i] = i % 5, w[i] = i % 3 - 1;
  printf("%.17g\n", solve(4, p, r, w));
  // The lanes cancel, so the sum is taken again from what the loop has stored.
  Vector none(9000), ones(9000, 1), waves(9000);
  waves[0] = 0x1p60, waves[1] = -0x1p60, waves[16] = 1;
  printf("%.17g\n", solve(3, none, waves, ones));
  w.resize(8000);
  printf("%.17g\n", solve(4, p, r, w));
  SHOW_VECTOR(r);
}
