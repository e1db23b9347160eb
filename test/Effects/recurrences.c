// A cheap recurrence runs alone first, and the costly work that it feeds is shared.
// RUN: %compare-with-serial --marks %s | FileCheck %s
#include <stdint.h>
#include <stdio.h>

enum { N = 600, LAG = 17 };
static double out[N];
static int bins[8];
static void show(uint64_t state) {
  double sum = 0;
  for (int i = 0; i < N; i++)
    sum = sum * 0.99 + out[i];
  printf("%a %llu\n", sum, (unsigned long long)state);
}
static double work(double x) {
  for (int k = 0; k < 200; k++)
    x = x / (1.5 + k % 3) + 1e-3 * x;
  return x * 1e70;
}

static uint64_t shift(uint64_t *state) {
  *state ^= *state << 13, *state ^= *state >> 7, *state ^= *state << 17;
  return *state;
}
static uint64_t halve(uint64_t *state) { return *state = *state / 2 + 77; }

static uint64_t mix(uint64_t first, uint64_t second) { return first * 3 + second; }

static long seed = 12345;
static double schrage(void) {
  const long k = seed / 127773;
  seed = 16807 * (seed - k * 127773) - 2836 * k;
  if (seed < 0)
    seed += 2147483647;
  return seed / 2147483647.0;
}

static struct { unsigned past[LAG]; int at; } lagged = {{3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5}, 0};
static unsigned fibonacci(void) {
  lagged.at = (lagged.at + 1) % LAG;
  return lagged.past[lagged.at] += lagged.past[(lagged.at + 12) % LAG];
}

// Only some iterations set the level, and the others use the last one.
static void hold(double *rare) {
  double level = 1;
  // CHECK: recurrences.c:[[@LINE+1]]:3: runs=1 parallel_runs=1
  for (int i = 0; i < N; i++) { // expect: nest
    const double own = work(i);
    const int slot = i / 20;
    if (i % 50 == 7)
      level = own;
    if (own < 0)
      rare[slot] += 1;
    out[i] = i % 50 < 30 ? own + level : own;
  }
  show(level * 1000);
}

int main(int argc, char **argv) {
  uint64_t state = 88172645463325252u;
  // CHECK: recurrences.c:[[@LINE+1]]:3: runs=1 parallel_runs=1
  for (int i = 0; i < N; i++) { // expect: nest
    out[i] = work(shift(&state) % 1000);
    if (state % 3 == 0)
      bins[shift(&state) % 8]++;
  }
  show(state + bins[3]);
  // CHECK: recurrences.c:[[@LINE+1]]:3: runs=1 parallel_runs=1
  for (int i = 0; i < N; i++) // expect: nest
    out[i] = work(schrage());
  show(seed);
  // CHECK: recurrences.c:[[@LINE+1]]:3: runs=1 parallel_runs=1
  for (int i = 0; i < N; i++) { // expect: nest
    const unsigned drawn = fibonacci();
    out[i] = work(drawn);
    if (i % 200 == 0)
      printf("%u\n", drawn);
  }
  show(fibonacci());
  double time = 0.1, step = 0.3 * argc;
  // CHECK: recurrences.c:[[@LINE+1]]:3: runs=1 parallel_runs=1
  for (int i = 0; i < N; i++) { // expect: nest
    out[i] = work(time);
    time += step;
  }
  show(time * 1e12);
  int kept = 0;
  // CHECK: recurrences.c:[[@LINE+1]]:3: runs=1 parallel_runs=1
  for (int i = 0; i < N; i++) // expect: nest
    if (i * i % 7 < 3)
      out[kept++] = work(i);
  show(kept);

  // The costly work feeds the recurrence.
  for (int i = 0; i < N; i++) // expect: serial
    if ((out[i] = work(shift(&state) % 1000)) > 50)
      shift(&state);
  show(state);
  // It is all the work that there is.
  for (int i = 0; i < N; i++) // expect: serial
    out[i] = shift(&state);
  show(state);
  // Compilers take these operands in different orders.
  for (int i = 0; i < N; i++) // expect: serial
    out[i] = work(shift(&state) % 1000 + halve(&state) % 1000);
  show(state);
  uint64_t *const alias = &state;
  for (int i = 0; i < N; i++) // expect: serial
    out[i] = work((state = mix(state, shift(alias))) % 1000);
  show(state);

  // A fused product would make the map go another way.
  double chaos = 0.3;
  // CHECK: recurrences.c:[[@LINE+1]]:3: runs=0 parallel_runs=0 fallbacks=1 (cannot confirm that its slice runs to its end, and with exact products)
  for (int i = 0; i < N; i++) {
    out[i] = work(chaos);
    chaos = 1 - 1.9 * chaos * chaos;
  }
  show(0);
  hold(argc > 9 ? out : 0);
  return 0;
}
