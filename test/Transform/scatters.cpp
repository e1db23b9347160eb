// Sums into the rows of a vector of vectors, and a few updates of a huge vector.
// RUN: %compare-with-serial %s --marks | FileCheck %s
// RUN: %compare-with-serial %s --marks --target=cuda-emu
// RUN: %parcc %s -o %t && env PARCC_NUM_THREADS=2 PARCC_PROFILE=%t.json %t large
// RUN: FileCheck %s --check-prefix=UNFORCED < %t.json
#include "../support/show.h"
#include <cmath>
#include <vector>
using Rows = std::vector<std::vector<float>>;

// CHECK: scatters.cpp:[[@LINE+2]]:3: runs=2 parallel_runs=2 fallbacks=0
void group(const std::vector<int> &label, const std::vector<float> &x, int dims, Rows &sums) {
  for (std::size_t i = 0; i < label.size(); ++i) // expect: parallel on threads
    for (int d = 0; d < dims; ++d)
      sums[label[i]][d] += x[i] * (d + 1);
}

// UNFORCED: too little work to save 'all' beforehand
void touch(int n, const int *at, const double *weight, std::vector<double> &all) {
  for (int i = 0; i < n; ++i)
    all[at[i]] += std::floor(std::exp(weight[at[i]]));
}

int main(int argc, char **) {
  const int n = 20000;
  std::vector<int> label(n);
  std::vector<float> x(n);
  Rows sums(10);
#pragma parcc off
  for (int i = 0; i < n; ++i) {
    label[i] = i * 7 % 9, x[i] = i % 5;
    sums[label[i]].resize(8 + label[i]);
  }
  group(label, x, 8, sums);
  SHOW_VECTOR(sums[0]), SHOW_VECTOR(sums[8]);
  // The parts overflow where the serial sums do not.
#pragma parcc off
  for (int i = 0; i < n; ++i)
    label[i] = 4, x[i] = 0;
  sums[4][0] = -3e38f, x[n - 2] = x[n - 1] = 3e38f;
  group(label, x, 1, sums);
  SHOW_VECTOR(sums[4]);

  std::vector<double> all(argc > 1 ? 1 << 23 : 16), weight(16, 1.5);
  touch(n, label.data(), weight.data(), all);
  printf("%g\n", all[4]);
}
