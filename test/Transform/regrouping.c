// By default, regrouping changes no result by more than rounding. Each here has the serial bits.
// RUN: %parcc %s --report=text 2>&1 | FileCheck %s
// RUN: %compare-with-serial %s --marks | FileCheck %s --check-prefix=RAN
// RUN: %compare-with-serial %s --marks --target=cuda-emu -DONLY_OVERFLOW_IS_TESTED
// RUN: %parcc %s --fp=fast --report=text 2>&1 | FileCheck %s --check-prefix=FAST
#include "../support/show.h"
#include <math.h>

enum { N = 70001, ROWS = 8, COLUMNS = 4096 };
double x[N], y[N], table[ROWS][COLUMNS], rows[ROWS], bins[4];
enum { HEIGHT = 4096, WIDTH = 512 };
double grid[HEIGHT][WIDTH], tops[WIDTH];

double product(int n) {
  double growth = 1;
  // CHECK: :[[@LINE+2]]:3: remark: left serial: 'growth' is a product in floating point
  // FAST: :[[@LINE+1]]:3: remark: parallelized{{.*}}reduction * on growth
  for (int i = 0; i < n; i++) // expect: serial
    growth *= x[i];
  return growth;
}

void productsOfRows(int n) {
  for (int i = 0; i < ROWS; i++) { // expect: parallel
    double growth = 1;
    for (int j = 0; j < n; j++)
      growth *= table[i][j];
    rows[i] = growth;
  }
}

double sum(int n) {
  double total = 0;
  for (int i = 0; i < n; i++) // expect: parallel
    total += x[i];
  return total;
}

void sumsOfRows(int n) {
  for (int i = 0; i < ROWS; i++) // expect: parallel
    for (int j = 0; j < n; j++)
      rows[i] += table[i][j];
}

void magnitudesOfRows(int n) {
  for (int i = 0; i < ROWS; i++) // expect: parallel
    for (int j = 0; j < n; j++)
      rows[i] += fabs(table[i][j]);
}

void histogram(int n) {
  for (int i = 0; i < n; i++) // expect: parallel
    bins[y[i] > 0] += x[i];
}

// Interchanged, these add a row of large terms before the row that cancels it.
double downColumns(int n) {
  double total = 0;
  // CHECK: :[[@LINE+1]]:3: note: {{.*}}tiled j, and moved it innermost
  for (int j = 0; j < n; j++) // expect: parallel
    for (int i = 0; i < HEIGHT; i++)
      total += grid[i][j];
  return total;
}

double belowTops(int n) {
  double total = 0;
  // CHECK: :[[@LINE+1]]:3: note: {{.*}}tiled j, and moved it innermost
  for (int j = 0; j < n; j++) { // expect: parallel
    total += tops[j];
    for (int i = 1; i < HEIGHT; i++)
      total += grid[i][j];
  }
  return total;
}

// Its terms are gone once it has run, so its loops keep their order.
double downColumnsInPlace(int n) {
  double total = 0;
  // CHECK-NOT: :[[@LINE+2]]:3: note: {{.*}}innermost
  // FAST: :[[@LINE+1]]:3: note: {{.*}}tiled j, and moved it innermost
  for (int j = 0; j < n; j++) // expect: parallel
    for (int i = 0; i < HEIGHT; i++) {
      const double old = grid[i][j];
      grid[i][j] = old * 0.5;
      total += old;
    }
  return total;
}

void cumulative(int n) {
  double total = 0;
  // CHECK: :[[@LINE+2]]:3: remark: left serial: 'total' is a running sum in floating point
  // FAST: :[[@LINE+1]]:3: remark: parallelized{{.*}}scan + on total
  for (int i = 0; i < n; i++) // expect: serial
    y[i] = total += x[i];
}

double compensated(int n) {
  double total = 0, error = 0;
  for (int i = 0; i < n; i++) { // expect: serial
    const double before = total;
    total += x[i];
    error += (before - total) + x[i];
  }
  return total + error;
}

double withWork(int n) {
  double total = 0, growth = 1;
  // CHECK: :[[@LINE+2]]:3: note: {{.*}}kept {{total|growth}} in order, and shared the rest
  // RAN: regrouping.c:[[@LINE+1]]:3: runs=1 parallel_runs=1
  for (int i = n - 1; i >= 3; i -= 2) {
    const double before = total;
    if (x[i] > 0.1)
      total = total + sin(x[i]) - 0.25;
    y[i] = cos(total) + before;
    growth *= 1 + y[i] * 1e-9;
  }
  return total + growth;
}

