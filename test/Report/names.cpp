// A report has the user's names alone, each once, and a witness lies within its arrays.
// RUN: %parcc %s > %t && FileCheck %s < %t
// RUN: not grep -E "_end'|_size'|'elements'|#|private ,|private $|'(\w+)' does not overlap '\1'" %t
#include <cmath>
#include <vector>

void swapped(std::vector<double> &u, std::vector<double> &v) {
  // CHECK: :[[@LINE+3]]:3: remark: parallelized
  // CHECK-COUNT-1: {{'u' does not overlap 'v'|'v' does not overlap 'u'}}
  // CHECK-NOT: {{'u' does not overlap 'v'|'v' does not overlap 'u'}}
  for (std::size_t i = 0; i < u.size(); ++i) {
    const double held = u[i];
    u[i] = v[i];
    v[i] = held;
  }
}

static double area(double width) {
  double s = 0;
  for (int k = 0; k < 50; ++k)
    s += std::exp(k * width);
  return width > 1 ? s : -s;
}

double total(int n) {
  double s = 0;
  // CHECK: :[[@LINE+1]]:3: remark: parallelized in nest {{.*}}; needs: private width, reduction + on s{{$}}
  for (int i = 0; i < n; ++i)
    s += area(i * 0.1);
  return s;
}

void behind(int first, int n, double *a) {
  // CHECK: iteration i=5 writes a[5]; iteration i=10 reads it
  for (int i = first; i < n; ++i)
    a[i] = a[i - 5] * a[i - 5];
}
