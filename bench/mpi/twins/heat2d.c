#define AXES 2
#include "grid.h"

static void step(const double *restrict u, double *restrict v, long rows, long columns, long w) {
  for (long i = 1; i <= rows; i++)
    for (long c = i * w + 1; c <= i * w + columns; c++)
      v[c] = 0.2 * (u[c] + u[c - w] + u[c + w] + u[c - 1] + u[c + 1]);
}

int main(int argc, char **argv) {
  start();
  make_block(atoi(argv[1]));
  double *u = malloc(sizeof(double) * points), *v = malloc(sizeof(double) * points);
  const double began = now();
  const long w = pitch[0];
  for (long i = 0; i < count[0] + 2; i++)
    for (long j = 0; j < w; j++)
      u[i * w + j] = v[i * w + j] = noise(first[0] + i, first[1] + j);
  for (int t = atoi(argv[2]); t > 0; t--) {
    exchange(u);
    step(u, v, count[0], count[1], w);
    double *old = u;
    u = v, v = old;
  }
  double sum = 0;
  for (long i = 1; i <= count[0]; i++)
    for (long j = 1; j <= count[1]; j++)
      sum += u[i * w + j];
  return finish(sum, began);
}
