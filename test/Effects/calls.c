// Loops whose calls stay calls. Each has a near miss, in which a callee shares state.
// RUN: %compare-with-serial --marks %s | FileCheck %s --check-prefix=RAN
// RUN: %compare-with-serial --marks %s --target=threads -std=gnu99 -O0
// RUN: %parcc %s --report=text 2>&1 | FileCheck %s
// RUN: %parcc %s --report=json | grep '"body": "kept"'
// RUN: %parcc %s --target=cuda-emu --report=text 2>&1 | grep "a GPU needs a body that parcc can rewrite"
// RAN: parallel_runs=1
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { N = 240 };
static long out[N], grid[N * 8 + 1];

static void show(void) {
  unsigned long hash = 0;
  int k = 0;
  while (k < N * 8)
    hash = hash * 31 + out[k / 8] + grid[k], k++;
  printf("%lu\n", hash);
}

static long paths(int a, int b) { return a && b ? paths(a - 1, b) + paths(a, b - 1) : 1; }
static long remembered(int a, int b) {
  static long calls;
  return a && b ? remembered(a - 1, b) + remembered(a, b - 1) : ++calls % 2;
}
static long through(int a) { return a > 9 ? through(a - 9) : remembered(a, 2); }
static void recursion(void) {
  for (int i = 0; i < N; i++) // expect: parallel
    out[i] = paths(i % 7, 4);
  show();
  // CHECK: :[[@LINE+1]]:3: remark: left serial: 'calls' is written {{.*}}, in 'remembered', called by 'through' [dependence]
  for (int i = 0; i < N; i++) // expect: serial
    out[i] = through(i);
  show();
}

static long **table(int rows) {
  long **all = malloc(rows * sizeof *all);
  all[0] = calloc(rows * 4, sizeof **all);
  for (int r = 1; r < rows; r++)
    all[r] = all[r - 1] + 4;
  return all;
}
static long use(long **cells, int i) { return cells[i % 3][i % 4] += paths(2, i % 5); }
static void allocation(void) {
  for (int i = 0; i < N; i++) { // expect: parallel
    long **own = table(3);
    out[i] = use(own, i);
    free(own[0]);
    free(own);
  }
  long **common = table(3);
  for (int i = 0; i < N; i++) // expect: serial
    out[i] += use(common, i);
  show();
}

static void generators(void) {
  long heads = 0;
  unsigned state = 1;
  for (int i = 0; i < N; i++) { // expect: parallel
    unsigned seed = i;
    heads += rand_r(&seed) % 2;
  }
  for (int i = 0; i < N; i++) // expect: serial
    heads += rand_r(&state) % 2;
  // CHECK: :[[@LINE+1]]:3: remark: left serial: it calls 'rand'
  for (int i = 0; i < N; i++) // expect: serial
    heads += rand() % 2;
  printf("%ld\n", heads);
}

static long look(int i) {
  static int steps[3] = {4, 1, 5};
  return (unsigned __int128)steps[i % 3] * ~0ul >> 64;
}
static long lookAndTurn(int i) {
  static int steps[3] = {4, 1, 5};
  return (unsigned __int128)steps[i % 3]++ * ~0ul >> 64;
}
static void tables(void) {
  for (int i = 0; i < N; i++) // expect: parallel
    out[i] = look(i);
  for (int i = 0; i < N; i++) // expect: serial
    out[i] += lookAndTurn(i);
  show();
}

static void gather(long *const *rows, long *to) {
  for (int i = 0; i < N; i++) { // expect: parallel
    const long *from = i % 2 ? rows[0] : rows[i % 3];
    to[i] = from[i % 4] + paths(2, 2);
  }
}
static void gatherInPlace(long *const *rows, long *to) {
  for (int i = 0; i < N; i++) { // expect: serial
    const long *from = i % 2 ? rows[0] : rows[i % 3];
    to[i] = from[i % 4] + paths(2, 2);
  }
}
static void pointers(void) {
  long *rows[3], *copy[3];
  gather(table(3), out);
  rows[0] = rows[1] = grid, rows[2] = out + 100;
  memcpy(copy, rows, sizeof copy);
  gatherInPlace(copy, out);
  show();
}

static void fill(long *row, int count, long value) {
  for (int k = 0; k < count; k++)
    row[k] = row[k] * 3 + value + (k ? row[k - 1] % 5 : 0);
}
static void sections(int width) {
  for (int i = 0; i < N; i++) // expect: parallel
    fill(grid + i * width, width, paths(i % 3, 2));
  for (int i = 0; i < N; i++) // expect: serial
    fill(grid + i * width, width + 1, paths(i % 3, 2));
  for (int i = 0; i < N; i++) // expect: parallel
    for (int k = 0; k < width; k++)
      grid[k * N + i] += paths(k, 2);
  for (int i = 0; i <= N; i++) // expect: serial
    for (int k = 0; k < width; k++)
      grid[k * N + i] = grid[k * N + i] * 3 + paths(k, 2);
  // A negative counter is a large unsigned number.
  for (long i = -N; i < 0; i++) // expect: serial
    if ((size_t)i >= (size_t)width)
      grid[i + N + 1] = grid[i + N] % 7 + paths(1, 2);
  show();
}

int tracing;
static long ticks;
static void flags(void) {
  for (int i = 0; i < N; i++) { // expect: parallel
    if (tracing)
      ticks += clock();
    out[i] = paths(i % 4, 3);
  }
  for (int i = 0; i < N; i++) { // expect: serial
    if (tracing)
      ticks += 1 + (clock() < 0);
    tracing = paths(i % 4, 1) > 3;
  }
  printf("%ld\n", ticks);
}

static __thread int own;
static long perThread(int i) { return i ? perThread(i / 2) + perThread(i / 9) : own; }
static void threadLocals(void) {
  own = 7;
  // CHECK: :[[@LINE+1]]:3: remark: left serial: it uses 'own', of which each thread has its own
  for (int i = 0; i < N; i++) // expect: serial
    out[i] = perThread(i);
  show();
}

int main(int argc, char **argv) {
  tracing = argc > 1;
  recursion();
  allocation();
  generators();
  tables();
  pointers();
  sections(argc + 7);
  flags();
  threadLocals();
  return 0;
}
