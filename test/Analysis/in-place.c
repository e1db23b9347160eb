// An input may be the very same array as an output, if each element is loaded before it is stored.
// RUN: %compare-with-serial %s --marks | FileCheck %s --check-prefixes=CHECK,THREADS
// RUN: %compare-with-serial %s --marks --target=cuda-emu | FileCheck %s
// RUN: %parcc %s -o %t.c && FileCheck %s --check-prefix=CODE < %t.c
#include "../support/show.h"
#include <stdlib.h>
enum { N = 24, ALL = N * N * N };

// CODE: _blend_{{.*}}_piece(double *w, double *x, double *y,
// CHECK: in-place.c:[[@LINE+2]]:3: runs=4 parallel_runs=4 fallbacks=2 (cannot confirm that 'x' does not overlap 'w', or is the same array)
void blend(int n, const double *x, const double *y, double *w) {
  for (int i = 0; i < n; i++) // expect: parallel
    w[i] = 3 * x[i] + y[i];
}
// CHECK: in-place.c:[[@LINE+2]]:3: runs=1 parallel_runs=1 fallbacks=1 (cannot confirm that 'u' does not overlap 'r')
void residual(int n, double (*u)[n][n], double (*v)[n][n], double (*r)[n][n]) {
  for (int k = 1; k < n - 1; k++) // expect: parallel
    for (int j = 1; j < n - 1; j++) {
      double around[N];
      for (int i = 0; i < n; i++)
        around[i] = u[k][j - 1][i] + u[k][j + 1][i] + u[k - 1][j][i] + u[k + 1][j][i];
      for (int i = 1; i < n - 1; i++)
        r[k][j][i] = v[k][j][i] - u[k][j][i] - (around[i - 1] + around[i + 1]) / 8;
    }
}
// CHECK: in-place.c:[[@LINE+2]]:3: runs=1 parallel_runs=1 fallbacks=0
void lift(int rows, int n, int pitch, const double *in, double *out) {
  for (int r = 0; r < rows; r++) { // expect: parallel
    double least = 1e9;
    for (int c = 0; c < n; c++)
      least = in[r * pitch + c] < least ? in[r * pitch + c] : least;
    for (int c = 0; c < n; c++)
      out[r * pitch + c] = in[r * pitch + c] - least;
  }
}
// CHECK: in-place.c:[[@LINE+2]]:3: runs=1 parallel_runs=1 fallbacks=0
void fields(int n, const double *in, double *out) {
  for (int i = 0; i < n; i++) { // expect: parallel
    const double size = in[2 * i] + in[2 * i + 1];
    if (size > 9)
      out[2 * i] = in[2 * i] / size;
    else
      out[2 * i] = in[2 * i] - size;
    out[2 * i + 1] = in[2 * i + 1] * size;
  }
}
// CHECK: in-place.c:[[@LINE+3]]:3: runs=1 parallel_runs=1 fallbacks=0
void running(int n, const long *in, long *out) {
  long total = 0;
  for (int i = 0; i < n; i++) // expect: parallel
    out[i] = total += in[i];
}
// CHECK: in-place.c:[[@LINE+3]]:3: runs=1 parallel_runs=1 fallbacks=0
double norm(int n, const double *x, double *w) {
  double sum = 0;
  for (int i = 0; i < n; i++) { // expect: parallel
    w[i] = (int)x[i] % 5;
    sum += w[i] * w[i];
  }
  return sum;
}
// CHECK: in-place.c:[[@LINE+2]]:3: runs=1 parallel_runs=1 fallbacks=2
void pitched(int n, const double *in, int from, int down, double *out, int to, int pitch) {
  for (int r = 0; r < n; r++) // expect: parallel
    for (int c = 0; c < n; c++)
      out[to + r * pitch + c] = in[from + r * down + c] + r;
}
// THREADS: in-place.c:[[@LINE+2]]:3: runs=1 parallel_runs=1 fallbacks=1 (cannot confirm that the rows of
void rows(int n, double **in, double **out) {
  for (int r = 0; r < n; r++) // expect: parallel on threads
    for (int c = 0; c < n; c++)
      out[r][c] = 2 * in[r][c] + r;
}

