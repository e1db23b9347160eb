// What the serial loop skips may overflow, and a `bool` there may hold any byte.
// RUN: %compare-with-serial %s --marks -- -fsanitize=undefined -fno-sanitize-recover=all
// RUN: %compare-with-serial %s --marks --target=cuda-emu
#include "../support/fence.h"
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
enum { N = 20000 };
int values[N];
double cost[N];

__attribute__((noipa)) int allSmall(int n) {
  bool small = true;
  for (int i = 0; i < n; i++) // expect: parallel
    small = small && values[i] * values[i] < 1000000;
  return small;
}

__attribute__((noipa)) int allShort(int n) {
  bool isShort = true;
  for (int i = 0; i < n; i++) // expect: parallel
    isShort = isShort && cost[(values[i] * values[i]) & 255] >= 0 &&
              __builtin_clz((values[i] + 2) & ~(1 << 20) & ~(i > 500 ? 2 : 0)) > 22;
  return isShort;
}

__attribute__((noipa)) int squareOfBest(int n) {
  double best = 1e9;
  int square = 0;
  for (int i = 0; i < n; i++) // expect: parallel
    if (cost[i] < best)
      best = cost[i], square = i * i * 1000;
  return square;
}

__attribute__((noipa)) int anySet(const bool *flags, int n) {
  bool any = false;
  for (int i = 0; i < n; i++) // expect: parallel
    any = any || flags[i];
  return any;
}

__attribute__((noipa)) int allPositive(const bool *flags, const double *table, int n) {
  bool positive = true;
  for (int i = 0; i < n; i++) // expect: parallel
    positive = positive && table[flags[i]] > 0;
  return positive;
}

#pragma parcc off
int main(void) {
  static bool flags[N];
  memset(flags + 900, 86, N - 900);
  flags[899] = true;
  for (int i = 0; i < N; i++)
    values[i] = i <= 500 ? 2 * i : 1 << 20, cost[i] = i == 9 ? -1 : i;
  double *table = fenced(2 * sizeof(double));
  table[0] = 1, table[1] = -1;
  printf("%d\n", allShort(N));
  printf("%d %d %d %d\n", allSmall(N), squareOfBest(N), anySet(flags, N),
         allPositive(flags, table, N));
}
