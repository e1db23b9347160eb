// The sizes choose kernels that fill the device, which here holds 1,024 threads.
// RUN: %parcc %s --target=cuda --one-multiprocessor --report=text 2>&1 | FileCheck %s
// RUN: %compare-with-serial %s --marks --target=cuda-emu --one-multiprocessor
// RUN: env CXX=g++ %parcc %s --target=cuda-emu --one-multiprocessor -DCOUNTED -o %t
// RUN: env PARCC_FORCE=1 PARCC_EMULATOR=counts=1 %t 2> %t.counts > /dev/null
// RUN: %python %S/../support/check_counts.py %s %t.counts
// RUN: %if nvcc %{ %parcc %s --target=cuda -o %t.o %}
#include "../support/show.h"
#include <math.h>
#include <string.h>
// RUN: %parcc %s --target=cuda --fp=strict --report=text 2>&1 | FileCheck %s --check-prefix=STRICT
// STRICT-NOT: split {{.}} among
// Small whole numbers, so that a regrouped sum is exact.
float a[40000], b[40000], c[40000], d[40000];
struct Body {
  double x, pull, push;
} bodies[400];
int starts[201];

// 16 slices of 64 columns, and then the columns.
// COUNTS byColumns: launches == 2 and threads == 1024 + 256
void byColumns(int n, int m) {
  // CHECK: :[[@LINE+1]]:3: note: split i among several threads
  for (int i = 0; i < n; i++) // expect: parallel
    for (int j = 0; j < m; j++)
      c[j] += a[i * m + j] * b[i];
}
// The slices read an array that the rest stores to afterwards.
void forces(int n, int m) {
  // CHECK: :[[@LINE+1]]:3: note: split j among several threads
  for (int i = 0; i < n; i++) { // expect: parallel
    const double own = bodies[i].x;
    double pull = 1, push = 0;
    for (int j = 0; j < m; j++)
      if (j != i)
        pull += bodies[j].x - own, push -= bodies[j].x * own;
    bodies[i].pull = pull, bodies[i].push = push;
  }
}
// Some columns have no term, and their element lies past the array.
void triangle(int n, int m, float *sums) {
  for (int j = 0; j < m; j++) // expect: parallel
    for (int i = 100 * j; i < n; i++)
      sums[j] += a[i * m + j];
}
// Slices overflow, but the serial sum does not.
void huge(int n, int m) {
  for (int j = 0; j < m; j++) { // expect: parallel
    float sum = -3e38f;
    for (int i = 0; i < n; i++)
      sum += d[i * m + j];
    c[j] = sum;
  }
}
// The terms depend on a store before the loop.
void afterStore(int n, int m) {
  // CHECK: :[[@LINE+2]]:3: remark: parallelized
  // CHECK-NOT: split i among
  for (int j = 0; j < m; j++) { // expect: parallel
    if (b[j] > 0)
      d[j] = b[j];
    float sum = 0;
    for (int i = 0; i < n; i++)
      sum += a[i * m + j] * d[j];
    c[j] = sum;
  }
}
// A term depends on the one before it.
void carried(int n, int m) {
  for (int j = 0; j < m; j++) { // expect: parallel
    float sum = 0, last = 0;
    for (int i = 0; i < n; i++) {
      if (i % 50 == 7)
        last = a[i * m + j];
      sum += last;
    }
    c[j] = sum;
  }
}

// COUNTS softmax: launches == 4 and threads == 256 + 64 * 8 + 16 * 32 + 3 * 256
void softmax(int n, int m) {
  // CHECK: :[[@LINE+4]]:3: remark: parallelized
  // CHECK-DAG: :[[@LINE+3]]:3: note: 8 lanes for each iteration
  // CHECK-DAG: :[[@LINE+2]]:3: note: a warp for each iteration
  // CHECK-DAG: :[[@LINE+1]]:3: note: a block for each iteration
  for (int i = 0; i < n; i++) { // expect: parallel
    float top = a[i * m], sum = 0;
    for (int j = 1; j < m; j++)
      if (a[i * m + j] > top)
        top = a[i * m + j];
    for (int j = 0; j < m; j++) {
      c[i * m + j] = fabsf(a[i * m + j] - top) + 1;
      sum += c[i * m + j];
    }
    d[i] = sum;
    for (int j = 0; j < m; j++)
      c[i * m + j] /= d[i];
  }
}
// These terms may cancel, and are overwritten, so lanes cannot share the sum.
void signedTerms(int n, int m) {
  // CHECK: :[[@LINE+2]]:3: remark: parallelized
  // CHECK-NOT: for each iteration
  for (int i = 0; i < n; i++) { // expect: parallel
    float sum = 0;
    for (int j = 0; j < m; j++) {
      const float term = fabsf(c[i * m + j]) > 0.01f ? -1 : 2;
      c[i * m + j] = term;
      sum += term;
    }
    d[i] = sum;
  }
}
// The rows in one warp differ in length.
// COUNTS sparse: threads == 192 * 8
void sparse(int n) {
  // CHECK: :[[@LINE+1]]:3: remark: parallelized
  for (int i = 0; i < n; i++) { // expect: parallel
    float sum = 0;
    for (int k = starts[i]; k < starts[i + 1]; k++)
      sum += a[k] * b[k];
    c[i] = sum;
  }
}

