// RUN: %parcc %s --report=text 2>&1 | FileCheck %s
// RUN: %compare-with-serial %s --marks
// RUN: %compare-with-serial %s --marks --target=cuda-emu
#include "../support/show.h"
#include <algorithm>
#include <climits>
int x[5000], bins[16], least[16];
unsigned char bytes[5000];

void spellings(int n) {
  int sum = 1, difference = 2, count = 0, low = 50, high = -50, all = 7, any = 0;
  unsigned product = 3, both = ~0u, either = 0, parity = 5;
  // CHECK: :[[@LINE+1]]:3: remark: parallelized{{.*}}reduction + on sum
  for (int i = 0; i < n; i++) { // expect: parallel
    sum = x[i] + sum;
    difference -= x[i];
    if (x[i] > 3)
      count++;
    low = std::min(low, x[i]);
    high = x[i] > high ? x[i] : high;
    product *= x[i] | 1;
    both &= x[i] | 64, either |= x[i], parity ^= x[i];
    all = all && x[i] < 1000;
    any = any || x[i] == 17;
  }
  printf("%d %d %d %d %d %u %u %u %u %d %d\n", sum, difference, count, low, high, product, both, either, parity, all, any);
}
void nearMisses(int n) {
  int flipped = 0, seen = 0;
  signed char narrow = 0;
  for (int i = 0; i < n; i++) // expect: serial
    flipped = x[i] - flipped;
  puts("");
  for (int i = 0; i < n; i++) // expect: serial
    seen += seen % 3 + x[i];
  puts("");
  for (int i = 0; i < n; i++) // expect: serial
    narrow = narrow + x[i] * 0.5;
  printf("%d %d %d\n", flipped, seen, narrow);
}
void ties(int n) {
  int first = -1, last = -1, a = INT_MAX, b = INT_MAX;
  // CHECK: :[[@LINE+1]]:3: remark: parallelized{{.*}}first follows a
  for (int i = 0; i < n; i++) // expect: parallel
    if (x[i] < a)
      a = x[i], first = i;
  puts("");
  for (int i = 0; i < n; i++) // expect: parallel
    if (x[i] <= b)
      b = x[i], last = i;
  printf("%d %d %d %d\n", a, first, b, last);
}
void intoArrays(int n) {
  // CHECK: :[[@LINE+1]]:3: remark: parallelized{{.*}}reduction + on bins, reduction min on least
  for (int i = 0; i < n; i++) { // expect: parallel
    bins[bytes[i] % 16] += x[i];
    least[bytes[i] & 15] = std::min(least[bytes[i] & 15], x[i] - i);
  }
}
// The serial sum never overflows, though that of the second half alone does.
int cancelling(int n, const int *values) {
  int sum = 0;
  for (int i = 0; i < n; i++) // expect: parallel
    sum += values[i];
  return sum;
}

int main() {
  for (int i = 0; i < 5000; i++)
    x[i] = i * 37 % 101 - 40, bytes[i] = i * i % 251;
  for (int n : {0, 1, 63, 64, 65, 5000})
    spellings(n), nearMisses(n % 100), ties(n), intoArrays(n), SHOW(bins), SHOW(least);
  static int values[400] = {-INT_MAX};
  values[398] = values[399] = INT_MAX;
  printf("%d\n", cancelling(400, values));
}
