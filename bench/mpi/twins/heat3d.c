#define AXES 3
#include "grid.h"

static void step(const double *restrict u, double *restrict v, long p, long w, long length) {
  for (long i = 1; i <= count[0]; i++)
    for (long j = 1; j <= count[1]; j++)
      for (long c = i * p + j * w + 1; c <= i * p + j * w + length; c++)
        v[c] = 0.14 * (u[c] + u[c - p] + u[c + p] + u[c - w] + u[c + w] + u[c - 1] + u[c + 1]);
}

int main(int argc, char **argv) {
  start();
  make_block(atoi(argv[1]));
  double *u = malloc(sizeof(double) * points), *v = malloc(sizeof(double) * points);
  const double began = now();
  const long p = pitch[0], w = pitch[1];
  for (long i = 0; i < count[0] + 2; i++)
    for (long j = 0; j < count[1] + 2; j++)
      for (long k = 0; k < w; k++)
        u[i * p + j * w + k] = v[i * p + j * w + k] = noise(first[0] + i + first[1] + j, first[2] + k);
  for (int t = atoi(argv[2]); t > 0; t--) {
    exchange(u);
    step(u, v, p, w, count[2]);
    double *old = u;
    u = v, v = old;
  }
  double sum = 0;
  for (long i = 1; i <= count[0]; i++)
    for (long j = 1; j <= count[1]; j++)
      for (long k = 1; k <= count[2]; k++)
        sum += u[i * p + j * w + k];
  return finish(sum, began);
}
