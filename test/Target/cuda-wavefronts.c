// A block for each tile of a wavefront, at sizes around the tiles.
// RUN: %parcc %s --target=cuda --report=text 2>&1 | FileCheck %s
// RUN: %compare-with-serial %s --target=cuda-emu | FileCheck %s --check-prefix=RUNS
// RUN: env CXX=g++ %parcc %s --target=cuda-emu -DCOUNTED -o %t
// RUN: env PARCC_FORCE=1 PARCC_EMULATOR=counts=1 %t 2> %t.counts > /dev/null
// RUN: %python %S/../support/check_counts.py %s %t.counts
// RUN: %if nvcc %{ %parcc %s --target=cuda -o %t.o %}
// RUNS-COUNT-9: parallel_runs={{[1-9]}}
#include "../support/show.h"
#define MAX(x, y) ((x) > (y) ? (x) : (y))
int h[40000], e[40000], f[40000], cost[40000];
double u[40000];
char text[400];

// 3 x 2 tiles. The table is stored once, and read only along the tiles' edges.
// COUNTS align: launches == 4 and stores == 192 * 128 and conflicts <= 12
// COUNTS align: loads == 2 * stores + 6 * (65 + 64)
void align(int n, int m) {
  // CHECK: :[[@LINE+2]]:3: note: staged h in shared memory, with a halo
  // CHECK: :[[@LINE+1]]:3: note: wavefront over i, j
  for (int i = 1; i <= n; i++)
    for (int j = 1; j <= m; j++) {
      const int match = h[(i - 1) * (m + 1) + j - 1] + (text[i] == text[j + 200] ? 2 : -1);
      h[i * (m + 1) + j] = MAX(match, MAX(h[(i - 1) * (m + 1) + j], h[i * (m + 1) + j - 1]) - 1);
    }
}
// Four tables fit only in smaller tiles.
void gaps(int n, int m) {
  // CHECK: kernel parcc_gaps_{{.*}} block 32,
  for (int i = 1; i < n; i++)
    for (int j = 1; j < m; j++) {
      e[i * m + j] = MAX(e[i * m + j - 1] - 1, h[i * m + j - 1] - 3);
      f[i * m + j] = MAX(f[(i - 1) * m + j] - 1, h[(i - 1) * m + j] - 3);
      h[i * m + j] = MAX(h[(i - 1) * m + j - 1] + cost[i * m + j], MAX(e[i * m + j], f[i * m + j]));
    }
}
// The old values below and to the right are read too.
void relax(int n, int m) {
  // CHECK: :[[@LINE+1]]:3: note: staged u in shared memory
  for (int i = 1; i < n - 1; i++)
    for (int j = 2; j < m - 1; j++)
      u[i * m + j] = (u[i * m + j] + u[(i - 1) * m + j] + u[(i + 1) * m + j] + u[i * m + j - 2] + u[i * m + j + 1]) / 5;
}
// Backwards, by columns, and only in a triangle.
void triangle(int n) {
  // CHECK: :[[@LINE+1]]:3: note: staged h in shared memory
  for (int i = n - 2; i >= 0; i--)
    for (int j = i + 1; j < n; j++)
      h[j * n + i] = (h[j * n + i + 1] + 3 * h[(j - 1) * n + i] + text[j]) % 1000;
}
// The first row and column are set in the loop, and the data decides which neighbour is read.
void common(int n, int m) {
  // CHECK: :[[@LINE+1]]:3: note: staged f in shared memory
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      if (i == 0 || j == 0)
        f[i * m + j] = 0;
      else if (text[i] == text[j + 200])
        f[i * m + j] = f[(i - 1) * m + j - 1] + 1;
      else
        f[i * m + j] = MAX(f[(i - 1) * m + j], f[i * m + j - 1]);
}
// Each cell is written, some of them twice.
void clamped(int n, int m) {
  // CHECK: :[[@LINE+2]]:3: note: staged e in shared memory
  // CHECK: :[[@LINE+1]]:3: note: wavefront over i, j
  for (int i = 1; i < n; i++)
    for (int j = 1; j < m; j++) {
      e[i * m + j] = e[(i - 1) * m + j] % 7 + e[i * m + j - 1] % 5 + text[j];
      if (e[i * m + j] > 6)
        e[i * m + j] = 1;
    }
}
// A table of which the data decides what is written stays in global memory.
void sometimes(int n, int m) {
  // CHECK-NOT: staged h
  // CHECK: :[[@LINE+1]]:3: note: wavefront over i, j
  for (int i = 1; i < n; i++)
    for (int j = 1; j < m; j++)
      if (cost[i * m + j] > 0)
        h[i * m + j] = (h[(i - 1) * m + j] + h[i * m + j - 1] + 1) % 1000;
}
// So does one that is skewed, or read far away.
void skewed(int n, int m) {
  for (int i = 1; i < n; i++)
    for (int j = 1; j < m - 1; j++)
      h[i * m + j] = (h[(i - 1) * m + j + 1] + h[i * m + j - 1] + 1) % 1000;
}
void far(int n, int m) {
  for (int i = 1; i < n; i++)
    for (int j = 1; j < m; j++)
      h[i * m + j] = (h[(i - 1) * m + j] + h[i * m + j - 1] + h[i * m] + 1) % 1000;
}

int main(void) {
#pragma parcc off
  for (int i = 0; i < 40000; i++)
    h[i] = i % 3, cost[i] = i % 7 - 2, u[i] = i % 11, text[i % 400] = i * 7 % 13 % 4;
#ifdef COUNTED
  align(192, 128);
#else
  const int shapes[][2] = {{0, 5}, {1, 1}, {2, 70}, {64, 65}, {66, 3}, {131, 97}};
  for (int k = 0; k < 6; k++) {
    const int n = shapes[k][0], m = shapes[k][1];
    align(n, m), SHOW(h), gaps(n, m), SHOW(h), SHOW(e), SHOW(f), relax(n, m), SHOW(u);
    triangle(n), SHOW(h), common(n, m), SHOW(f), sometimes(n, m), SHOW(h);
    clamped(n, m), SHOW(e), skewed(n, m), SHOW(h), far(n, m), SHOW(h);
  }
#endif
}
