// A linear congruential generator is jumped ahead, so each chunk draws the serial numbers.
// RUN: %compare-with-serial --marks %s | FileCheck %s
#include <stdint.h>
#include <stdio.h>

enum { N = 1000 };
static unsigned out[N], global = 99;
static void show(unsigned long state) {
  for (int i = 0; i < N; i++)
    state = state * 31 + out[i];
  printf("%lu\n", state);
}
static unsigned draw(uint64_t *state) { return (*state = *state * 6364136223846793005u + 1442695040888963407u) >> 33; }

static void lehmer(long state) {
  // CHECK: generators.c:[[@LINE+1]]:3: runs=1 parallel_runs=1 fallbacks=1 ('state' starts in the range
  for (int i = 0; i < N; i++) { // expect: parallel
    state = state * 48271 % 2147483647;
    out[i] = state;
  }
  show(state);
}

int main(void) {
  uint64_t wide = 5;
  int narrow = -7;
  for (int i = 0; i < N; i++) { // expect: parallel
    out[i] = draw(&wide);
    out[i] ^= draw(&wide);
    narrow = (narrow * 1103515245u + 12345) & 0x7fffffff;
    global = 69069 * global + 1;
    out[i] += narrow + global;
  }
  show(wide + narrow + global);
  lehmer(12345), lehmer(-3);
  for (int i = 0; i < N; i++) { // expect: serial
    out[i] = draw(&wide);
    if (out[i] % 3 == 0)
      out[i] = draw(&wide);
  }
  show(wide);
  for (int i = 0; i < N; i++) // expect: serial
    out[i] = global = (global * 69069 + 1) % 1000003;
  show(global);
  for (int i = 0; i < N; i++) // expect: serial
    out[draw(&wide) % N] = i;
  show(wide);
  return 0;
}
