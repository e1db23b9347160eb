// Ranges of one array whose distance is known only at run time.
// RUN: %compare-with-serial %s --marks | FileCheck %s
// RUN: %compare-with-serial %s --marks --target=cuda-emu | FileCheck %s
#include "../support/show.h"
long pool[40000];
int turns[2][2001];

// CHECK: far-offsets.c:[[@LINE+2]]:3: runs=4 parallel_runs=4 fallbacks=3 (cannot confirm that the offsets keep the iterations apart in 'a')
void move(long *a, int n, int to, int from) {
  for (int i = 0; i < n; i++) // expect: parallel
    a[to + i] = 3 * a[from + i] + 1;
}
// CHECK: far-offsets.c:[[@LINE+2]]:3: runs=1 parallel_runs=1 fallbacks=1
void halve(int n, long parents, long children) {
  for (int i = n - 1; i >= 0; i--) // expect: parallel
    pool[parents + i] = pool[children + 2 * i] - pool[children + 2 * i + 1];
}
// The two rows take turns. With a width beyond theirs, they would meet.
// CHECK: far-offsets.c:[[@LINE+3]]:5: runs=6 parallel_runs=6 fallbacks=0
void ways(int coins, int width, const int *value) {
  for (int k = 0; k < coins; k++) // expect: serial
    for (int sum = 0; sum < width; sum++) // expect: parallel
      turns[~k & 1][sum] = turns[k & 1][sum] + (sum >= value[k] ? turns[k & 1][sum - value[k]] : 0);
}
// The offset is also a bound, so the ranges are meant to meet.
void lagged(long *a, int n, int lag) {
  for (int i = lag; i < n; i++) // expect: serial
    a[i] = a[i - lag] / 2 + i;
}
// No offset removes the other dependence.
void alsoCarried(long *a, int n, int gap) {
  for (int i = 1; i < n; i++) // expect: serial
    a[i] = a[i + gap] - a[i - 1] / 2;
}
// Two sections lie side by side in each record, and each is cut into parts.
// CHECK: far-offsets.c:[[@LINE+2]]:3: runs=2 parallel_runs=2 fallbacks=2 (cannot confirm that the strides of 'a' keep its elements apart)
void sections(long *a, int records, int record, int parts, int part, int second) {
  for (int r = 0; r < records; r++) // expect: parallel
    for (int p = 0; p < parts; p++)
      for (int k = 0; k < part; k++) {
        a[r * record + p * part + k] = a[r * record + p * part + k] / 2 + r;
        a[r * record + p * part + second + k] ^= k + p;
      }
}

int main(int argc, char **argv) {
  (void)argv;
#pragma parcc off
  for (int i = 0; i < 40000; i++)
    pool[i] = i % 101;
  move(pool, 9000, 0, 9000);
  move(pool, 9000, 9000, 0);
  move(pool, 9000, 7, 7);
  move(pool, 9000, 100, 30000);
  move(pool, 9000, 0, 8999);
  move(pool, 9000, 8999, 0);
  move(pool, 9000, 1, 0);
  SHOW(pool);
  halve(5000, 10000, 0);
  halve(5000, 9999 - argc, 0);
  SHOW(pool);
  const int values[] = {1, 2, 5, 10, 20, 50};
  turns[0][0] = turns[0][700] = 1;
  ways(6, 2001, values);
  SHOW(turns);
  lagged(pool, 30000, 17);
  alsoCarried(pool, 9000, 20000);
  SHOW(pool);
  sections(pool, 50, 200, 5, 20, 100);
  sections(pool, 50, 210, 5, 20, 105);
  sections(pool, 50, 200, 5, 20, 99);
  sections(pool, 50, 199, 5, 20, 100);
  SHOW(pool);
}
