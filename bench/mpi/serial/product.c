#include "../common.h"

int main(int argc, char **argv) {
  const long n = atoi(argv[1]), steps = atoi(argv[2]);
  double *a = malloc(sizeof(double) * n * n), *b = malloc(sizeof(double) * n * n),
         *c = malloc(sizeof(double) * n * n);
  const double began = now();
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      a[i * n + j] = noise(i, j), b[i * n + j] = noise(j, i);
  for (int t = 0; t < steps; t++) {
    for (long i = 0; i < n; i++)
      for (long j = 0; j < n; j++) {
        c[i * n + j] = 0;
        for (long k = 0; k < n; k++)
          c[i * n + j] += a[i * n + k] * b[k * n + j];
      }
    for (long i = 0; i < n; i++)
      for (long j = 0; j < n; j++) {
        a[i * n + j] = 0.5 * a[i * n + j] + c[i * n + j] / (double)n;
        b[i * n + j] = 0.999 * b[i * n + j];
      }
  }
  double sum = 0;
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      sum += a[i * n + j];
  printf("%.9e %f\n", sum, now() - began);
  free(a), free(b), free(c);
}
