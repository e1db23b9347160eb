// A narrow strip of columns is fetched ahead, and a product too small to pack is not packed.
// RUN: %parcc %s -o %t.c && grep -v // %t.c | FileCheck %s --implicit-check-not=pack_left
// RUN: %compare-with-serial %s --marks
#include "../support/show.h"
double a[600][600], p[600][600];
float left[6400], right[6400], product[6400];

// CHECK-LABEL: void parcc_sweep_{{.*}}_piece(
// CHECK-COUNT-2: __builtin_prefetch({{.*}}parcc_min(j + 8,
// CHECK-NOT: __builtin_prefetch
void sweep(int n) {
  for (int i = 0; i < n; i++) // expect: parallel
    for (int j = 1; j < n; j++)
      p[i][j] = a[j][i] / (p[i][j - 1] + 2);
}
// Its short loops keep their constant bounds.
// CHECK-LABEL: void parcc_batch_{{.*}}_piece(
// CHECK: j < 8;
void batch(int n) {
  for (int t = 0; t < n; t++) // expect: parallel
    for (int i = 0; i < 8; i++)
      for (int j = 0; j < 8; j++)
        for (int k = 0; k < 8; k++)
          product[64 * t + 8 * i + j] += left[64 * t + 8 * i + k] * right[64 * t + 8 * k + j];
}

int main(void) {
  for (int i = 0; i < 360000; i++)
    a[i / 600][i % 600] = left[i % 6400] = right[i % 6399] = i % 37;
  for (int n = 0; n <= 600; n += 75)
    sweep(n), SHOW(p), batch(n / 6), SHOW(product);
}
