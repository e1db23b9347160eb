// An assertion that names a variable also captures it, so NDEBUG changes the layout of the closure.
// RUN: %parcc %s -o %t.cpp
// RUN: %parcc --cflags --libs > %t.flags
// RUN: %cxx -O2 %t.cpp -o %t.same @%t.flags && %profiled %t.same | FileCheck %s --check-prefixes=CHECK,SAME
// RUN: %cxx -O2 %t.cpp -DNDEBUG -o %t.other @%t.flags && env PARCC_FORCE=1 %t.other | FileCheck %s
#include <cassert>
#include <cstdio>
long out[300];

int main(int argc, char **) {
  long gain = argc + 1, limit = 1000;
  const auto scale = [=](long x) {
    assert(limit > 0);
    return gain * x + limit;
  };
  for (int i = 0; i < 300; ++i)
    out[i] = scale(i);
  // CHECK-DAG: value 1020
  // SAME-DAG: parallel_runs=1
  printf("value %ld\n", out[10]);
}
