// A stencil of high order in a class, with a routine for its boundary, is tiled in time.
// RUN: %parcc %s --report=text -- -std=c++20 2>&1 | FileCheck %s
// RUN: %compare-with-serial %s | FileCheck %s --check-prefix=RUNS
#include "../support/show.h"
#include <vector>

struct Wave {
  int n;
  std::vector<unsigned> last, now;

  int at(int i, int j, int k) const { return (i * n + j) * n + k; }
  void advance() {
    for (int i = 2; i < n - 2; i++)
      for (int j = 2; j < n - 2; j++)
        for (int k = 2; k < n - 2; k++)
          last[at(i, j, k)] += now[at(i, j, k)] + 3 * now[at(i - 1, j, k)] + now[at(i + 1, j, k)] + now[at(i, j - 1, k)] +
                               now[at(i, j + 1, k)] + 5 * now[at(i, j, k - 1)] + now[at(i, j, k + 1)] + now[at(i - 2, j, k)] +
                               now[at(i + 2, j, k)] + now[at(i, j - 2, k)] + 7 * now[at(i, j + 2, k)] +
                               now[at(i, j, k - 2)] + now[at(i, j, k + 2)];
  }
  void reflect() {
    for (int i = 2; i < n - 2; i++)
      for (int j = 2; j < n - 2; j++)
        last[at(i, j, 1)] = last[at(i, j, 2)], last[at(i, j, n - 2)] = last[at(i, j, n - 3)];
  }
  void run(int steps) {
    // CHECK: :[[@LINE+2]]:5: note: tiled t in trapezoids
    // RUNS: wide-stencil.cpp:[[@LINE+1]]:5: runs={{[1-9]}}
    for (int t = 0; t < steps; t++) {
      advance();
      reflect();
      last.swap(now);
    }
  }
};

int main() {
#pragma parcc off
  for (const int n : {4, 5, 6, 45}) {
    Wave wave{n, std::vector<unsigned>(n * n * n), std::vector<unsigned>(n * n * n)};
    for (int i = 0; i < n * n * n; i++)
      wave.now[i] = i * 2654435761u;
    wave.run(19);
    SHOW_VECTOR(wave.now);
  }
}
