// An update that C computes in a wider type is still a reduction.
// RUN: %compare-with-serial %s --marks | FileCheck %s
// RUN: %compare-with-serial %s --marks --target=cuda-emu | FileCheck %s
// RUN: %compare-with-serial %s -- -fsanitize=undefined -fno-sanitize-recover=all | FileCheck %s
// RUN: %parcc --fp=strict %s 2>&1 | FileCheck %s --check-prefix=STRICT
#include "../support/show.h"
#include <math.h>
enum { N = 30000 };
int data[N];
unsigned char bins[16], running[N];

// CHECK: wider-updates.c:[[@LINE+6]]:3: runs=1 parallel_runs=1 fallbacks=0
void wrapping(void) {
  unsigned char sum = 7, parity = 0;
  unsigned short product = 1;
  short difference = 0;
  int low = 0;
  for (int i = 0; i < N; i++) { // expect: parallel
    sum = (sum + data[i]) % 256;
    parity = (parity ^ data[i]) & 0xff;
    product *= (unsigned)data[i] | 1;
    difference -= data[i] % 1000;
    low += (long)data[i] << 20;
    bins[data[i] & 15] += 77;
  }
  printf("%d %d %d %d %d\n", sum, parity, product, difference, low);
}
// CHECK: wider-updates.c:[[@LINE+3]]:3: runs=1 parallel_runs=1 fallbacks=0
void scan(void) {
  unsigned char sum = 0;
  for (int i = 0; i < N; i++) // expect: parallel
    running[i] = sum += data[i];
}
// CHECK: wider-updates.c:[[@LINE+4]]:3: runs=1 parallel_runs=1 fallbacks=0
// STRICT: wider-updates.c:[[@LINE+3]]:3: remark: {{.*}} whose order --fp=strict keeps
void throughDouble(void) {
  float count = 0, halves = 0, most = 0;
  for (int i = 0; i < N; i++) { // expect: parallel
    if (data[i] % 3)
      count += 1.0;
    halves -= 0.5 * (data[i] % 7);
    most = fmax(most, data[i] / 3.0);
  }
  printf("%.1f %.1f %a\n", count, halves, most);
}

// Each of these loses something on the way, which a part of the sum would not.
void nearMisses(void) {
  int narrowed = 0, truncated = 0;
  unsigned char least = 255;
  _Bool any = 0;
  double rounded = 0;
  for (int i = 0; i < N; i++) // expect: serial
    narrowed = (unsigned char)narrowed + data[i];
  for (int i = 0; i < N; i++) // expect: serial
    truncated += (data[i] % 9 - 4) * 0.5;
  for (int i = 0; i < N; i++) // expect: serial
    least = data[i] - 300 < least ? data[i] - 300 : least;
  for (int i = 0; i < N; i++) // expect: serial
    any += data[i] % 3 - 1;
  for (int i = 0; i < N; i++) // expect: serial
    rounded = (float)rounded + data[i] * 0.1;
  for (int i = 0; i < N; i++) // expect: serial
    least = (least + data[i]) % 255;
  printf("%d %d %d %d %a\n", narrowed, truncated, least, any, rounded);
}

int main(void) {
#pragma parcc off
  for (int i = 0; i < N; i++)
    data[i] = i * 7919 % 100003;
  wrapping();
  scan();
  SHOW(bins), SHOW(running);
  throughDouble();
  nearMisses();
}
