// A scan is one pass, in which each block looks back at the tiles before its own.
// RUN: %parcc %s --target=cuda --one-multiprocessor --report=text 2>&1 | FileCheck %s
// RUN: %compare-with-serial %s --marks --target=cuda-emu --one-multiprocessor
// RUN: env CXX=g++ %parcc %s --target=cuda-emu --one-multiprocessor -DCOUNTED -o %t
// RUN: env PARCC_FORCE=1 PARCC_EMULATOR=counts=1 %t 2> %t.counts > /dev/null
// RUN: %python %S/../support/check_counts.py %s %t.counts
// RUN: %if nvcc %{ %parcc %s --target=cuda -o %t.o %}
#include "../support/show.h"
int x[9000], y[9000], kept[9000], starts[80001];
long sums[80000];

// Apart from the states of the tiles, each sector is read or written in one launch only.
// COUNTS running: launches == 2 and distinct <= 2 * 1024 + 16
int running(int n, int total) {
  // CHECK: :[[@LINE+1]]:3: remark: parallelized
  for (int i = 0; i < n; i++) // expect: parallel
    y[i] = total += x[i];
  return total;
}
// Two running values and a sum.
long several(int n, int top) {
  int count = 0;
  long sum = 0;
  for (int i = 0; i < n; i++) { // expect: parallel
    top = x[i] > top ? x[i] : top;
    y[i] = top;
    sum += x[i];
    if (x[i] % 3 == 0)
      kept[count++] = i;
  }
  return sum + count + top;
}
// Heavier points have smaller tiles, so here are more tiles than one window holds.
long rows(int n) {
  long total = 5;
  for (int i = 0; i < n; i++) { // expect: parallel
    total += starts[i + 1];
    long own = total;
    for (int k = 0; k < starts[i]; k++)
      own ^= own >> 3;
    sums[i] = own;
  }
  return total;
}

int main(void) {
#pragma parcc off
  for (int i = 0; i < 80001; i++)
    x[i % 9000] = i * 7 % 4001 + i % 9000, starts[i] = i % 3;
#ifdef COUNTED
  running(8192, 0);
#else
  const int sizes[] = {0, 1, 2048, 2049, 9000};
  for (int k = 0; k < 5; k++) {
    printf("%d\n", running(sizes[k], k)), SHOW(y);
    printf("%ld\n", several(sizes[k], 3000 * k)), SHOW(y), SHOW(kept);
  }
  printf("%ld\n", rows(70000)), SHOW(sums);
#endif
}
