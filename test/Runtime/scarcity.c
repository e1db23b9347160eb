// Whichever request for memory or for a thread fails, the result is right.
// RUN: %cc %s -o %t.serial && %t.serial > %t.right
// RUN: %parcc %s -o %t -O1 -- %S/Inputs/scarcity.c \
// RUN:   -Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=aligned_alloc,--wrap=pthread_create
// RUN: env PARCC_NUM_THREADS=3 PARCC_PROFILE=%t.json sh %S/Inputs/fail-each-call.sh %t %t.right FAIL= 8
// RUN: env PARCC_NUM_THREADS=3 PARCC_PROFILE=%t.json sh %S/Inputs/fail-each-call.sh %t %t.right FAIL=- 8
// RUN: env PARCC_NUM_THREADS=3 PARCC_VERIFY=1 sh %S/Inputs/fail-each-call.sh %t %t.right FAIL= 8
#include <stdio.h>
enum { N = 70 };
long a[N][N], b[N][N], bins[16];

void addRows(long **to, long **from) {
  for (int i = 0; i < N; ++i)
    for (int j = 0; j < N; ++j)
      to[i][j] += from[i][j] + i * j % 7;
}

int main(void) {
  long *rows[2 * N];
  for (int i = 0; i < N; ++i)
    rows[i] = a[i], rows[N + i] = b[i];
  addRows(rows, rows + N);
  printf("%ld\n", a[N - 1][N - 2]);

  for (int i = 0; i < N; ++i)
    for (int j = 0; j < N; ++j)
      for (int k = 0; k < N; ++k)
        b[i][j] += a[i][k] * a[k][j];
  printf("%ld\n", b[N - 1][N - 2]);

  for (int i = 0; i < N; ++i)
    for (int j = 0; j < N; ++j)
      bins[b[i][j] & 15] += i;
  printf("%ld %ld\n", bins[0], bins[5]);
}
