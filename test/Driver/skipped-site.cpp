// Output that is built with other flags may skip a site. The lines after it keep their numbers.
// RUN: %parcc %s -DEXTRA -o %t.cpp 2>&1 | grep "parallelized 1 nest"
// RUN: %parcc --cflags --libs > %t.flags && %cxx %t.cpp -o %t @%t.flags && %t | FileCheck %s
#include <cstdio>
#include <numeric>
long values[50000];

int main() {
#ifdef EXTRA
  std::printf("%ld\n", std::accumulate(values, values + 50000, 1L));
#endif
  // CHECK: line [[@LINE+1]]
  std::printf("line %d\n", __LINE__);
}
