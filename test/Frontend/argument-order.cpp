// Compilers differ in the order of a call's arguments, so a loop must not depend on it.
// RUN: %parcc --only-rewrite %s --report=text 2>&1 | FileCheck %s
#include <random>

struct Point {
  Point(unsigned x, unsigned y) : x(x), y(y) {}
  unsigned x, y;
};

void scatter(Point *points, int n) {
  // CHECK: :[[@LINE+1]]:3: remark: left serial: the arguments of 'Point::Point' change what one
  for (int i = 0; i < n; ++i) {
    std::minstd_rand random(i);
    points[i] = Point(random(), random());
  }
  // CHECK: :[[@LINE+1]]:3: remark: left serial: the arguments of 'Point::Point' change what one
  for (int i = 0; i < n; ++i) {
    unsigned state = i;
    const auto next = [&] { return state *= 69069; };
    points[i] = Point(next(), next());
  }
  // Braces fix the order.
  // CHECK: :[[@LINE+1]]:3: remark: parallelized
  for (int i = 0; i < n; ++i) {
    std::minstd_rand random(i);
    points[i] = Point{unsigned(random()), unsigned(random())};
  }
  // CHECK: :[[@LINE+1]]:3: remark: parallelized
  for (int i = 0; i < n; ++i) {
    std::minstd_rand first(i), second(2 * i);
    points[i] = Point(first(), second());
  }
}
