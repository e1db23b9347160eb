// Rows whose length is a quotient or a power of two, and packed triangles.
// RUN: %compare-with-serial %s --marks --fp=strict | FileCheck %s
// RUN: %compare-with-serial %s --marks --fp=strict --target=cuda-emu
#include "../support/show.h"
double in[9000], out[9000], x[100];

void halve(int n) {
  for (int i = 0; i < n / 2; i++) // expect: parallel
    for (int j = 0; j < n / 2 + 1; j++)
      out[i * (n / 2 + 1) + j] += in[2 * i * n + 2 * j];
}
void halveUnsigned(unsigned long n) {
  for (unsigned long i = 0; i < n / 2; i++) // expect: parallel
    for (unsigned long j = 0; j < n / 2; j++)
      out[i * (n / 2) + j] += in[2 * i * n + 2 * j];
}
// The rows overlap if n is odd, which a check finds.
void overlapping(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < (n + 1) / 2; j++)
      out[i * (n / 2) + j] = out[i * (n / 2) + j] / 2 + i;
}
void shifted(int n, int bits) {
  for (int i = 0; i < n; i++) // expect: parallel
    for (int j = 0; j < n; j++)
      out[(i << bits) + j] = out[(i << bits) + j] / 2 + i;
}

// CHECK: layouts.c:[[@LINE+3]]:3: runs=9 parallel_runs=9 fallbacks=0
// CHECK-COUNT-4: runs=9 parallel_runs=9 fallbacks=0
void lower(int n) {
  for (int i = 0; i < n; i++) // expect: parallel
    for (int j = 0; j <= i; j++)
      out[i * (i + 1) / 2 + j] += x[i] * x[j];
}
void belowDiagonal(unsigned long n) {
  for (unsigned long i = 1; i < n; i++) // expect: parallel
    for (unsigned long j = 0; j < i; j++)
      out[((i * i - i) >> 1) + j] += x[i] - x[j];
}
void upper(int n) {
  for (int i = 0; i < n; i++) // expect: parallel
    for (int j = i; j < n; j++)
      out[i * (2 * n - i + 1) / 2 + j - i] += x[i] / x[j];
}
void aboveDiagonal(int n) {
  for (int i = 0; i < n; i++) // expect: parallel
    for (int j = i + 1; j < n; j++)
      out[n * i - i * (i + 1) / 2 + j - i - 1] += x[i] + 2 * x[j];
}
void factorize(int n) {
  for (int j = 0; j < n; j++) // expect: serial
    for (int i = j + 1; i < n; i++) // expect: parallel
      for (int k = 0; k < j; k++)
        out[i * (i + 1) / 2 + j] -= out[i * (i + 1) / 2 + k] * out[j * (j + 1) / 2 + k] * 1e-9;
}
void pastTheDiagonal(int n) {
  for (int i = 0; i < n; i++) // expect: serial
    for (int j = 0; j <= i + 1; j++)
      out[i * (i + 1) / 2 + j] = out[i * (i + 1) / 2 + j] / 2 + i;
}
void negativeRows(int n) {
  for (int i = -3; i < n; i++) // expect: serial
    out[i * (i + 1) / 2] = out[i * (i + 1) / 2] / 2 + i;
}
void twoShapes(int n) {
  for (int i = 0; i < n; i++) // expect: serial
    for (int j = 0; j <= i; j++)
      out[i * (i + 1) / 2 + j] += out[j * (2 * n - j + 1) / 2 + i - j] / 4;
}

int main(void) {
  for (int i = 0; i < 9000; i++)
    in[i] = x[i % 100] = 1.0 / (i % 37 + 1);
  for (int root = 0; root < 9; root++) {
    const int n = root * root;
    halve(n), halveUnsigned(n), SHOW(out), overlapping(n), shifted(n, 6 - root % 3), SHOW(out);
    lower(n), belowDiagonal(n), upper(n), aboveDiagonal(n), SHOW(out), factorize(n), SHOW(out);
    pastTheDiagonal(n), negativeRows(n), twoShapes(n), SHOW(out);
  }
}
