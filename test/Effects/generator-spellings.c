// A generator is known by its arithmetic, however that is spelled. The loops are too cheap for a
// slice, so each is parallel only if it is jumped ahead.
// RUN: %compare-with-serial --marks %s | FileCheck %s
#include <math.h>
#include <stdint.h>
#include <stdio.h>

enum { N = 1000 };
static double out[N];
static void show(double state) {
  unsigned long sum = 0;
  for (int i = 0; i < N; i++)
    sum = sum * 31 + (unsigned long)fabs(out[i]) + !!signbit(out[i]);
  printf("%lu %.17g\n", sum, state);
}

static void schrage(int x) {
  // CHECK: spellings.c:[[@LINE+1]]:3: runs=3 parallel_runs=3 fallbacks=1 ('x' starts in the range
  for (int i = 0; i < N; i++) { // expect: parallel
    int t = 16807 * (x % 127773) - 2836 * (x / 127773);
    out[i] = x;
    x = t <= 0 ? t + 2147483647 : t;
  }
  show(x);
}

static void carta(uint32_t x) {
  for (int i = 0; i < N; i++) { // expect: parallel
    uint64_t product = (uint64_t)x * 48271;
    x = (product & 0x7fffffff) + (product >> 31);
    if (x >= 0x7fffffff)
      x -= 0x7fffffff;
    out[i] = x;
  }
  show(x);
}

static double halves(double *x, double a) {
  const double up = 1 << 20, down = 1 / up;
  double aHigh = (int)(a * down), aLow = a - up * aHigh;
  double xHigh = (int)(*x * down), xLow = *x - up * xHigh;
  double middle = aHigh * xLow + aLow * xHigh;
  middle -= up * (int)(middle * down);
  double whole = middle * up + aLow * xLow;
  return *x = whole - up * up * (int)(whole * (down * down));
}

static void inHalves(double x, double a) {
  // CHECK: spellings.c:[[@LINE+1]]:3: runs=1 parallel_runs=1 fallbacks=3
  for (int i = 0; i < N; i++) { // expect: parallel
    out[i] = halves(&x, a);
    out[i] += halves(&x, a);
  }
  show(x);
}

static void byLibrary(double x, float small) {
  for (int i = 0; i < N; i++) // expect: parallel
    out[i] = x = fmod(16807 * x, 2147483647.0);
  show(x);
  for (int i = 0; i < N; i++) { // expect: parallel
    float t = 25 * small + 7;
    out[i] = small = t - 4093 * floorf(t / 4093);
  }
  show(small);
}

static void byParameters(unsigned long x, unsigned long a, int c) {
  for (int i = 0; i < N; i++) { // expect: parallel
    x = a * x + c;
    x = a * x + 1;
    out[i] = x >> 40;
  }
  show(x >> 20);
  x %= 1000003, a %= 1000003;
  for (int i = 0; i < N; i++) // expect: parallel
    out[i] = x = a * x % 1000003;
  show(x);
}

static void nearMisses(double x, int k, unsigned a) {
  for (int i = 0; i < N; i++) // expect: serial
    out[i] = x = fmod(1103515245.0 * x + 1, 2147483648.0); // the product is rounded
  for (int i = 0; i < N; i++) { // expect: serial
    int t = 16807 * (k % 127773) - 2835 * (k / 127773);
    out[i] = k = t < 0 ? t + 2147483647 : t;
  }
  for (int i = 0; i < N; i++) // expect: serial
    out[i] = k = k % 1009 * (k % 1009) % 1009;
  x = 0;
  for (int i = 0; i < N; i++) { // expect: serial
    out[i] = x;
    x = -(7 * floor((3 * x + 1) / 7) - (3 * x + 1)); // its zero is negative
  }
  show(x);
  for (int i = 0; i < N; i++) { // expect: serial
    out[i] = k = a * k + 1;
    a ^= i;
  }
  show(k);
}

int main(void) {
  schrage(1), schrage(0), schrage(2147483647), schrage(-5);
  carta(7);
  inHalves(314159265, 1220703125), inHalves(0.5, 1220703125), inHalves(3, 5.25), inHalves(-3, 5);
  byLibrary(42, 3), byLibrary(-42, 0.5f);
  byParameters(1, 6364136223846793005u, 11), byParameters(2, 2862933555777941757u, -11);
  nearMisses(12345, 1, 69069);
  return 0;
}
