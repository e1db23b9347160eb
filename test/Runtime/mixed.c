// A map, a sum, a scan, a product and a wavefront: every way in which threads wait for each other.

// RUN: env CC=%clang %compare-with-serial %s -- -g -fsanitize=thread | FileCheck %s
// RUN: %compare-with-serial %s -- -g -fsanitize=address,undefined -fno-sanitize-recover=all | FileCheck %s
// CHECK-COUNT-5: runs=1 parallel_runs=1

// A sample could wait for a lock of ThreadSanitizer that its own thread holds, so none is taken.
// RUN: env CC=%clang %parcc %s -o %t.tsan -- -fsanitize=thread
// RUN: env PARCC_FORCE=1 PARCC_PROFILE=%t.json %t.tsan && grep '"nests"' %t.json && not grep '"samples"' %t.json

// An error at any call of CUDA ends in the right result, or in a clear stop.
// RUN: %parcc --target=cuda-emu %s -o %t
// RUN: %fail-each-call %t
#include <stdio.h>
enum { N = 70 };
long a[N][N], b[N][N], prefixes[N * N];

int main(void) {
  for (int i = 0; i < N; ++i)
    for (int j = 0; j < N; ++j)
      a[i][j] = (i * 31 + j) % 7;
  printf("%ld\n", a[N - 1][N - 2]);

  for (int i = 0; i < N; ++i)
    for (int j = 0; j < N; ++j)
      for (int k = 0; k < N; ++k)
        b[i][j] += a[i][k] * a[k][j];
  printf("%ld\n", b[N - 1][N - 2]);

  for (int i = 1; i < N; ++i)
    for (int j = 1; j < N; ++j)
      b[i][j] += (b[i - 1][j] + b[i][j - 1]) % 1000;
  printf("%ld\n", b[N - 1][N - 1]);

  long running = 0;
  for (int i = 0; i < N * N; ++i)
    prefixes[i] = running += i % 5;
  printf("%ld\n", running);

  long sum = 0;
  for (int i = 0; i < N * N; ++i)
    sum += prefixes[i];
  printf("%ld\n", sum);
}