double required(int n) {
  double growth = 1;
  // RAN: regrouping.c:[[@LINE+2]]:3: runs=1 parallel_runs=1
#pragma parcc require
  for (int i = 0; i < n; i++)
    growth *= x[i];
  return growth;
}

void requiredInPlace(unsigned long n) {
  // RAN: regrouping.c:[[@LINE+2]]:3: runs=1 parallel_runs=1
#pragma parcc require
  for (unsigned long i = 1; i < n; i++)
    y[i] = y[i - 1] + x[i];
}

// No method keeps these in order and shares anything, which is no fault of the pragmas.
double requiredInVain(int n) {
  double growth = 1;
#pragma parcc require
  for (int i = 0; i < ROWS; i++)
    for (int j = 0; j < n; j++)
      growth *= table[i][j];
#pragma parcc independent
  for (int i = 0; i < n; i++)
    growth *= x[i];
  return growth;
}

#pragma parcc off
static void repeat(double a, double b, double c, double d) {
  const double values[] = {a, b, c, d};
  for (int i = 0; i < N; i++)
    x[i] = values[i % 4];
  for (int i = 0; i < ROWS * COLUMNS; i++)
    table[i / COLUMNS][i % COLUMNS] = values[i % 4];
}

// The columns from `flipped` on start with the negative term.
#pragma parcc off
static void fillGrid(double large, double small, int flipped) {
  for (int i = 0; i < HEIGHT; i++)
    for (int j = 0; j < WIDTH; j++)
      grid[i][j] = i % 4 > 1 ? small * (i % 4 + j % 3) : (i % 4 == 0) == (j < flipped) ? large : -large;
  for (int j = 0; j < WIDTH; j++)
    tops[j] = grid[0][j];
}

#pragma parcc off
int main(void) {
  repeat(2, 0.5, 4, 0.25);
  printf("%a %a %a\n", product(N), required(N), requiredInVain(COLUMNS));
  productsOfRows(COLUMNS), SHOW(rows);
  repeat(1e308, -1e308, 1e308, -1e308);
  printf("%a\n", sum(N - 1));
  rows[0] = 0, sumsOfRows(COLUMNS), histogram(N - 1), SHOW(rows), SHOW(bins);
  // The second half alone overflows.
  repeat(0, 0, 0, 0), x[0] = -1e308, x[N - 2] = x[N - 1] = 1e308;
  printf("%a\n", sum(N)), histogram(N), SHOW(bins);
  rows[3] = -0x1p1023, table[3][3] = table[3][70] = 0x1p1023;
  magnitudesOfRows(COLUMNS), SHOW(rows);
  x[5] = INFINITY, x[N / 2] = -0.0;
  printf("%a\n", sum(N));
  repeat(-0.0, -0.0, -0.0, -0.0), rows[1] = -0.0;
  printf("%a\n", sum(N)), sumsOfRows(COLUMNS), SHOW(rows);
  repeat(0.5, 0.5, 0.5, 0.5), x[0] = 1e16, x[N - 1] = -1e16;
  printf("%a\n", compensated(N));
  repeat(0.3, 0, 0.7, 1e-3);
  cumulative(N), SHOW(y), requiredInPlace(N), SHOW(y);
  printf("%a\n", withWork(N)), SHOW(y);
  fillGrid(1, 0.25, WIDTH);
  printf("%a %a\n", downColumns(WIDTH), belowTops(WIDTH));
  printf("%a\n", downColumnsInPlace(WIDTH));
#ifndef ONLY_OVERFLOW_IS_TESTED
  // The serial order gives 366796.80156, 366792.50, 0.7 and 0.7 for the first sum.
  const double large[] = {1e8, 1e12, 1e16, 1e306};
  for (int k = 0; k < 4; k++) {
    fillGrid(large[k], 0.1, WIDTH);
    printf("%a %a %a\n", downColumns(WIDTH), downColumns(20), belowTops(WIDTH));
    // Each row now cancels too, but only after its first half has piled up.
    fillGrid(large[k], 0.1, WIDTH / 2);
    printf("%a\n", downColumns(WIDTH));
  }
  fillGrid(0x1p48, 0.25, WIDTH);
  printf("%a\n", downColumnsInPlace(WIDTH));
#endif
}
