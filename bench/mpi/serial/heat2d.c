#include "../common.h"

int main(int argc, char **argv) {
  const int n = atoi(argv[1]), steps = atoi(argv[2]);
  double *u = malloc(sizeof(double) * n * n), *v = malloc(sizeof(double) * n * n);
  const double began = now();
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      u[i * n + j] = v[i * n + j] = noise(i, j);
  for (int t = 0; t < steps; t++) {
    for (long i = 1; i < n - 1; i++)
      for (long j = 1; j < n - 1; j++)
        v[i * n + j] = 0.2 * (u[i * n + j] + u[(i - 1) * n + j] + u[(i + 1) * n + j] +
                              u[i * n + j - 1] + u[i * n + j + 1]);
    double *old = u;
    u = v, v = old;
  }
  double sum = 0;
  for (long i = 1; i < n - 1; i++)
    for (long j = 1; j < n - 1; j++)
      sum += u[i * n + j];
  printf("%.9e %f\n", sum, now() - began);
  free(u), free(v);
}
