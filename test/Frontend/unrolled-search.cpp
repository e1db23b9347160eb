// A standard library may unroll the loop behind `find` by hand, in any way. It is read as a plain one.
// RUN: %compare-with-serial %s --marks -DWAY=1 -- -isystem %S/Inputs
// RUN: %compare-with-serial %s --marks -DWAY=2 -- -isystem %S/Inputs
// RUN: %compare-with-serial %s --marks -DWAY=3 -- -isystem %S/Inputs
// RUN: %parcc %s -DWAY=1 --only-rewrite -- -isystem %S/Inputs | FileCheck %s
// RUN: %parcc %s -DWAY=2 --only-rewrite -- -isystem %S/Inputs | FileCheck %s
// RUN: %parcc %s -DWAY=3 --only-rewrite -- -isystem %S/Inputs | FileCheck %s
#include "../support/show.h"
#include <unrolled_search.h>

static int values[400], places[400];

int main() {
  for (int i = 0; i < 400; i++)
    values[i] = i * i % 23;
  // CHECK: :[[@LINE+1]]:3: remark: parallelized
  for (int i = 0; i < 400; i++) // expect: parallel
    places[i] = std::__find_if(values, values + i % 11, [i](int v) { return v == i % 23; }) - values;
  SHOW(places);
}
