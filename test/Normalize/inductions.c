// Closed forms and final values, each beside a variable that has none.
// RUN: %compare-with-serial %s --marks
// RUN: %parcc %s --report=text 2>&1 | FileCheck %s
#include "../support/show.h"
unsigned a[3000], b[3000];

int linear(int n, int k, int step) {
  // CHECK: :[[@LINE+1]]:3: remark: parallelized{{.*}}induction k
  for (int i = 0; i < n; i++) { // expect: parallel
    a[i] += k;
    k += step;
  }
  return k;
}
unsigned narrow(int n) {
  unsigned char phase = 250;
  for (int i = 0; i < n; i++) // expect: parallel
    a[i] ^= phase += 7;
  return phase;
}
unsigned cubic(int n) {
  unsigned squares = 0;
  // CHECK: :[[@LINE+1]]:3: remark: parallelized{{.*}}induction squares
  for (int i = 0; i < n; i++) // expect: parallel
    a[i] += squares += i * i;
  return squares;
}
unsigned geometric(int n, unsigned ratio) {
  unsigned power = 3;
  int sign = 1;
  for (int i = 0; i < n; i++) { // expect: parallel
    a[i] += sign * power;
    power *= ratio, sign = -sign;
  }
  return power + sign;
}
unsigned squaring(int n) {
  unsigned power = 3;
  for (int i = 0; i < n; i++) // expect: serial
    a[i] += power *= power + 2;
  return power;
}
int lagging(int n) {
  int previous = n - 1, beforeThat = n / 2;
  // CHECK: :[[@LINE+1]]:3: remark: parallelized{{.*}}induction previous
  for (int i = 0; i < n; i++) { // expect: parallel
    b[i] = a[i] - a[previous] + a[beforeThat];
    beforeThat = previous, previous = i;
  }
  return previous + beforeThat;
}
unsigned laggingLoad(int n) {
  unsigned previous = 9;
  for (int i = 0; i < n; i++) { // expect: parallel
    b[i] = a[i] - previous;
    previous = 2 * a[i];
  }
  return previous;
}
unsigned laggingOverwritten(int n) {
  unsigned previous = 9;
  for (int i = 0; i < n; i++) { // expect: serial
    a[i] = a[i] * previous + 1;
    previous = 2 * a[i];
  }
  return previous;
}
void settledOffset(void) {
  int half = 1000, past = half + 0, near = 999;
  for (int i = 0; i < 1000; i++) // expect: parallel
    a[i + past] += a[i];
  for (int i = 0; i < 1000; i++) // expect: serial
    a[i + near] += a[i];
}
long bumped(unsigned *out, int rows, int width) {
  for (int r = 0; r < rows; r++) // expect: parallel
    for (int c = 0; c < width; c++)
      *out++ += r ^ c;
  return out - b;
}
int triangular(int n) {
  int k = 0;
  for (int i = 0; i < n; i++) // expect: parallel
    for (int j = 0; j <= i; j++)
      b[k++] = i - j;
  return k;
}
int leftEarly(int n) {
  int total = 0;
  for (int r = 0; r < n; r++) { // expect: parallel
    int k = 5;
    for (int c = 0; c < 9; c++, k += 2)
      if (a[r] >> c & 1)
        break;
    total += k;
  }
  return total;
}

int main(void) {
  static const int sizes[] = {0, 1, 2, 2999};
#pragma parcc off
  for (int t = 0; t < 4; t++) {
    const int n = sizes[t];
    printf("%d ", linear(n, -2000000000, 1300001)), printf("%u ", narrow(n));
    printf("%u ", cubic(n)), printf("%u ", geometric(n, 6 + t)), printf("%u ", squaring(n));
    printf("%d ", lagging(n)), printf("%ld ", bumped(b, n / 7, 7 - t));
    printf("%d ", triangular(n % 70)), printf("%d ", leftEarly(n));
    printf("%u ", laggingLoad(n)), printf("%u ", laggingOverwritten(n)), settledOffset();
    SHOW(a), SHOW(b);
  }
  return 0;
}
