// Pointers that move irregularly become indices, and buffers that change places become fixed.
// RUN: %compare-with-serial %s --marks
// RUN: %parcc %s --report=text 2>&1 | FileCheck %s
#include "../support/show.h"
#include <utility>
#include <vector>
using Numbers = std::vector<unsigned>;

long keepOdd(const Numbers &in, unsigned *out) {
  const unsigned *start = out;
  for (unsigned x : in) // expect: parallel
    if (x & 1)
      *out++ = x;
  return out - start;
}

void nearestBelow(const Numbers &in, Numbers &out) {
  for (std::size_t i = 0; i < out.size(); ++i) { // expect: parallel
    const unsigned *best = nullptr;
    for (const unsigned &x : in)
      if (x < i && (!best || *best < x))
        best = &x;
    out[i] = best ? *best : 99;
  }
}

std::size_t firstLargest(const Numbers &v) {
  std::size_t at = 0;
  for (std::size_t i = 1; i < v.size(); ++i) // expect: parallel
    if (v[i] > v[at])
      at = i;
  return at;
}

void alternate(Numbers &now, Numbers &next, int steps) {
  // CHECK: :[[@LINE+1]]:3: remark: part of nest
  for (int t = 0; t < steps; ++t) {              // expect: serial
    for (std::size_t i = 1; i < now.size(); ++i) // expect: parallel
      next[i] = now[i] + 3 * now[i - 1] + t;
    std::swap(now, next);
  }
}

unsigned *rotate(unsigned *a, unsigned *b, unsigned *c, int n, int steps) {
  // CHECK: :[[@LINE+1]]:3: remark: part of nest
  for (int t = 0; t < steps; ++t) { // expect: serial
    for (int i = 1; i < n; ++i)     // expect: parallel
      c[i] = b[i - 1] - 5 * a[i];
    unsigned *spare = a;
    a = b, b = c, c = spare;
  }
  return a;
}

void swapOnData(unsigned *a, unsigned *b, int n, int steps) {
  // CHECK: :[[@LINE+1]]:3: remark: left serial: 'b' is read after an earlier iteration has written it
  for (int t = 0; t < steps; ++t) {
    for (int i = 0; i < n; ++i) // expect: parallel
      b[i] += a[i] + 1;
    if (b[0] & 1)
      std::swap(a, b);
  }
}

void chooseTarget(Numbers &a, Numbers &b) {
  for (std::size_t i = 0; i < a.size(); ++i) // expect: parallel
    (a[i] & 2 ? a : b)[i] += 7;
}

#pragma parcc off
int main() {
  for (int steps = 0; steps < 5; ++steps) {
    const int n = 1 + 100 * steps;
    Numbers a(n), b(n, 1), c(n, 2);
    for (int i = 0; i < n; ++i)
      a[i] = (i * i + 5) % 113;
    printf("%zu %ld ", firstLargest(a), keepOdd(a, b.data()));
    nearestBelow(a, c);
    alternate(a, b, steps);
    printf("%d ", rotate(a.data(), b.data(), c.data(), n, steps) == b.data());
    swapOnData(a.data(), c.data(), n, steps);
    chooseTarget(a, b);
    SHOW_VECTOR(a), SHOW_VECTOR(b), SHOW_VECTOR(c);
  }
}
