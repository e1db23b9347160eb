// An array that is indexed by data is copied whole, if the size of its allocation is known.
// RUN: %compare-with-serial %s --target=cuda-emu | FileCheck %s
// RUN: %parcc %s --dump=program --target=cuda 2>&1 | grep "a.allocated"
// RUN: %parcc %s --dump=program 2>&1 | not grep "a.allocated"
#include <stdio.h>
#include <stdlib.h>

// Its subscripts round, so no first pass can stand in for an allocation.
#define GATHER(a) out[i] = a[(int)(where[i] * 0.5f + 1.0f)]

enum { N = 600 };
static float where[N];
static long out[N];

static void *checked(size_t count, size_t size) {
  void *memory = calloc(count, size);
  if (!memory)
    abort();
  return memory;
}

static void *padded(size_t bytes) { return malloc(2 * bytes); }

#pragma parcc off
static void fill(long *a, int n) {
  for (int i = 0; i < n; i++)
    a[i] = i * 7 % 31;
}

#pragma parcc off
static void show(void) {
  unsigned long sum = 0;
  for (int i = 0; i < N; i++)
    sum = sum * 31 + out[i];
  printf("%lu\n", sum);
}

void plain(int n) {
  long *a = malloc(n * sizeof *a);
  fill(a, n);
  // CHECK: .c:[[@LINE+1]]:3: runs=1 parallel_runs=1
  for (int i = 0; i < N; i++) GATHER(a);
  free(a);
}

void wrapped(int n) {
  long *a;
  a = checked(n, sizeof(long));
  fill(a, n);
  // CHECK: .c:[[@LINE+1]]:3: runs=1 parallel_runs=1
  for (int i = 0; i < N; i++) GATHER(a);
  free(a);
}

void grown(int n) {
  long *a = malloc(8);
  a = realloc(a, n * sizeof *a);
  fill(a, n);
  // CHECK: .c:[[@LINE+1]]:3: runs=1 parallel_runs=1
  for (int i = 0; i < N; i++) GATHER(a);
  free(a);
}

// The allocation is not read where it has ended, or has failed.
void unused(long n, int count, int isWanted) {
  long *a = malloc(n * sizeof *a), *same = a;
  free(same);
  // CHECK: .c:[[@LINE+1]]:3: runs={{[0-9]}} parallel_runs=0
  for (int i = 0; i < count; i++)
    if (isWanted & i) GATHER(a);
}

void sizeChanges(int n) {
  long *a = malloc(n * sizeof *a);
  fill(a, n);
  n = 1;
  // CHECK: .c:[[@LINE+1]]:3: runs=1 parallel_runs=0
  for (int i = 0; i < N; i++) GATHER(a);
}

void sizeChangesInLoop(int n) {
  long *a = malloc(n * sizeof *a);
  fill(a, n);
  while (n > 0) {
    // CHECK: .c:[[@LINE+1]]:5: runs=2 parallel_runs=0
    for (int i = 0; i < N; i++) GATHER(a);
    show();
    n -= N - 1;
  }
}

void sizeIsShadowed(int n) {
  long *a = malloc(n * sizeof *a);
  fill(a, n);
  {
    int n = 1;
    // CHECK: .c:[[@LINE+1]]:5: runs=1 parallel_runs=0
    for (int i = n; i < N; i++) GATHER(a);
  }
}

#define COUNT N
void macroChanges(void) {
  long *a = malloc(COUNT * sizeof *a);
  fill(a, N);
#undef COUNT
#define COUNT 1
  // CHECK: .c:[[@LINE+1]]:3: runs=1 parallel_runs=0
  for (int i = 0; i < N; i++) GATHER(a);
}

void mayGrow(int n, int grows) {
  long *a = malloc(8);
  if (grows)
    a = realloc(a, n * sizeof *a);
  fill(a, n);
  // CHECK: .c:[[@LINE+1]]:3: runs=1 parallel_runs=0
  for (int i = 0; i < N; i++) GATHER(a);
}

void skipped(int n, int skips) {
  long *a = malloc(n * sizeof *a);
  fill(a, n);
  if (skips)
    goto gather;
  a = malloc(8);
gather:;
  // CHECK: .c:[[@LINE+1]]:3: runs=1 parallel_runs=0
  for (int i = 0; i < N; i++) GATHER(a);
}

void advanced(int n) {
  long *a = malloc(2 * n * sizeof *a);
  fill(a, 2 * n);
  a += n;
  // CHECK: .c:[[@LINE+1]]:3: runs=1 parallel_runs=0
  for (int i = 0; i < N; i++) out[i] = a[(int)(where[i] * -0.5f - 1.0f)];
}

void largerThanAsked(int n) {
  long *a = padded(n / 2 * sizeof *a);
  fill(a, n);
  // CHECK: .c:[[@LINE+1]]:3: runs=1 parallel_runs=0
  for (int i = 0; i < N; i++) GATHER(a);
}

void entered(int state, long *a, int n) {
  switch (state) {
  case 0:
    puts("first");
    a = calloc(n, sizeof *a);
    // fall through
  case 1:
    // CHECK: .c:[[@LINE+1]]:5: runs=1 parallel_runs=0
    for (int i = 0; i < N; i++) GATHER(a);
  }
}

#pragma parcc off
int main(void) {
  for (int i = 0; i < N; i++)
    where[i] = (float)(i * 37 % (2 * N - 4));
  plain(N), show(), wrapped(N), show(), grown(N), show();
  unused(1L << 24, N, 0), unused(1L << 59, N, 0), unused(1L << 24, 0, 1), show();
  sizeChanges(N), show(), sizeChangesInLoop(N), sizeIsShadowed(N), show(), macroChanges(), show();
  mayGrow(N, 1), show(), skipped(N, 1), show(), advanced(N), show(), largerThanAsked(N), show();
  entered(1, calloc(N, sizeof(long)), 4), show();
}
