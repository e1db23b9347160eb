// The chunks of a reduction over a grid are tiles, so the grid stays in its blocks.
// RUN: %compare-with-serial %s --target=mpi --tolerance=1e-11 --marks
// RUN: %parcc %s --target=mpi --report=text 2>&1 | FileCheck %s
#include <math.h>
#include <stdio.h>

enum { N = 830, M = 200, K = 50 };
static double u[N][N], v[N][N], w[K][K][M];

double relax(int rows, int columns) {
  double squares = 0, worst = 0;
  // CHECK: :[[@LINE+1]]:3: note: {{.*}}ranks share i, j in blocks
  for (int i = 1; i < rows - 1; i++) // expect: parallel
    for (int j = 1; j < columns - 1; j++) {
      v[i][j] = 0.25 * (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1]);
      const double change = fabs(v[i][j] - u[i][j]);
      squares += change * change;
      if (change > worst)
        worst = change;
    }
  return squares + worst;
}

double sum(int n) {
  double total = 0.5;
  long count = 0;
  // CHECK: :[[@LINE+1]]:3: note: {{.*}}ranks share i, j, k in blocks
  for (int i = 0; i < n; i++) // expect: parallel
    for (int j = 0; j < K; j++)
      for (int k = 0; k < M; k++)
        total += w[i][j][k], count += w[i][j][k] > 0.01;
  return total + count;
}

// The first of two zeros wins, and so does the first place of a maximum. These keep whole rows.
double greatest(int n) {
  double best = -5;
  // CHECK: :[[@LINE+1]]:3: note: {{.*}}ranks share i in blocks
  for (int i = 0; i < n; i++) // expect: parallel
    for (int j = 0; j < n; j++)
      if (u[i][j] > best)
        best = u[i][j];
  return best;
}

int place(int n) {
  double best = -5;
  int where = 0;
  // CHECK: :[[@LINE+1]]:3: note: {{.*}}ranks share i in blocks
  for (int i = 0; i < n; i++) // expect: parallel
    for (int j = 0; j < n; j++)
      if (fabs(v[i][j]) > best)
        best = fabs(v[i][j]), where = i * n + j;
  return where;
}

// Terms that cancel within a row pile up in tiles. The first sum is taken again, and the second,
// which cannot be, keeps whole rows.
double cancel(int n) {
  double total = 0, drained = 0;
  for (int i = 0; i < n; i++) // expect: parallel
    for (int j = 0; j < n; j++)
      total += u[i][j];
  printf("%.17g\n", total);
  // CHECK: :[[@LINE+1]]:3: note: {{.*}}ranks share i in blocks
  for (int i = 0; i < n; i++) // expect: parallel
    for (int j = 0; j < n; j++)
      drained += v[i][j], v[i][j] = 0;
  return drained;
}

int main(void) {
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++)
      u[i][j] = -1.0 / (1 + (i * 7 + j * 3) % 101);
  for (int i = 0; i < K; i++)
    for (int j = 0; j < K; j++)
      for (int k = 0; k < M; k++)
        w[i][j][k] = 1.0 / (1 + i + j + k);
  printf("%.17g\n", relax(N, N));
  printf("%.17g\n", relax(5, N));
  printf("%.17g\n", relax(N, 4));
  printf("%.17g\n", relax(301, 200));
  printf("%.17g %.17g %.17g\n", sum(K), sum(1), sum(0));
  u[0][N - 1] = -0.0, u[1][0] = 0.0;
  v[0][N - 1] = v[1][0] = 9;
  printf("%d %d\n", signbit(greatest(N)) != 0, place(N));
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) {
      u[i][j] = j == 0 ? 1e15 : j == N / 2 ? -1e15 : j == N - 1;
      v[i][j] = j == 0 ? 5e307 : j == N / 2 ? -5e307 : 0;
    }
  printf("%.17g\n", cancel(N));
}
