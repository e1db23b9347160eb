// The variables around a kept body: private copies, last values and reductions.
// RUN: %compare-with-serial --marks %s
// RUN: env CC=%clang %compare-with-serial --marks %s
#include <stdio.h>

enum { N = 300 };
static int out[N + 4];
static int f(int n) { return n < 2 ? n : f(n / 2) + f(n / 3) + 1; }
typedef struct { double x, y; } Pair;
static void split(int value, int parts[2]) { parts[0] = value / 3, parts[1] = f(value); }
static void skip(int *counter) { *counter += 2; }

static void privates(int n) {
  int i, last = -1, parts[2], sometimes = 0;
  for (i = 2; i < n; i += 3) { // expect: parallel
    last = f(i);
    split(last, parts);
    out[i] = parts[0] + parts[1];
  }
  printf("%d %d %d\n", i, last, parts[1]);
  for (i = 0; i < n; i++) // expect: parallel
    if (f(i) % 7 == 0)
      sometimes = i < 100 ? i : 0; // the value with which it starts
  printf("%d\n", sometimes);
  for (i = 0; i < n; i++) { // expect: serial
    const int before = sometimes;
    if (f(i) % 2)
      sometimes = i < 100 ? i : before;
  }
  for (i = 0; i < n; i++) { // expect: serial
    out[i] = last;
    last = f(i);
  }
  printf("%d %d\n", sometimes, out[n - 1]);
}

/// Every iteration leaves it as zero, so only its first value needs a check.
static void cleared(double first) {
  Pair sum = {first, 0};
  for (int i = 0; i < N; i++) { // expect: parallel
    for (int k = 0; k < 3; k++)
      sum.x += f(i + k), sum.y += k;
    out[i] = sum.x + sum.y;
    sum = (Pair){0, 0};
  }
  printf("%d %d\n", out[0], out[N - 1]);
}

static void reductions(int n) {
  long sum = 5;
  unsigned product = 3, bits = 0;
  int most = -1, found = 0;
  double least = 1e9, halves = 0.5;
  for (int i = n; i > 0; --i) { // expect: parallel
    const int v = f(i);
    sum -= v;
    product *= 2 * v + 1;
    bits ^= v;
    halves += v * 0.5;
    if (v > most)
      most = v;
    if (1.0 / v < least)
      least = 1.0 / v;
    if (v == 12)
      found = 1;
  }
  for (int i = 0; i < n; i++) // expect: serial
    sum = sum % 1000 * 2 + f(i);
  printf("%ld %u %u %d %d %g %g\n", sum, product, bits, most, found, least, halves);
}

static void counters(int n, int m) {
  int cells[n][m], trips = 0;
  for (int i = 0; i < n; i++)
    cells[i][0] = i;
  for (int i = 0; i < n; i++) // expect: parallel
    out[i] = f(cells[i][0]) + sizeof cells[i];
  for (int i = 0; i < n; i++) { // expect: serial
    const int length = f(i % 5) + 1;
    trips++;
    i = i + length - 1;
  }
  for (int i = 0; i < n; i++) { // expect: serial
    trips += f(i);
    skip(&i);
  }
  for (int i = 0; i < n; i++) // expect: serial
    n -= f(i) % 2;
  printf("%d %d %d\n", out[7], trips, n);
}

int main(int argc, char **argv) {
  privates(N + argc);
  cleared(argc - 1);
  cleared(argc);
  reductions(N + argc);
  counters(N, argc + 2);
  return 0;
}
