// Memory that the loop does not store to is not written, as it may be constant or another thread's.
// RUN: %compare-with-serial %s --marks
// RUN: %compare-with-serial %s --marks --target=cuda-emu | FileCheck %s
// CHECK: (the footprint is not readable)
#include "../support/show.h"
#include <sys/mman.h>

enum { N = 100, Page = 4096 };
static const float constants[N * N] = {0.5f, 0.25f};
static const int noCounts[64] = {1, 2};
float ones[N * N], least[N * N];
int values[N * N];

__attribute__((noinline)) void limit(float *gain, int n) {
  for (int i = 0; i < n; i++) // expect: parallel
    if (gain[i] > 1)
      gain[i] = 1;
}

// Every element is touched, and only the second half is stored to.
__attribute__((noinline)) void mirror(int *a) {
  for (int i = 0; i < 1024; i++) // expect: parallel
    a[1024 + i] = a[i] + i;
}

__attribute__((noinline)) long countLarge(int *counts, int n) {
  long total = 0;
  for (int i = 0; i < n; i++) // expect: parallel
    if (values[i] > 1000)
      counts[values[i] & 63] += 1;
  for (int k = 0; k < 64; k++)
    total += counts[k];
  return total;
}

__attribute__((noinline)) void relax(float *c, int n) {
  for (int i = 0; i < n; i++) // expect: parallel
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        if (ones[i * n + k] + ones[k * n + j] < c[i * n + j])
          c[i * n + j] = ones[i * n + k] + ones[k * n + j];
}

// Nor is a page between the elements read.
__attribute__((noinline)) void stride(const int *a) {
  for (int i = 0; i < 50; i++)
    values[i] = a[i * 2048] + i;
}

int main(void) {
  for (int i = 0; i < N * N; i++)
    ones[i] = 1, least[i] = i % 5;
  limit((float *)constants, N * N);
  int *halves = mmap(0, 2 * Page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(halves, Page, PROT_READ);
  mirror(halves);
  printf("%d %ld\n", halves[2047], countLarge((int *)noCounts, N * N));
  relax((float *)constants, N);
  relax(least, N);
  SHOW(least);
  char *pages = mmap(0, 100 * Page, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(pages + Page, Page, PROT_NONE);
  stride((int *)pages);
  SHOW(values);
}