// Each of these would go wrong in place.

// CHECK: in-place.c:[[@LINE+2]]:3: runs=0 parallel_runs=0 fallbacks=1
void loadsAfter(int n, const double *x, double *w, double *also) {
  for (int i = 0; i < n; i++) {
    w[i] = x[i] + 1;
    also[i] = x[i];
  }
}
// CHECK: in-place.c:[[@LINE+2]]:3: runs=0 parallel_runs=0 fallbacks=1
void loadsAgain(int n, const double *x, double *w) {
  for (int i = 0; i < n; i++)
    for (int again = 0; again < (int)x[i] % 3; again++)
      w[i] = x[i] + 1;
}
// CHECK: in-place.c:[[@LINE+2]]:3: runs=0 parallel_runs=0 fallbacks=1
void transposes(int n, const double *x, double *w) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      w[i * n + j] = x[j * n + i];
}
// CHECK: in-place.c:[[@LINE+2]]:3: runs=0 parallel_runs=0 fallbacks=1
void mixes(int n, const double *x, double *w) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double most = 0;
      for (int k = 0; k < n; k++)
        most = x[i * n + k] + j > most ? x[i * n + k] + j : most;
      w[i * n + j] = most;
    }
}
// The terms cancel, so the sum is taken again.
// CHECK: in-place.c:[[@LINE+3]]:3: runs=0 parallel_runs=0 fallbacks=1
double sumsAgain(int n, const double *x, double *w) {
  double sum = 0;
  for (int i = 0; i < n; i++) {
    sum += x[i];
    w[i] = x[i] / 2 + 1;
  }
  return sum;
}

double a[ALL], b[ALL], c[ALL];
long counts[ALL];

int main(int argc, char **argv) {
  void (*volatile opaque)(int, const double *, const double *, double *) = blend;
  for (int i = 0; i < ALL; i++) {
    a[i] = i % 17, b[i] = i % 5, counts[i] = i % 7;
    if (i == argc + ALL)
      puts(argv[0]);
  }
  opaque(ALL, a, b, c);
  opaque(ALL, a, b, a);
  opaque(ALL, a, b, b);
  opaque(ALL, c, c, c);
  opaque(ALL - 1, a, b, a + 1);
  opaque(ALL - 1, b + 1, a, b);
  SHOW(a), SHOW(b), SHOW(c);
  residual(N, (void *)a, (void *)b, (void *)b);
  residual(N, (void *)a, (void *)b, (void *)a);
  SHOW(a), SHOW(b);
  lift(N, 100, 120, c, c);
  fields(ALL / 2, c, c);
  running(ALL, counts, counts);
  SHOW(c), SHOW(counts);
  printf("%g\n", norm(ALL, b, b));
  pitched(50, c, 7, 60, c, 7, 60);
  pitched(50, c, 7, 60, c, 8, 60);
  pitched(50, c, 7, 59, c, 7, 60);
  SHOW(c);
  double *table[N], *shifted[N];
  for (int r = 0; r < N; r++) {
    table[r] = shifted[(r + 1) % N] = a + r * N;
    if (r == argc + N)
      puts(argv[0]);
  }
  rows(N, table, table);
  rows(N, shifted, table);
  SHOW(a);
  loadsAfter(ALL, b, b, c);
  SHOW(b), SHOW(c);
  loadsAgain(ALL, c, c);
  transposes(100, c, c);
  mixes(40, c, c);
  SHOW(c);
  for (int i = 0; i < ALL; i++) {
    a[i] = i % 2 ? -1e18 : 1e18;
    if (i == argc + ALL)
      puts(argv[0]);
  }
  printf("%g\n", sumsAgain(ALL, a, a));
}
