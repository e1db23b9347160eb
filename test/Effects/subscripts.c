// Subscripts that stay in their rows, that are digits of the counter, or that a check tells apart.
// RUN: %compare-with-serial --marks %s | FileCheck %s
#include <stdio.h>
#include <stdlib.h>

enum { N = 48, SIZE = 8192 };
static int f(int n) { return n < 2 ? n : f(n / 2) + f(n / 3) + 1; }
static int table[N][16], flat[SIZE];
static struct { int count, slots[8]; } boxes[N];
static void show(const int *values, int count) {
  unsigned hash = 0;
  for (int i = 0; i < count; i++)
    hash = hash * 31 + values[i];
  printf("%u\n", hash);
}

static void rows(void) {
  for (int i = 0; i < N; i++) // expect: parallel
    for (int k = 0; k < 20; k++) {
      table[i][f(i + k) % 16] += k;
      boxes[i].slots[boxes[i].count++ % 8] = f(k);
    }
  for (int i = 1; i < N; i++) // expect: serial
    table[i][f(i) % 16] += table[i - 1][f(i) % 16];
  for (int i = 0; i < N; i++) { // expect: serial
    int *row = flat + 16 * i;
    row[f(i) % 40] = i;
  }
  show(table[0], 16), show(table[N - 1], 16), show(boxes[5].slots, 8), show(flat, SIZE);
}

static void pitched(int columns, int pitch) {
  // CHECK-DAG: subscripts.c:[[@LINE+1]]:3: runs=2 parallel_runs=2 fallbacks=1 (the iterations use different parts
  for (int i = 0; i < N; i++) // expect: parallel
    for (int j = 0; j < columns; j++)
      flat[i * pitch + j] = flat[i * pitch + j] / 2 + f(i + j);
  show(flat, SIZE);
}

static void update(int *to, const int *from, int n) {
  // CHECK-DAG: subscripts.c:[[@LINE+1]]:3: runs=2 parallel_runs=2 fallbacks=1
  for (int i = 0; i < n; i++) // expect: parallel
    to[i] = f(from[i] % 50 + i % 9);
  show(flat, SIZE);
}

static void planes(int nx, int ny, int nz, int width) {
  // CHECK-DAG: subscripts.c:[[@LINE+1]]:3: runs=1 parallel_runs=1 fallbacks=1
  for (int t = 0; t < nx * ny * nz; t++) { // expect: parallel
    const int x = t % nx, y = t / nx % ny, z = t / (nx * ny);
    flat[(z * ny + y) * width + x] += f(t);
  }
  for (int t = 0; t < nx * ny * nz; t++) // expect: serial
    flat[t / (nx * ny) * nx + t % nx] = f(t);
  for (int t = 0; t < nx * ny; t++) // expect: serial
    flat[t / 2] = f(t);
  show(flat, SIZE);
}

int main(int argc, char **argv) {
  rows();
  pitched(20 * argc, 20), pitched(20 * argc, 33), pitched(20 * argc, 19);
  update(flat, flat, 900), update(flat, flat + 900, 900), update(flat + argc, flat, 900);
  planes(7 * argc, 5, 6, 9), planes(7 * argc, 5, 6, 6);
  return 0;
}
