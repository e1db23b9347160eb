// For a GPU, a linear congruential generator gets a closed form.
// RUN: %compare-with-serial --marks --target=cuda-emu %s
#include <stdint.h>
#include <stdio.h>

enum { N = 1003 };
static unsigned out[N];
static void show(unsigned long state) {
  for (int i = 0; i < N; i++)
    state = state * 31 + out[i];
  printf("%lu\n", state);
}
static unsigned draw(uint64_t *state) { return (*state = *state * 6364136223846793005u + 1) >> 33; }

static void fill(int first, int last, uint64_t *seed) {
  uint64_t state = *seed;
  for (int i = first; i < last; i++) { // expect: parallel
    out[i] = draw(&state);
    out[i] ^= draw(&state) + i;
  }
  *seed = state;
}

static void lehmer(int x, int rounds) {
  for (int i = 0; i < N; i++) { // expect: parallel
    x = (long)x * 48271 % 2147483647;
    unsigned mixed = x;
    for (int round = 0; round < rounds; round++)
      mixed ^= mixed * 5 + round;
    out[i] = mixed;
  }
  show(x);
}

static void count(unsigned long n, unsigned x, unsigned factor) {
  long hits = 0;
  for (unsigned long i = 0; i < n; i++) { // expect: parallel
    x = x * factor + 12345;
    hits += x >> 30 == 1;
  }
  printf("%ld %u\n", hits, x);
}

int main(int arguments, char **unused) {
  uint64_t seed = 5;
  fill(0, N, &seed), show(seed);
  fill(7, 40, &seed), show(seed);
  fill(9, 3, &seed), show(seed);
  lehmer(1, 20 + arguments), lehmer(-7, 20 + arguments);
  count(5000, 1, 69069), count(0, 2, 69069), count(31, 3, 1664525);
  for (int i = 0; i < N; i++) { // expect: serial
    out[i] = draw(&seed);
    if (out[i] % 3 == 0)
      draw(&seed);
  }
  show(seed);
  return 0;
}
