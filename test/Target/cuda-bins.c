// Histograms that a block keeps in shared memory, and those that are too large for it.
// RUN: %parcc %s --target=cuda --report=text 2>&1 | FileCheck %s
// RUN: %compare-with-serial %s --marks --target=cuda-emu
// RUN: %compare-with-serial %s --marks --target=cuda-emu --fp=fast
#include "../support/show.h"
int keys[9000], counts[9000], digits[10], wide[1 << 16];
long sums[300];
float weights[64];

// Whether it fits is known only at run time.
void any(int n, int size, int *bins) {
  // CHECK: :[[@LINE+1]]:3: note: each block adds to its own bins in shared memory, if
  for (int i = 0; i < n; i++) // expect: parallel
    bins[(unsigned)keys[i] % size] -= 2;
}
void several(int n) {
  // CHECK: :[[@LINE+2]]:3: note: each block adds to its own digits in shared memory
  // CHECK: :[[@LINE+1]]:3: note: each block adds to its own sums in shared memory
  for (int i = 0; i < n; i++) { // expect: parallel
    digits[(unsigned)keys[i] % 10]++;
    if (keys[i] & 1)
      sums[40 + (keys[i] & 255)] += i;
  }
}
void large(int n) {
  // CHECK-NOT: its own wide in shared memory{{$}}
  for (int i = 0; i < n; i++) // expect: parallel
    wide[keys[i] & 0xffff]++;
}
// Atomic sums of floats would differ from run to run, so only --fp=fast has them.
void weighted(int n) {
  // CHECK-NOT: its own weights
  for (int i = 0; i < n; i++) // expect: parallel
    weights[keys[i] & 63] += i % 4;
}

int main(void) {
  for (int i = 0; i < 9000; i++)
    keys[i] = i * 7919 % 70001;
  const int sizes[] = {1, 4992, 4993};
  for (int k = 0; k < 3; k++)
    any(9000, sizes[k], counts + 3), SHOW(counts);
  several(1), several(5000), large(5000), weighted(700);
  SHOW(digits), SHOW(sums), SHOW(wide), SHOW(weights);
}
