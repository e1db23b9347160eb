// What only the oldest or the newest standard allows.
// RUN: %compare-with-serial --only-rewrite %s --marks -- -std=c++14 -O2
// RUN: %parcc --only-rewrite %s --report=text -- -std=c++23 2>&1 | FileCheck %s
#include "../support/show.h"
long out[300];

struct Stencil {
  // Before C++17 this is no definition, so the table has no address.
  static constexpr int weights[] = {1, -2, 5};
};

int main(int argc, char **) {
  for (int i = 0; i < 300; ++i) // expect: parallel
    out[i] = i * Stencil::weights[0] + argc * Stencil::weights[2];
  SHOW(out);
#if __cplusplus > 202002
  // CHECK: :[[@LINE+1]]:3: remark: left serial: it calls a lambda that has both captures and a 'this'
  for (int i = 0; i < 300; ++i)
    out[i] = [argc](this const auto &, int k) { return argc * k; }(i);
#endif
}
