// The choice of device, which nothing forces here.
// RUN: %parcc %s --target=cuda-emu -O1 -o %t
// RUN: %cc -O1 %s -o %t.serial && %t.serial > %t.right
// RUN: env PARCC_PROFILE=%t.json %t | diff %t.right - && FileCheck %s < %t.json
#include <stdio.h>
#include <stdlib.h>

enum { Size = 1 << 14 };
unsigned state[4] = {1, 2, 3, 4}, table[700][700];

// Much work, but only four threads of it.
static void chains(int count) {
  // CHECK: :[[@LINE+1]]:3", {{.*}} "gpu_runs": 0, {{.*}}"threads are faster than kernels of this size"
  for (int i = 0; i < count; i++) {
    unsigned x = state[i];
    for (long step = 0; step < 10000000; step++)
      x = (x ^ x >> 7) * 2654435761u + 1;
    state[i] = x;
  }
}

// Each diagonal of tiles is a launch, and a narrow one.
static void wavefront(int side) {
  // CHECK: :[[@LINE+1]]:3", {{.*}} "gpu_runs": 0, {{.*}}"threads are faster than kernels of this size"
  for (int i = 1; i < side; i++)
    for (int j = 1; j < side; j++)
      table[i][j] = (table[i - 1][j] ^ table[i][j - 1]) + i;
}

// The estimate cannot know that `rounds` ends early, so it takes each call for some milliseconds.
#define STIR(values, rounds)                                                                       \
  for (int k = 0; k < (rounds); k++) {                                                             \
    if (values[i] % 2 == 1)                                                                        \
      break;                                                                                       \
    values[i] = values[i] / 3 % 7777 + k;                                                          \
  }

// A GPU would gain, but not the time that it takes to start.
static void once(unsigned *values, int count) {
  // CHECK: :[[@LINE+1]]:3", {{.*}} "gpu_runs": 0, {{.*}}"the GPU would not repay its start"
  for (int i = 0; i < count; i++)
    STIR(values, 1000)
}

static void often(unsigned *values, int count) {
  // CHECK: :[[@LINE+1]]:3", "runs": 90, {{.*}} "gpu_runs": {{[1-9][0-9]?}}, {{.*}}"the GPU would not repay its start"
  for (int i = 0; i < count; i++)
    STIR(values, 1000)
}

int main(int argc, char **argv) {
  (void)argv;
  unsigned *values = calloc(Size, sizeof *values);
  chains(3 + argc);
  wavefront(699 + argc);
  once(values, Size);
  for (int t = 0; t < 90; t++) {
    often(values, Size);
    if (t % 30 == 0)
      printf("%u\n", values[t]);
  }
  printf("%u %u\n", state[1], table[699][699]);
}
