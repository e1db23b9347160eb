// What stays serial, and the reason that the user is given.
// RUN: %parcc --only-rewrite %s --report=text 2>&1 | FileCheck %s
#include <atomic>
#include <cerrno>
#include <cmath>
#include <cstdio>
#include <vector>

int unknown(int);
static int middle(int x) { return unknown(x) + 1; }
static int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
struct Shape {
  virtual int area() const { return 1; }
};
struct Square final : Shape {
  int area() const override { return 4; }
};

void calls(int *a, int n, const Shape &shape, const Square &square, int (*pointer)(int)) {
  // CHECK: :[[@LINE+2]]:3: remark: left serial: it calls 'unknown', whose effects are unknown [call]
  // CHECK: :[[@LINE+2]]:12: note: in 'middle', called here
  for (int i = 0; i < n; ++i)
    a[i] = middle(i);
  // CHECK: :[[@LINE+1]]:3: remark: left serial: 'fibonacci' is recursive [call]
  for (int i = 0; i < n; ++i)
    a[i] = fibonacci(i);
  // CHECK: :[[@LINE+1]]:3: remark: left serial: it calls 'Shape::area', which is virtual [call]
  for (int i = 0; i < n; ++i)
    a[i] = shape.area();
  // CHECK: :[[@LINE+1]]:3: remark: parallelized
  for (int i = 0; i < n; ++i)
    a[i] = square.area();
  // CHECK: :[[@LINE+1]]:3: remark: left serial: it calls a function through a pointer [call]
  for (int i = 0; i < n; ++i)
    a[i] = pointer(i);
}

int effects(double *a, int n, volatile int &port, std::atomic<int> &count, std::vector<int> &v) {
  // CHECK: :[[@LINE+1]]:3: remark: left serial: it calls 'printf'
  for (int i = 0; i < n; ++i) {
    std::printf("%d\n", i);
    // CHECK: :[[@LINE+1]]:5: remark: parallelized
    for (int j = 0; j < n; ++j)
      a[j] += i;
  }
  // CHECK: :[[@LINE+1]]:3: remark: left serial: 'port' is volatile [side-effect]
  for (int i = 0; i < n; ++i)
    a[i] = port;
  // CHECK: :[[@LINE+1]]:3: remark: left serial: it uses an atomic operation [side-effect]
  for (int i = 0; i < n; ++i)
    ++count;
  // CHECK: :[[@LINE+1]]:3: remark: left serial: it allocates or frees memory [side-effect]
  for (int i = 0; i < n; ++i)
    v.push_back(i);
  // CHECK: :[[@LINE+1]]:3: remark: left serial: 'log' may set errno, which the program looks at
  for (int i = 0; i < n; ++i)
    a[i] = std::log(a[i]);
  // CHECK: :[[@LINE+1]]:3: remark: left serial: a 'return' leaves the loop [control-flow]
  for (int i = 0; i < n; ++i)
    if (a[i] < 0)
      return i;
  return errno;
}
