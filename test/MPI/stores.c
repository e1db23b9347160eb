// A rank owns elements that it only might store to. They may be read-only, or another thread's.
// RUN: %compare-with-serial %s --target=mpi | FileCheck %s
#include <pthread.h>
#include <stdio.h>
#include <sys/mman.h>

enum { N = 40000 };
static int values[N], marks[N];

// CHECK: :[[@LINE+2]]:3: runs=1 parallel_runs=1
void clamp(int n, int *x) {
  for (int i = 0; i < n; i++)
    if (x[i] < 0)
      x[i] = 0;
}

// CHECK: :[[@LINE+2]]:3: runs=2 parallel_runs=1 {{.*}}other threads may write
void mark(void) {
  for (int i = 0; i < N; i++)
    if (marks[i] % 2)
      values[i] += 7;
}

// A part of this sum overflows, so rank 0 must add all terms again, in order.
// CHECK: :[[@LINE+3]]:3: runs=1 parallel_runs=1
double sum(const double *x) {
  double total = 0;
  for (int i = 0; i < N; i++)
    total += x[i];
  return total;
}

static pthread_barrier_t barrier;
static void *other(void *unused) {
  for (int round = 0; round < 2000; round++)
    ++*(volatile int *)&values[N - 2];
  pthread_barrier_wait(&barrier);
  return unused;
}

int main(void) {
  int *fixed = mmap(0, N * sizeof(int), PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  clamp(N, fixed);
  for (int i = 0; i < N; i++)
    marks[i] = i;
  mark();
  pthread_t thread;
  pthread_barrier_init(&barrier, 0, 2);
  pthread_create(&thread, 0, other, 0);
  mark();
  pthread_barrier_wait(&barrier);
  pthread_join(thread, 0);
  static double terms[N];
  terms[0] = -1.5e308, terms[N - 40] = terms[N - 8] = 1.5e308;
  printf("%d %d %d %g\n", fixed[N - 1], values[N - 1], values[N - 2], sum(terms));
}
