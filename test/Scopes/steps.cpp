// Arrays stay on the GPU through calls, swaps, prints and tests. Each has 8,000 bytes.
// RUN: %compare-with-serial %s --target=cuda-emu
// RUN: %parcc %s --target=cuda-emu -O0 -o %t --report=text 2>&1 | FileCheck %s
// RUN: %check-copies %s %t
// RUN: %fail-each-call %t relax 3 | FileCheck %s --check-prefix=FAILING
// FAILING: {{[1-9][0-9]+}} right, {{[1-9][0-9]*}} stopped
// RUN: %parcc %s --target=cuda --report=json | FileCheck %s --check-prefix=JSON
// JSON: "scopes": [
// JSON: "text": "all data returns to the host, as which function it calls is not known"
// RUN: %if nvcc %{ %parcc %s -o %t.cu && %parcc --target=cuda --cflags > %t.flags %}
// RUN: %if nvcc %{ %nvcc -Werror=all-warnings -c %t.cu -o %t.o --options-file %t.flags %}
// Some premises test macros that nvcc may have defined by then. All must hold there too.
// RUN: %if nvcc %{ %nvcc -E %t.cu --options-file %t.flags | grep -vE '^(#| *$)' > %t.ii %}
// RUN: %if nvcc %{ grep -A1 '_premises(void) {' %t.ii | FileCheck %s --check-prefix=NVCC --implicit-check-not='return 0' %}
// NVCC: return parcc_dialect()
#include <algorithm>
#include <chrono>
#include <climits>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <stdexcept>
#include <string>
#include <vector>

using Vector = std::vector<long>;
constexpr int size = 1000;

void step(const Vector &from, Vector &to) {
  for (std::size_t i = 1; i + 1 < from.size(); ++i)
    to[i] = (from[i - 1] + from[i + 1] + 2 * from[i]) / 4 + 1;
}

long sumOf(const Vector &values) {
  long sum = 0;
  for (const long value : values)
    sum += value;
  return sum;
}

Vector operator+(const Vector &left, const Vector &right) {
  Vector sum(left.size());
  for (std::size_t i = 0; i < sum.size(); ++i)
    sum[i] = (left[i] + right[i]) % 1000;
  return sum;
}

Vector ramp() {
  Vector values(size);
#pragma parcc off
  for (int i = 0; i < size; ++i)
    values[i] = i * 37 % 101;
  return values;
}

// Only the sums and the element that is printed come back.
// COPIES relax 10: into <= 16200 and out <= 10 * 300 and profiled == into + out
// COPIES relax 40: into <= 16400 and out <= 40 * 300 and kernels <= 40 * 3
// CHECK: :[[@LINE+1]]:6: remark: data scope: arrays may stay on the GPU throughout 'relax'
void relax(int steps) {
  Vector u = ramp(), next = ramp();
  std::vector<long> history;
  for (int t = 0; t < steps; ++t) {
    step(u, next);
    std::swap(u, next);
    history.push_back(sumOf(u));
    std::cout << "step " << t << ": " << u[size / 2] << std::endl;
    if (history.back() < 0)
      break;
  }
}

struct Model {
  Vector now = ramp(), next = ramp();
  long total = 0;

  void flip() { now.swap(next); }
  void advance() {
    step(now, next);
    flip();
    total += sumOf(now);
    now[7] = total % 50;
  }
};

// A store of the host moves only its neighbourhood.
// COPIES members 20: into <= 16000 + 20 * 300 and out <= 20 * 300
void members(int steps) {
  Model model;
  for (int t = 0; t < steps; ++t) {
    model.advance();
    std::printf("%ld\n", model.total);
  }
}

// Results that die on the GPU are never copied.
// COPIES temporaries 20: into <= 16400 and out <= 400
void temporaries(int steps) {
  Vector x = ramp();
  const Vector y = ramp();
  for (int t = 0; t < steps; ++t) {
    x = x + (y + x);
    std::printf("%ld\n", sumOf(x + y));
  }
}

void scramble(Vector &values) { values[3] = values[4] + 1; }
void (*volatile callback)(Vector &) = scramble;

// COPIES unknown 10: into >= 10 * 8000 and out >= 10 * 7900
void unknown(int steps) {
  Vector u = ramp(), next = ramp();
  for (int t = 0; t < steps; ++t) {
    step(u, next);
    // CHECK: :[[@LINE+1]]:5: note: in a loop: all data returns to the host, as which function it calls
    callback(next);
    u.swap(next);
  }
  std::printf("%ld\n", sumOf(u));
}

void failsLate(Vector &u, int t) {
  Vector own = u + u;
  step(own, u);
  if (t % 2 == 1)
    throw std::runtime_error("odd");
  // This one throws without a statement of its own.
  u[1] += own.at(t == 2 ? size : 1);
}

void throwing(int steps) {
  Vector u = ramp();
  for (int t = 0; t < steps; ++t) {
    try {
      failsLate(u, t);
    } catch (const std::exception &) {
      std::printf("caught %ld\n", u[5]);
    }
    // It takes the place of `own`, whose contents must not follow it there.
    const Vector fresh(size, t);
    std::printf("%ld %ld\n", sumOf(u), sumOf(fresh));
  }
}

// A serial loop fetches its own range, and a resize the vector that it moves.
// COPIES serial 10: out <= 8000 + 10 * 900
void serial(int steps) {
  Vector u = ramp(), next = ramp();
  unsigned long hash = 0;
  for (int t = 0; t < steps; ++t) {
    step(u, next);
    u.swap(next);
    // CHECK: :[[@LINE+1]]:5: note: in a loop: what this loop touches is copied
    for (int i = 0; i < 100; ++i)
      hash = (hash ^ hash >> 3) * 31 + u[i];
    std::fflush(stdout);
  }
  u.resize(5 * size, 3);
  std::printf("%lu %ld\n", hash, sumOf(u));
}

// CUDA is undefined there.
struct Early {
  Early() { std::printf("%ld\n", sumOf(ramp())); }
  ~Early() { std::printf("%ld\n", sumOf(ramp())); }
} early;

int main(int argc, char **argv) {
  const int steps = argc > 2 ? std::atoi(argv[2]) : 5;
  const auto wanted = [&](const std::string &name) { return argc < 2 || name == argv[1]; };
  if (wanted("relax"))
    relax(steps);
  if (wanted("members"))
    members(steps);
  if (wanted("temporaries"))
    temporaries(steps);
  if (wanted("unknown"))
    unknown(steps);
  if (wanted("throwing"))
    throwing(steps);
  if (wanted("serial"))
    serial(steps);
}
