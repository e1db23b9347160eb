// Each step moves half of the matrix to another rank, which takes longer than the work.
#include <stdio.h>

enum { N = 700 };
static unsigned a[N][N], b[N][N], counts[16];

int main(int argc, char **argv) {
  unsigned sum = 0;
  for (int t = 0; t < 600 * argc; t++) {
    for (int i = 0; i < N; i++)
      for (int j = 0; j < N; j++)
        b[i][j] = a[j][i] * 3 + i + sum;
    for (int i = 0; i < N; i++)
      for (int j = 0; j < N; j++) {
        a[i][j] = b[N - 1 - i][j] >> 1;
        sum += a[i][j];
      }
    for (int i = 0; i < N; i++)
      counts[a[i][t % 7] & 15]++;
  }
  printf("%u %u %u\n", sum, a[N - 1][5], counts[3]);
}
