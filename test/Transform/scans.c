// RUN: %parcc %s --report=text 2>&1 | FileCheck %s
// RUN: %compare-with-serial --only-rewrite %s --marks
// RUN: %compare-with-serial --only-rewrite %s --marks --target=cuda-emu
#include "../support/show.h"
enum { N = 40000 };
unsigned x[N], y[N], sorted[N], counts[256], starts[256];

unsigned exclusive(int n) {
  unsigned sum = 9;
  // CHECK: :[[@LINE+1]]:3: remark: parallelized{{.*}}needs: scan + on sum
  for (int i = 0; i < n; i++) { // expect: parallel
    y[i] = sum;
    sum += x[i];
  }
  return sum;
}
unsigned runningMaximum(int n) {
  unsigned best = 3, total = 0;
  for (int i = 0; i < n; i++) { // expect: parallel
    best = x[i] > best ? x[i] : best;
    y[i] = best;
    total ^= best + i;
  }
  return best + total;
}
void inPlace(int n) {
  // CHECK: :[[@LINE+1]]:3: remark: parallelized{{.*}}needs: scan + on y
  for (int i = 1; i < n; i++) // expect: parallel
    y[i] += y[i - 1];
}
void inPlaceBackwards(int n) {
  for (int i = n - 2; i >= 0; i--) // expect: parallel
    y[i] = y[i + 1] ^ x[i];
}
void twoBack(int n) {
  for (int i = 2; i < n; i++) // expect: serial
    y[i] = y[i - 1] * x[i] + y[i - 2];
}
int keep(int n, unsigned limit) {
  int k = 0;
  // CHECK: :[[@LINE+1]]:3: remark: parallelized{{.*}}compaction into y
  for (int i = 0; i < n; i++) // expect: parallel
    if (x[i] < limit)
      y[k++] = x[i] + 1;
  return k;
}
// A histogram, its cumulative distribution, and the pass of a counting sort that needs its order.
void countingSort(int n, int shift) {
  for (int b = 0; b < 256; b++) // expect: parallel
    counts[b] = 0;
  for (int i = 0; i < n; i++) // expect: parallel
    counts[x[i] >> shift & 255]++;
  unsigned before = 0;
  for (int b = 0; b < 256; b++) { // expect: parallel
    starts[b] = before;
    before += counts[b];
  }
  for (int i = 0; i < n; i++) // expect: serial
    sorted[starts[x[i] >> shift & 255]++] = x[i];
}
// In none of these is the element before the value that the sum last had.
void firstValueStoredInLoop(int n) {
  for (int i = 1; i < n; i++) {
    y[n + 1 - i] = x[i];
    y[n + i] = y[n + i - 1] + x[i];
  }
}
void storedTwice(int n) {
  for (int i = 1; i < n; i++) { // expect: serial
    const unsigned t = x[i];
    y[i] = y[i - 1] + t * x[i - 1];
    sorted[i] = y[i] + t;
    y[i] = t / 3;
  }
}
// The first iteration does not read the element before the array.
void skipsFirstLoad(int n, unsigned *flags) {
  for (int i = 0; i < n; i++) // expect: serial
    flags[i] = i > 0 && flags[i - 1] && x[i];
}
struct __attribute__((packed, may_alias)) Word {
  unsigned value;
};
void overlapsLastStore(int n, char *bytes) {
  for (int i = 1; i < n; i++) // expect: serial
    ((struct Word *)(bytes + 4 * i))->value = ((struct Word *)(bytes + 4 * i - 2))->value + x[i];
}

int main(void) {
  for (int i = 0; i < N; i++)
    x[i] = i * 2654435761u >> 12;
  const int sizes[] = {0, 1, 2, 255, 257, N};
  for (int k = 0; k < 6; k++) {
    const int n = sizes[k];
    printf("%u ", exclusive(n)), SHOW(y);
    printf("%u ", runningMaximum(n)), SHOW(y);
    inPlace(n), SHOW(y), inPlaceBackwards(n), SHOW(y), twoBack(n), SHOW(y);
    printf("%d %d %d ", keep(n, 0), keep(n, -1), keep(n, 1 << 19)), SHOW(y);
    countingSort(n, 8), SHOW(sorted);
    firstValueStoredInLoop(n / 2), SHOW(y), storedTwice(n), SHOW(sorted);
    overlapsLastStore(n, (char *)y), SHOW(y), skipsFirstLoad(n, y), SHOW(y);
  }
}
