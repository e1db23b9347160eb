// Deep halos, a grid of chunks, a sum into an array, inspectors on each rank, and a factorization.
#include <stdio.h>
#include <stdlib.h>

enum { N = 200, M = 40, COUNT = 60000 };
static int u[N][N], v[N][N], a[M][M];

int main(void) {
  int *start = malloc((COUNT + 1) * sizeof(int)), *column = malloc(COUNT * sizeof(int));
  double *x = malloc(COUNT * sizeof(double)), sums[8] = {0};
  for (int i = 0; i < COUNT; i++)
    start[i + 1] = i + 1, column[i] = i * 7 % COUNT, x[i] = i % 11;
  start[0] = 0, u[99][99] = a[0][1] = a[1][0] = 1;
  for (int t = 0; t < 20; t++) {
    for (int i = 1; i < N - 1; i++)
      for (int j = 1; j < N - 1; j++)
        v[i][j] = (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + 2 * u[i][j + 1]) % 97;
    for (int i = 1; i < N - 1; i++)
      for (int j = 1; j < N - 1; j++)
        u[i][j] = v[i][j];
  }
  printf("%d\n", u[101][99]);
  long total = 0;
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++)
      total += u[i][j] * (i + j);
  printf("%ld\n", total);
  for (int i = 0; i < COUNT; i++)
    for (int k = start[i]; k < start[i + 1]; k++)
      sums[i & 7] += x[column[k]];
  printf("%g\n", sums[3]);
  for (int i = 0; i < M; i++)
    for (int j = 0; j < M; j++)
      for (int k = 0; k < (i < j ? i : j); k++)
        a[i][j] -= a[i][k] * a[k][j];
  printf("%d\n", a[1][1]);
}
