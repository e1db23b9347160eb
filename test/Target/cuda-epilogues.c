// Statements between loops run in the kernel before them, where one of its threads can.
// RUN: %parcc %s --target=cuda --one-multiprocessor --report=text 2>&1 | FileCheck %s
// RUN: %compare-with-serial %s --marks --target=cuda-emu --one-multiprocessor
// RUN: env CXX=g++ %parcc %s --target=cuda-emu --one-multiprocessor -DCOUNTED -o %t
// RUN: env PARCC_FORCE=1 PARCC_EMULATOR=counts=1 %t 2> %t.counts > /dev/null
// RUN: %python %S/../support/check_counts.py %s %t.counts
// RUN: %if nvcc %{ %parcc %s --target=cuda -o %t.o %}
#include "../support/show.h"
long x[3000], y[3000], notes[4];

// COUNTS iterate: launches == 5 * 4
long iterate(int n, int steps) {
  long scale = 1;
  // CHECK: :[[@LINE+1]]:3: remark: {{.*}}
  for (int t = 0; t < steps; t++) {
    long sum = 0;
    for (int i = 0; i < n; i++) // expect: parallel
      sum += x[i] * y[i];
    scale = (sum + scale) % 7;
    for (int i = 0; i < n; i++) // expect: parallel
      x[i] = (x[i] + scale) % 100;
    notes[0] += scale;
  }
  return scale;
}
// The statement reads what any block may have written, so it waits for a launch of its own.
// COUNTS waiting: launches == 5 * 2
void waiting(int n, int steps) {
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n; i++) // expect: parallel
      y[i] = (y[i] + y[0] + i) % 100;
    y[0] = y[n / 2];
  }
}

int main(void) {
#pragma parcc off
  for (int i = 0; i < 3000; i++)
    x[i] = i % 7, y[i] = i % 5;
#ifdef COUNTED
  iterate(1000, 5), waiting(1000, 5);
#else
  // With no iteration there is no kernel to follow.
  const int sizes[] = {0, 1, 257, 3000};
  for (int k = 0; k < 4; k++) {
    printf("%ld\n", iterate(sizes[k], 2 + k));
    waiting(sizes[k], 3), SHOW(x), SHOW(y), SHOW(notes);
  }
#endif
}
