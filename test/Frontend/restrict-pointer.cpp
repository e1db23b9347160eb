// RUN: env CXX=%clangxx %compare-with-serial %s | FileCheck %s
#include <cstdio>

int *fill(int *__restrict out, int n) {
  // CHECK: :[[@LINE+1]]:3: runs=1 parallel_runs=1
  for (int i = 0; i < n; ++i, out += 2)
    *out = i;
  return out;
}

int main() {
  static int values[200];
  std::printf("%d\n", fill(values, 100)[-2]);
}
