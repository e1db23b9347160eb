// The forms in which Analysis receives ordinary C++.
// RUN: %parcc %s --dump=normalized 2>&1 | FileCheck %s
#include <algorithm>
#include <array>
#include <vector>

// CHECK-LABEL: region parcc_clip_
// CHECK:       extent [[V:v[.0-9]*]]: distance(v#end, [[V]]) bytes
// CHECK-NEXT:  for index: i64 from 0 below floordiv(distance(v#end, [[V]]), 4)
// CHECK-NEXT:    i32{{\[}}[[V]] + 4*index] = min(max(i32{{\[}}[[V]] + 4*index], 0), 9)
void clip(std::vector<int> &v) {
  for (int &x : v)
    x = std::min(std::max(x, 0), 9);
}

// CHECK-LABEL: region parcc_skip_
// CHECK:       for i: i32 from 0 below n
// CHECK-NEXT:    if (i % 3) != 0
// CHECK-NEXT:      i32[a + 4*i64(i)] = i32[a + 4*i64(i)] + i
void skip(int *a, int n) {
  for (int i = 0; i < n; ++i) {
    if (i % 3 == 0)
      continue;
    a[i] += i;
  }
}

// CHECK-LABEL: region parcc_spread_
// CHECK-NOT:   allocate
// CHECK:       f64[a + 8*i64(i)] = (f64[a + 8*i64(i)] * 2.0) - f64[a + 8*i64(i)]
void spread(double *a, int n) {
  for (int i = 0; i < n; ++i) {
    std::array<double, 2> pair{a[i] * 2, a[i]};
    a[i] = pair[0] - pair[1];
  }
}

// A local array that is indexed by data stays in memory.
// CHECK-LABEL: region parcc_pick_
// CHECK:       pair = allocate(16)
void pick(double *a, const int *which, int n) {
  for (int i = 0; i < n; ++i) {
    std::array<double, 2> pair{a[i] * 2, a[i]};
    a[i] = pair[which[i]];
  }
}

// The old value of an element is not loaded again after a store that may change it.
// CHECK-LABEL: region parcc_exchange_
// CHECK:       kept = i32[a + 4*i64(i)]
// CHECK:       i32[b + 4*i64(i)] = kept
void exchange(int *a, int *b, int n) {
  for (int i = 0; i < n; ++i) {
    const int kept = a[i];
    a[i] = b[i];
    b[i] = kept;
  }
}
