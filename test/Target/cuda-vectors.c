// Accesses of 16 bytes, and interleaved copies of private arrays.
// RUN: %parcc %s --target=cuda --one-multiprocessor --report=text 2>&1 | FileCheck %s
// RUN: %compare-with-serial %s --marks --target=cuda-emu --one-multiprocessor
// RUN: env CXX=g++ %parcc %s --target=cuda-emu --one-multiprocessor -DCOUNTED -o %t
// RUN: env PARCC_FORCE=1 PARCC_EMULATOR=counts=1 %t 2> %t.counts > /dev/null
// RUN: %python %S/../support/check_counts.py %s %t.counts
// RUN: %if nvcc %{ %parcc %s --target=cuda -o %t.o %}
#include "../support/show.h"
#define ALIGNED __attribute__((aligned(16)))
float a[9000] ALIGNED, b[9000] ALIGNED, c[9000] ALIGNED;
double u[9000] ALIGNED;
unsigned char keys[9000] ALIGNED;
int bins[256], work[40];

// 1,024 vectors and three more elements, and then a call that is not aligned.
// COUNTS axpy: loads == 2 * (1024 + 3) + 2 * 4096 and 2 * stores == loads
void axpy(int n, const float *x, float *y) {
  // CHECK: :[[@LINE+1]]:3: note: moved {{x, y|y, x}} in vectors of 16 bytes
  for (int i = 0; i < n; i++) // expect: parallel
    y[i] += 2 * x[i];
}
// `t` is not loaded, as it has no value on the device.
// COUNTS fused: loads == 1024 and stores == 2 * 1024
void fused(int n, const float *x, float *t, float *y) {
  for (int i = 0; i < n; i++) { // expect: parallel
    t[i] = x[i] + i;
    y[i] = t[i] * 2;
  }
}
// The alignment changes from step to step.
void steps(int n) {
  for (int t = 0; t < 3; t++)
    for (int i = 1 + t; i < n; i++) // expect: parallel
      u[i] += u[t];
}
// COUNTS histogram: loads == 8192 / 16
void histogram(int n, const unsigned char *values) {
  // CHECK: :[[@LINE+1]]:3: note: moved values in vectors
  for (int i = 0; i < n; i++) // expect: parallel
    bins[values[i]]++;
}
int first(int n, const float *x) {
  float top = -1;
  int at = -1;
  // CHECK: :[[@LINE+1]]:3: note: moved x in vectors
  for (int i = 0; i < n; i++) // expect: parallel
    if (x[i] > top)
      top = x[i], at = i;
  return at;
}

// A vector would store what the loop does not, or load what may not exist.
// CHECK-NOT: in vectors
void sometimes(int n, const float *x, float *y) {
  for (int i = 0; i < n; i++) // expect: parallel
    if (x[i] > 0)
      y[i] = 1;
}
void guarded(int n, const float *x, const float *z, float *y) {
  for (int i = 0; i < n; i++) // expect: parallel
    y[i] = x[i] > 0 ? z[i] : 0;
}
void thirds(int n, float *y) {
  for (int i = 0; i < n; i++) // expect: parallel
    if (i % 3 == 0)
      y[i] = 5;
}
void gap(int n, int skipped, float *y) {
  for (int i = 0; i < n; i++) // expect: parallel
    if (i != skipped)
      y[i] = 6;
}
// The alignment would decide the shape of the sum.
float sum(int n, const float *x) {
  float total = 0;
  for (int i = 0; i < n; i++) // expect: parallel
    total += x[i];
  return total;
}

// COUNTS reversed: sectors <= 1.5 * least
void reversed(int n, int m) {
  // CHECK: :[[@LINE+1]]:3: note: interleaved the threads' copies of work
  for (int i = 0; i < n; i++) { // expect: parallel
    for (int j = 0; j < m; j++)
      work[j + 3] = keys[i] + j * j;
    int total = 0;
    for (int j = 0; j < m; j++)
      total = (3 * total + work[m + 2 - j]) % 1000;
    c[i] = total;
  }
}

int main(void) {
#pragma parcc off
  for (int i = 0; i < 9000; i++)
    a[i] = i * 7 % 4001 - 3, b[i] = i % 5, u[i] = i % 11 + 1, keys[i] = i % 251;
#ifdef COUNTED
  axpy(4099, a, b), axpy(4096, a + 1, b), fused(4096, a, b, c), histogram(8192, keys);
  reversed(1000, 30);
#else
  const int sizes[] = {0, 1, 4095, 4096, 4099, 8201};
  for (int k = 0; k < 6; k++) {
    const int n = sizes[k];
    axpy(n, a, b), axpy(n, a + k, b + 4), SHOW(b), axpy(n, b, b), fused(n, a, b, c), SHOW(b), SHOW(c);
    steps(n), SHOW(u), histogram(n, keys), histogram(n, keys + k), SHOW(bins);
    printf("%d %d %g\n", first(n, a), first(n, a + 3), sum(n % 100, a));
    sometimes(n, a, c), SHOW(c), guarded(n, a, b, c), thirds(n, c), SHOW(c), gap(n, 77, c), SHOW(c);
    reversed(n / 20, 7 * k), SHOW(c), SHOW(work);
  }
#endif
}
