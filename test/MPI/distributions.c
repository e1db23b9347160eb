// Each kind of distribution runs across the ranks, and the report says what it is.
// RUN: %compare-with-serial %s --target=mpi --tolerance=1e-12 --marks
// RUN: %parcc %s --target=mpi --report=text 2>&1 | FileCheck %s
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 61 };
static double u[N][N][N], v[N][N][N], a[N][N], b[N][N], c[N][N];
static int table[N][N];

void stencil(int n) {
  // CHECK: :[[@LINE+1]]:3: note: {{.*}}ranks share i, j, k in blocks; 'u' is cut along i, j, k, with a halo:{{.*}}16 bytes for each point of a cut of i and 8 bytes for each point of a cut of j
  for (int i = 1; i < n - 1; i++) // expect: parallel
    for (int j = 1; j < n - 1; j++)
      for (int k = 2; k < n - 1; k++)
        v[i][j][k] = u[i - 1][j][k] + u[i + 1][j][k] + u[i][j - 1][k] - u[i][j][k - 2];
}

void product(int n) {
  // CHECK: :[[@LINE+1]]:3: note: {{.*}}'a' is cut along i, in panels that all blocks of j get: whenever it has changed, one message from each owner, and 8 bytes for each i of the block and each k
  for (int i = 0; i < n; i++) // expect: parallel
    for (int j = 0; j < n; j++) {
      c[i][j] = 0;
      for (int k = 0; k < n; k++)
        c[i][j] += a[i][k] * b[k][j];
    }
}

void triangle(int n) {
  // CHECK: :[[@LINE+1]]:3: note: {{.*}}ranks share i block-cyclically
  for (int i = 0; i < n; i++) // expect: parallel
    for (int j = 0; j <= i; j++)
      a[i][j] = c[j][i] / 7;
}

void wavefront(int n) {
  // CHECK: :[[@LINE+1]]:3: note: {{.*}}in a pipeline along
  for (int i = 1; i < n; i++)
    for (int j = 1; j < n; j++)
      table[i][j] = (table[i - 1][j] + 3 * table[i][j - 1] + table[i - 1][j - 1] + i) % 1009;
}

void factorize(int n) {
  // CHECK: :[[@LINE+1]]:3: note: {{.*}}ranks share i block-cyclically, in a pipeline along j
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < i; j++) {
      for (int k = 0; k < j; k++)
        a[i][j] -= a[i][k] * a[k][j];
      a[i][j] /= a[j][j];
    }
    for (int j = i; j < n; j++)
      for (int k = 0; k < i; k++)
        a[i][j] -= a[i][k] * a[k][j];
  }
}

void gather(int n, const int *start, const int *column, const double *x, double *y) {
  // CHECK: :[[@LINE+1]]:3: note: {{.*}}'x' is gathered: an inspector
  for (int i = 0; i < n; i++) { // expect: parallel
    double sum = 0;
    for (int k = start[i]; k < start[i + 1]; k++)
      sum += x[column[k]];
    y[i] = sum;
  }
}

// Rank 0 inspects an index that leads to another of the same array.
void follow(int n, const int *column, const double *x, double *y) {
  // CHECK: :[[@LINE+1]]:3: note: {{.*}}'x' is gathered: an inspector
  for (int i = 0; i < n; i++) // expect: parallel
    y[i] += sqrt(x[column[column[i]]]) / (i + 1);
}

void scan(int n, double *y) {
  long total = 5;
  for (int i = 0; i < n; i++) // expect: parallel
    y[i] = total += (long)y[i];
  y[0] = total;
}

static double work[N];
void rotate(int n) {
  for (int i = 0; i < n; i++) { // expect: parallel
    for (int j = 0; j < N; j++)
      work[j] = b[i][j] + i;
    for (int j = 0; j < N; j++)
      b[i][j] = work[N - 1 - j];
  }
}

int compact(int n, const int *column, int *odd) {
  int count = 0;
  // CHECK: :[[@LINE+1]]:3: note: on CPU threads, as where 'odd' is written depends on a running total
  for (int i = 0; i < n; i++)
    if (column[i] & 1)
      odd[count++] = i;
  return count;
}

// Its last bits depend on the order of the terms.
double sum(int n, const double *x) {
  double total = 0;
  for (int i = 0; i < n; i++) // expect: parallel
    total += x[i] / (i + 3);
  return total;
}

int main(void) {
  for (int i = 0; i < N * N * N; i++)
    u[i / N / N][i / N % N][i % N] = i % 13;
  for (int i = 0; i < N * N; i++)
    a[i / N][i % N] = i % 7, b[i / N][i % N] = i % 5, table[i / N][i % N] = i % 3;
  stencil(N), product(N), triangle(N), wavefront(N);
  printf("%.17g %.17g %d\n", sum(N * N * N, v[0][0]), sum(N * N, a[0]), table[N - 1][N - 1]);

  for (int i = 0; i < N; i++)
    a[i][i] += 1e5, a[0][i] += i;
  factorize(N);
  printf("%.17g %.17g\n", sum(N * N, a[0]), a[N - 1][N - 2]);

  const int n = 3000;
  int *start = malloc((n + 1) * sizeof(int)), *column = malloc(3 * n * sizeof(int));
  double *x = malloc(n * sizeof(double)), *y = malloc(n * sizeof(double));
  start[0] = 0;
  for (int i = 0; i < n; i++)
    start[i + 1] = 3 * i + 3, x[i] = i % 11;
  for (int k = 0; k < 3 * n; k++)
    column[k] = (k / 3 + k % 3) % n;
  // An index that changes must be inspected again.
  for (int round = 0; round < 3; round++) {
    gather(n, start, column, x, y);
    gather(n, start, column, y, x);
    column[3 * n - 1 - round] = 700 + round;
    printf("%.17g %g\n", sum(n, x), y[n - 1]);
  }
  follow(n, column, x, y);
  printf("%.17g\n", sum(n, y));
  scan(n, y);
  printf("%.17g %.17g %.17g\n", y[0], y[n / 2], y[n - 1]);
  scan(N * N * N, v[0][0]);
  printf("%.17g %.17g\n", v[0][0][0], v[40][0][0]);
  rotate(N);
  const int count = compact(n, column, start);
  printf("%g %g %d\n", work[5], sum(N * N, b[0]), start[count - 1]);
  free(start), free(column), free(x), free(y);
}
