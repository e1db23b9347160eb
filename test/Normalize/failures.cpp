// A throw ends a loop too. No bound, hoisted load or inspection may count on its not happening.
// RUN: %compare-with-serial %s | FileCheck %s
#include "../support/fence.h"
#include "../support/show.h"
#include <cmath>
#include <initializer_list>
constexpr int N = 300;
int out[N];
double grid[2000][8];

void check(bool holds) {
  if (!holds)
    throw 1;
}

void until(int end) {
  // CHECK: :[[@LINE+1]]:3: runs=1 parallel_runs=1 fallbacks=2
  for (int i = 0; i != end; i += 2)
    check(i < N), out[i] += i;
}

void walk(int *end) {
  // CHECK: :[[@LINE+1]]:3: runs=1 parallel_runs=1 fallbacks=1
  for (int *at = out + 9; at != end; ++at)
    check(at - out < N), ++*at;
}

void hoisted(int n, int divisor, const int *count) {
  // CHECK: :[[@LINE+1]]:3: runs=1 parallel_runs=1 fallbacks=1
  for (int i = 0; i < n; ++i) {
    check(i != 3 || divisor != 0);
    if (1000 / (n - 1 - i + divisor) > 1)
      for (int j = 0; j < *count; ++j)
        out[i] += j;
  }
}

void inspected(int n, int width, const int *codes) {
  // CHECK: :[[@LINE+1]]:3: runs=1 parallel_runs=1 fallbacks=1
  for (int i = 0; i < n; ++i) {
    check(codes[i] < 100);
    check(codes[i] >= 0);
    for (int j = 0; j < width; ++j)
      grid[i][j] += std::sqrt(i + j);
  }
}

template <class Action> void attempt(Action action) {
  try {
    action();
  } catch (int) {
    puts("thrown");
  }
  SHOW(out), SHOW(grid);
}

#pragma parcc off
int main() {
  for (const int end : {100, 101, -2})
    attempt([&] { until(end); });
  for (const int end : {100, 1})
    attempt([&] { walk(out + end); });
  const int count = 5;
  for (const int divisor : {1, 0})
    attempt([&] { hoisted(N, divisor, &count); });
  int *codes = static_cast<int *>(fenced(600 * sizeof(int)));
  codes[500] = -1;
  for (const int n : {500, 2000})
    attempt([&] { inspected(n, 8, codes); });
}
