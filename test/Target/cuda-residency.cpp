// Each array crosses the bus at most once each way, however many kernels use it.
// RUN: %compare-with-serial %s --target=cuda-emu --tolerance=1e-9 | FileCheck %s
// RUN: %parcc %s --target=cuda-emu -o %t
// DEFINE: %{counts} = env PARCC_FORCE=1 PARCC_EMULATOR=counts=1 %t
// RUN: %{counts} stencil 2>&1 | FileCheck %s --check-prefix=STENCIL
// RUN: %{counts} forced 2>&1 | FileCheck %s --check-prefix=FORCED
// RUN: %{counts} gradients 2>&1 | FileCheck %s --check-prefix=GRADIENTS
// RUN: %{counts} jacobi 2>&1 | FileCheck %s --check-prefix=JACOBI
// RUN: %{counts} temporary 2>&1 | FileCheck %s --check-prefix=TEMPORARY
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <string>
#include <vector>

using Vector = std::vector<double>;
constexpr int size = 1000; // 8,000 bytes an array

void step(const Vector &from, Vector &to) {
  for (std::size_t i = 1; i + 1 < from.size(); ++i)
    to[i] = 0.25 * (from[i - 1] + from[i + 1]) + 0.5 * from[i];
}

// STENCIL: copies: in=160{{[0-9][0-9]}} out=160{{[0-9][0-9]$}}
// STENCIL: launches: kernels={{[0-9]?[0-9]}} graphs=5
void stencil(Vector &u, Vector &v, int steps) {
  // CHECK: :[[@LINE+1]]:3: runs=1 parallel_runs=1
  for (int t = 0; t < steps; ++t) {
    step(u, v);
    std::swap(u, v);
  }
}

// A kernel that reads the step number still repeats in a graph.
// FORCED: launches: kernels={{[0-9]?[0-9]}} graphs=11
void forced(Vector &u, Vector &v, int steps) {
  // CHECK: :[[@LINE+1]]:3: runs=1 parallel_runs=1
  for (int t = 3; t < steps + 3; ++t) {
    step(u, v);
    for (std::size_t i = 0; i < u.size(); ++i)
      u[i] = v[size - 1 - i] + t % 7;
  }
}

// The two arrays that are not zeros go in. What is printed comes out, and a byte for each test.
// GRADIENTS: copies: in=16{{[01][0-9][0-9]}} out={{[0-9]?[0-9]?[0-9]?[0-9]$}}
int gradients(int n, double *x, double *r, double *p, double *q, double rr, int most) {
  int it;
  // CHECK: :[[@LINE+1]]:3: runs=3 parallel_runs=3
  for (it = 0; it < most; ++it) {
    double pq = 0;
    for (int i = 1; i < n - 1; ++i) {
      q[i] = 3 * p[i] - p[i - 1] - p[i + 1];
      pq += p[i] * q[i];
    }
    const double alpha = rr / pq;
    double next = 0;
    for (int i = 1; i < n - 1; ++i) {
      x[i] += alpha * p[i];
      r[i] -= alpha * q[i];
      next += r[i] * r[i];
    }
    if (std::sqrt(next) < 1e-3)
      break;
    for (int i = 1; i < n - 1; ++i)
      p[i] = r[i] + next / rr * p[i];
    rr = next;
  }
  return it;
}

// JACOBI: copies: in=16{{[01][0-9][0-9]}} out=16{{[01][0-9][0-9]$}}
int jacobi(Vector &u, Vector &v, int n, double tolerance, int most) {
  int steps = 0;
  double change = 1;
  // CHECK: :[[@LINE+1]]:3: runs=4 parallel_runs=4
  while (change > tolerance && steps < most) {
    change = 0;
    for (int i = 1; i < n - 1; ++i) {
      v[i] = 0.25 * (u[i - 1] + u[i + 1]) + 1;
      change = std::max(change, std::fabs(v[i] - u[i]));
    }
    std::swap(u, v);
    ++steps;
  }
  return steps;
}

// `between` is written before it is read, so only `in` is copied in. Only `out` is printed.
// TEMPORARY: copies: in=8000 out=8000
void temporary(int n, const double *in, double *between, double *out) {
  // CHECK: :[[@LINE+1]]:3: runs=1 parallel_runs=1
  for (int i = 0; i < n; ++i)
    between[i] = 2 * in[i];
  for (int i = 0; i < n; ++i)
    out[i] = between[n - 1 - i] + 1;
}

// Here some elements keep their old values, if `m` is below `n`.
void partly(int n, int m, double *between, double *out) {
  // CHECK: :[[@LINE+1]]:3: runs=2 parallel_runs=2
  for (int i = 0; i < m; ++i)
    between[i] = i;
  for (int i = 0; i < n; ++i)
    out[i] = between[n - 1 - i] + 1;
}

// What the loop leaves in `last` depends on where it is left.
double leftTwoWays(int n, double *a, double limit) {
  double last = -1;
  // CHECK: :[[@LINE+1]]:3: runs=2 parallel_runs=2
  for (;;) {
    last = 0;
    for (int i = 0; i < n; ++i)
      last = std::max(last, a[i] += 1);
    if (last > limit)
      break;
    last = -2;
    if (a[0] > 20)
      break;
  }
  return last;
}

Vector ramp(int period) {
  Vector values(size);
#pragma parcc off
  for (int i = 1; i < size - 1; ++i)
    values[i] = i % period;
  return values;
}

void show(const Vector &values, double more = 0) {
  std::printf("%.12g %.12g %.12g %g\n", values[1], values[size / 3], values[size - 2], more);
}

void solve(int most) {
  Vector x(size), r = ramp(5), p = r, q(size);
  double rr = 0;
#pragma parcc off
  for (const double each : r)
    rr += each * each;
  const int steps = gradients(size, x.data(), r.data(), p.data(), q.data(), rr, most);
  show(x, steps);
}

int main(int argc, char **argv) {
  const auto wanted = [&](const std::string &name) { return argc < 2 || name == argv[1]; };
  Vector u = ramp(9), v = ramp(4), w = ramp(3);
  if (wanted("stencil"))
    stencil(u, v, 100), show(u);
  if (wanted("forced"))
    forced(u, v, 100), show(u);
  if (wanted("gradients"))
    solve(200);
  if (wanted("jacobi"))
    show(u, jacobi(u, v, size, 1e-6, 500));
  if (wanted("temporary"))
    temporary(size, u.data(), v.data(), w.data()), show(w);
  if (argc > 1)
    return 0;
  solve(3), solve(0);
  for (const int most : {0, 3, 4}) {
    u = ramp(7);
    show(u, jacobi(u, v, size, 1e-6, most)), show(v);
  }
  partly(size, size, v.data(), w.data()), show(w);
  partly(size, size / 2, u.data(), w.data()), show(w);
  u = ramp(9);
  show(u, leftTwoWays(size, u.data(), 12));
  show(u, leftTwoWays(size, u.data(), 100));
}
