#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define APART __attribute__((noinline))
enum { N = 72, M = N * N };
static float a[M], b[M], c[M];
static unsigned p[M], q[M];

APART void fill(void) {
  for (int i = 0; i < M; i++)
    a[i] = p[i] = __builtin_popcount(i) + __builtin_parity(i) + __builtin_clz(i + 1) +
                  __builtin_ctz(i + 1) + __builtin_ffs(i) + __builtin_bswap32(i) % 3;
}

APART void product(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i * n + j] += a[i * n + k] * a[k * n + j];
}

APART void rows(float *sums, int n) {
  for (int i = 0; i < n; i++) {
    float sum = 0;
    for (int j = 0; j < n; j++)
      sum += a[i * n + j];
    sums[2 * i] = sum;
  }
}

APART void count(int *bins) {
  for (int i = 0; i < M; i++)
    bins[p[i] & 15] += 1;
}

APART void steps(int n) {
  for (int t = 0; t < 30; t++) {
    for (int i = 1; i < n; i++)
      q[i] = p[i - 1] + p[i];
    for (int i = 1; i < n; i++)
      p[i] = q[i] % 1009;
  }
}

APART void settle(int n) {
  unsigned large;
  do {
    large = 0;
    for (int i = 0; i < n; i++) {
      q[i] /= 2;
      large += q[i] > 100;
    }
  } while (large > 0);
}

APART unsigned hash(int n) {
  unsigned sum = 0;
  for (int i = 0; i < n; i++) {
    unsigned bits;
    memcpy(&bits, &c[i], sizeof bits);
    sum += (bits + (unsigned)b[i] + q[i]) * i;
  }
  return sum;
}

int main(void) {
  // This is not valid C++, so the output has two files.
  int *bins = calloc(16, sizeof *bins);
  fill();
  product(N);
  rows(b, N);
  count(bins);
  steps(300);
  settle(300);
  printf("%u %d\n", hash(M), bins[3]);
}