// A tile of 32 for each product, as larger ones would be mostly padding.
// COUNTS batched: launches == 1 and threads == 3 * 256 and loads == 3 * 2 * 20 * 16
void batched(int count, int n, int depth) {
  // CHECK: :[[@LINE+1]]:3: note: contraction over k
  for (int p = 0; p < count; p++) // expect: parallel
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++) {
        float sum = 0;
        for (int k = 0; k < depth; k++)
          sum += a[(p * n + i) * depth + k] * b[(p * depth + k) * n + j];
        c[(p * n + i) * n + j] = sum;
      }
}
// The first of two rows of tiles stops after 128 of the 192 steps.
// COUNTS triangular: launches == 1 and loads <= 192 * (128 + 192) + 2 * 192 * 193 / 2
void triangular(int n) {
  // CHECK: :[[@LINE+1]]:3: note: contraction over k
  for (int i = 0; i < n; i++) // expect: parallel
    for (int j = 0; j < n; j++) {
      float sum = 0;
      for (int k = 0; k <= i; k++)
        sum += a[i * n + k] * b[k * n + j];
      c[i * n + j] = sum;
    }
}
// A sum and a product, once the scalar no longer ties them together.
void gradient(int n, int m, int depth, float *terms, float *bias) {
  // CHECK-DAG: :[[@LINE+2]]:3: note: loaded g again where it is used
  // CHECK-DAG: :[[@LINE+1]]:3: note: contraction over k
  for (int k = 0; k < n * depth; k++) // expect: parallel
    terms[k] = -terms[k];
  for (int i = 0; i < n; i++) // expect: parallel
    for (int k = 0; k < depth; k++) {
      const float g = terms[k * n + i];
      bias[i] += g;
      for (int j = 0; j < m; j++)
        c[i * m + j] += g * b[k * m + j];
    }
}
// The element changes before the scalar is used.
void cleared(int n, int m, int depth) {
  // CHECK: :[[@LINE+2]]:3: remark: parallelized
  // CHECK-NOT: loaded g again
  for (int i = 0; i < n; i++) // expect: parallel
    for (int k = 0; k < depth; k++) {
      const float g = d[k * n + i];
      d[k * n + i] = 1;
      for (int j = 0; j < m; j++)
        c[i * m + j] += g * b[k * m + j];
    }
}
// A grid has three dimensions, but all four loops get threads.
// COUNTS deep: threads == 256 * 3 * 5
void deep(int n, int m, int p, int q) {
  // CHECK: :[[@LINE+1]]:3: remark: parallelized
  for (int i = 0; i < n; i++) // expect: parallel
    for (int j = 1; j <= m; j++)
      for (int k = 0; k < p; k++)
        for (int l = 0; l < q; l++)
          c[((i * m + j - 1) * p + k) * q + l] = i + 2 * j + 3 * k + l;
}

int main(void) {
#pragma parcc off
  for (int i = 0; i < 40000; i++)
    a[i] = i % 7 - 3, b[i] = i % 5 - 1, bodies[i % 400].x = i % 9, starts[i % 201] = i % 201 * (i % 201) / 5;
#ifdef COUNTED
  byColumns(512, 64), sparse(192), batched(3, 20, 16), deep(3, 5, 8, 32), triangular(192);
  softmax(100, 3), softmax(64, 20), softmax(16, 100), softmax(3, 300);
#else
  const int shapes[][2] = {{0, 3}, {1, 1}, {255, 9}, {256, 1}, {301, 33}, {399, 70}};
  for (int k = 0; k < 6; k++) {
    const int n = shapes[k][0], m = shapes[k][1];
    memset(c, 0, sizeof c);
    byColumns(n, m), SHOW(c), forces(m, n), SHOW(bodies), triangle(n, m, c + 39996), SHOW(c);
    afterStore(n, m), SHOW(c), carried(n, m), SHOW(c), sparse(n / 2), SHOW(c);
    softmax(n, m), SHOW(c), softmax(m % 8, n + 1), SHOW(c), signedTerms(n, m), SHOW(d);
    batched(2, m, 17), SHOW(c), batched(1, 5, 4 * n), SHOW(c), triangular(m), SHOW(c);
    memset(c, 0, sizeof c), memset(d, 0, sizeof d);
    gradient(m, 40, n, a, d), SHOW(c), gradient(m, 9 + k, 1, d, d), SHOW(c), SHOW(d);
    cleared(m, 9, 3), SHOW(c), deep(k, 3, 9, m), SHOW(c);
  }
  d[0] = d[2] = 0x1p127f;
  huge(300, 2), SHOW(c);
#endif
}
