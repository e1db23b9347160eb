// What the kernels ask of memory, as the emulator counts it. The arrays come from malloc.
// RUN: env CXX=g++ %parcc %s --target=cuda-emu --one-multiprocessor -o %t
// RUN: env PARCC_FORCE=1 PARCC_EMULATOR=counts=1 %t 2> %t.counts
// RUN: %python %S/../support/check_counts.py %s %t.counts
// RUN: env PARCC_FORCE=1 %t 2>&1 | count 0
#include <stdlib.h>

// COUNTS map: loads == 2 * 1000 and stores == 1000 and sectors == distinct == 3 * 125
// Only the last warp has lanes on both sides of the guard.
// COUNTS map: divergent == 1
void map(int n, const float *x, float *y) {
  for (int i = 0; i < n; i++)
    y[i] += 2 * x[i];
}
// The counts do tell bad from good.
// COUNTS strided: sectors == 1024 + 128 and least == 128 + 128 and divergent == 0
void strided(int n, const float *x, float *y) {
  for (int i = 0; i < n; i++)
    y[i] = x[8 * i];
}
// COUNTS transpose: sectors <= 1.25 * distinct and conflicts == 0
void transpose(int n, int m, const float *a, float *b) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      b[j * n + i] = a[i * m + j];
}
// COUNTS byRows: sectors <= 1.25 * distinct and conflicts == 0
void byRows(int n, int m, const float *a, const float *x, float *y) {
  for (int i = 0; i < n; i++) {
    float sum = 0;
    for (int j = 0; j < m; j++)
      sum += a[i * m + j] * x[j];
    y[i] = sum;
  }
}
// COUNTS byColumns: sectors <= 1.25 * distinct and conflicts == 0
void byColumns(int n, int m, const float *a, const float *x, float *y) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      y[j] += a[i * m + j] * x[i];
}
// COUNTS stencil: sectors <= 1.25 * distinct and conflicts == 0
void stencil(int n, int m, const float *a, float *b) {
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < m - 1; j++)
      b[i * m + j] = a[i * m + j - 1] + a[i * m + j + 1] + a[(i - 1) * m + j] + a[(i + 1) * m + j];
}
// COUNTS heat: sectors <= 1.25 * distinct and conflicts == 0
void heat(int n, int m, const double *a, double *b) {
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < m - 1; j++)
      b[i * m + j] = a[i * m + j] + a[i * m + j - 1] + a[i * m + j + 1] + a[(i - 1) * m + j] + a[(i + 1) * m + j];
}
// Rows of odd length start anywhere in a sector.
// COUNTS oddTranspose: sectors <= 1.25 * distinct and conflicts == 0
void oddTranspose(const float a[255][255], float b[255][255]) {
  for (int i = 0; i < 255; i++)
    for (int j = 0; j < 255; j++)
      b[j][i] = a[i][j];
}
// COUNTS oddStencil: sectors <= 1.25 * distinct and conflicts == 0
void oddStencil(const float a[130][511], float b[130][511]) {
  for (int i = 1; i < 129; i++)
    for (int j = 1; j < 510; j++)
      b[i][j] = a[i][j - 1] + a[i][j + 1] + a[i - 1][j] + a[i + 1][j];
}
// A thread for each element would load 2 n^2 depth values.
// COUNTS product: 32 * loads <= 2 * 128 * 128 * 64 and conflicts == 0 and sectors == least
void product(int n, int depth, const float *a, const float *b, float *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      float sum = 0;
      for (int k = 0; k < depth; k++)
        sum += a[i * depth + k] * b[k * n + j];
      c[i * n + j] = sum;
    }
}
// COUNTS update: 32 * loads <= 2 * 64 * 64 * 128 and conflicts == 0 and sectors == least
void update(int n, int depth, const double *a, const double *b, double *c) {
  for (int i = 0; i < n; i++)
    for (int k = 0; k < depth; k++)
      for (int j = 0; j < n; j++)
        c[i * n + j] += a[i * depth + k] * b[k * n + j];
}
// Each block adds its 4096 values to the array in one update for each bin.
// COUNTS histogram: atomics == 16 * 16
void histogram(int n, const unsigned char *values, int *bins) {
  for (int i = 0; i < n; i++)
    bins[values[i]]++;
}
// The consumer runs in its producer's kernel.
// COUNTS fused: launches == 1 and loads == 1024
void fused(int n, const float *x, float *t, float *y) {
  for (int i = 0; i < n; i++)
    t[i] = x[i] + 1;
  for (int i = 0; i < n; i++)
    y[i] = t[i] * t[i];
}

int main(void) {
  void *a = calloc(1 << 20, 1), *b = calloc(1 << 20, 1), *c = calloc(1 << 20, 1);
  map(1000, a, b), strided(1024, a, b), transpose(256, 256, a, b), fused(1024, a, b, c);
  byRows(256, 512, a, b, c), byColumns(256, 512, a, b, c);
  stencil(258, 512, a, b), heat(130, 256, a, b), oddTranspose(a, b), oddStencil(a, b);
  product(128, 64, a, b, c), update(64, 128, a, b, c);
#pragma parcc off
  for (int i = 0; i < 65536; i++)
    ((unsigned char *)a)[i] = i % 16;
  histogram(65536, a, b);
}
