// An OpenMP pragma that is switched off is ignored, and never trusted.
// RUN: %compare-with-serial --marks %s
// RUN: %parcc %s -o %t.c
// RUN: bash -c '%cc %t.c -O2 -o %t.plain $(%parcc-path --cflags --libs)' && %profiled %t.plain | FileCheck %s --check-prefix=PLAIN
// PLAIN-COUNT-5: parallel_runs=1
// Built with OpenMP, the output leaves those loops to it.
// RUN: bash -c 'gcc %t.c -O2 -fopenmp -o %t.omp $(%parcc-path --cflags --libs)' && %profiled %t.omp | not grep parallel_runs=1
// RUN: %parcc %s --report=text -- -fopenmp 2>&1 | not grep "remark: parallelized"
#include <stdio.h>

enum { N = 200 };
static int a[N][N], b[N];
static int f(int n) { return n < 2 ? n : f(n / 2) + f(n / 3) + 1; }

static void rewritten(void) {
#pragma omp parallel for \
    collapse(2)
  for (int i = 0; i < N; i++) // expect: parallel
    for (int j = 0; j < N; j++)
      a[i][j] = i ^ j;
}

static void kept(void) {
#pragma omp parallel for
  for (int i = 0; i < N; i++) { // expect: parallel
#pragma omp simd
    for (int j = 0; j < 2; j++)
      a[i][j] += f(i);
  }
}

static void guarded(void) {
#ifdef _OPENMP
#pragma omp parallel for
#endif
  for (int i = 0; i < N; i++) // expect: parallel
    b[i] = f(a[i][1]);
}

#define THREADED
static void detached(void) {
#ifdef THREADED
  b[0]++;
#pragma omp parallel for
#endif
  for (int i = 0; i < N; i++) // expect: parallel
    b[i] += f(i);
}

static void otherBranch(void) {
#ifdef _OPENMP
#pragma omp parallel for
#else
  fputs("without OpenMP\n", stderr);
#endif
  for (int i = 0; i < N; i++) // expect: parallel
    b[i] ^= a[2][i];
}

static void mistaken(void) {
#pragma omp parallel for num_threads(1)
  for (int i = 1; i < N; i++) // expect: serial
    b[i] = f(b[i - 1] + i);
}

int main(void) {
  rewritten();
  kept();
  guarded();
  detached();
  otherBranch();
  mistaken();
  printf("%d %d\n", a[N - 1][1], b[N - 1]);
  return 0;
}
