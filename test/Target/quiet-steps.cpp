// A time loop is tiled between the steps in which a rare test holds.
// RUN: %parcc %s --report=text -- -std=c++20 2>&1 | FileCheck %s --implicit-check-not='ran together'
// RUN: %compare-with-serial %s | FileCheck %s --check-prefix=RUNS
#include "../support/show.h"
#include <algorithm>
#include <vector>
using Grid = std::vector<unsigned>;

static void step(const Grid &u, Grid &next, int n) {
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < n - 1; j++)
      next[i * n + j] = u[(i - 1) * n + j] + 3 * u[(i + 1) * n + j] + u[i * n + j - 1] + 5 * u[i * n + j + 1];
}
static void reflect(Grid &u, int n) {
  for (int i = 1; i < n - 1; i++)
    u[i * n] = u[i * n + 1], u[i * n + n - 1] = u[i * n + n - 2];
}

void prints(Grid &u, Grid &next, int n, int first, int steps, int period) {
  // CHECK: :[[@LINE+2]]:3: note: ran together the steps that skip line [[@LINE+5]]
  // RUNS: quiet-steps.cpp:[[@LINE+1]]:3: runs={{[1-9]}}
  for (int t = first; t <= steps; t++) {
    step(u, next, n);
    reflect(next, n);
    if (t % period == 0 || t == steps)
      printf("%d: %u %u\n", t, next[n + 1], u[n * n / 2]);
    std::swap(u, next);
  }
}

int converges(Grid &u, Grid &next, int n, int most) {
  int t = 0;
  // CHECK: :[[@LINE+2]]:3: note: ran together the steps
  // RUNS: quiet-steps.cpp:[[@LINE+1]]:3: runs={{[1-9]}}
  while (t < most) {
    step(u, next, n);
    std::swap(u, next);
    ++t;
    if (t % 7 == 3 && u[n + 1] % 5 == 0)
      break;
  }
  return t;
}

// The rare step changes the counter, the period and the bound.
void meddles(Grid &u, Grid &next, int n, int steps, int period) {
  // CHECK: :[[@LINE+1]]:3: note: ran together the steps
  for (int t = 0; t < steps; t++) {
    if (t % period == 2)
      printf("%d %u\n", t, u[n + 2]), t += 2, ++period, --steps;
    step(u, next, n);
    std::swap(u, next);
  }
}

// Every step changes the period, so no step is known to be quiet.
void drifts(Grid &u, Grid &next, int n, int steps, int period) {
  for (int t = 0; t < steps; t++) {
    step(u, next, n);
    std::swap(u, next);
    period = u[n + 1] % 5 + 2;
    if (t % period == 0)
      printf("%d %u\n", t, u[n + 2]);
  }
}

// Data decides the test.
void watches(Grid &u, Grid &next, int n, int steps) {
  for (int t = 0; t < steps; t++) {
    step(u, next, n);
    std::swap(u, next);
    if ((t + u[n + 1]) % 9 == 0)
      printf("%d\n", t);
  }
}

struct Options {
  int steps, period;
};
void configured(Grid &u, Grid &next, int n, const Options *options) {
  // CHECK: :[[@LINE+1]]:3: note: ran together the steps
  for (int t = 0; t < options->steps; t++) {
    step(u, next, n);
    std::swap(u, next);
    if ((t + 1) % options->period == 0)
      printf("%u\n", u[n + 1]);
  }
}

// The period may be read only once the first test has passed, and the product may overflow.
void guarded(Grid &u, Grid &next, int n, const Options *options, int last) {
  for (int t = 0; t < 30; t++) {
    step(u, next, n);
    std::swap(u, next);
    if (t == 0 && !options)
      throw t;
    if (t % options->period == 0)
      printf("%u\n", u[n + 1]);
    if (last < 100 && t % (last * 1000) == 0)
      printf("%d\n", t);
  }
}

int main() {
#pragma parcc off
  for (const int n : {3, 4, 41}) {
    Grid u(n * n), next(n * n);
    for (int i = 0; i < n * n; i++)
      u[i] = i * 2654435761u, next[i] = i;
    prints(u, next, n, 1, 45, 10);
    prints(u, next, n, -13, 9, 6);
    prints(u, next, n, 0, 20, -8);
    prints(u, next, n, 0, 5, 1);
    prints(u, next, n, 0, 2100, 2000);
    printf("%d\n", converges(u, next, n, 200));
    meddles(u, next, n, 60, 5);
    drifts(u, next, n, 30, 4);
    watches(u, next, n, 30);
    const Options options = {25, 8};
    configured(u, next, n, &options);
    try {
      guarded(u, next, n, &options, 5000000);
      guarded(u, next, n, nullptr, 1);
    } catch (int) {
      puts("no options");
    }
    SHOW_VECTOR(u);
    SHOW_VECTOR(next);
  }
}
