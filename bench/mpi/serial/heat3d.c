#include "../common.h"
#define AT(i, j, k) (((i) * n + (j)) * n + (k))

int main(int argc, char **argv) {
  const long n = atoi(argv[1]), steps = atoi(argv[2]);
  double *u = malloc(sizeof(double) * n * n * n), *v = malloc(sizeof(double) * n * n * n);
  const double began = now();
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      for (long k = 0; k < n; k++)
        u[AT(i, j, k)] = v[AT(i, j, k)] = noise(i + j, k);
  for (int t = 0; t < steps; t++) {
    for (long i = 1; i < n - 1; i++)
      for (long j = 1; j < n - 1; j++)
        for (long k = 1; k < n - 1; k++)
          v[AT(i, j, k)] =
              0.14 * (u[AT(i, j, k)] + u[AT(i - 1, j, k)] + u[AT(i + 1, j, k)] + u[AT(i, j - 1, k)] +
                      u[AT(i, j + 1, k)] + u[AT(i, j, k - 1)] + u[AT(i, j, k + 1)]);
    double *old = u;
    u = v, v = old;
  }
  double sum = 0;
  for (long i = 1; i < n - 1; i++)
    for (long j = 1; j < n - 1; j++)
      for (long k = 1; k < n - 1; k++)
        sum += u[AT(i, j, k)];
  printf("%.9e %f\n", sum, now() - began);
  free(u), free(v);
}
