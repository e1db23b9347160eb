// A header's text means the same once it stands in the main file.
// RUN: %compare-with-serial %s | FileCheck %s
// CHECK: nest raw.h:7:3: runs=1 parallel_runs=1
#include "Inputs/moved/raw.h"
#include <cstdio>

int values[5000];

int main() {
  fill(values, 5000);
  std::printf("%s %d\n", banner, values[4321]);
}
