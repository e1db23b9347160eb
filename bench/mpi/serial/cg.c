#include "../common.h"
#include "../mesh.h"

int main(int argc, char **argv) {
  const long side = atoi(argv[1]), steps = atoi(argv[2]), n = side * side;
  long *start = malloc(sizeof(long) * (n + 1));
  int *column = malloc(sizeof(int) * 5 * n);
  double *value = malloc(sizeof(double) * 5 * n), *x = malloc(sizeof(double) * n),
         *r = malloc(sizeof(double) * n), *p = malloc(sizeof(double) * n),
         *q = malloc(sizeof(double) * n);
  const double began = now();
  start[0] = 0;
  for (long i = 0; i < n; i++) {
    start[i + 1] = 5 * (i + 1), x[i] = 0, r[i] = p[i] = noise(i, 0);
    for (int e = 0; e < 5; e++)
      column[5 * i + e] = (int)column_of(i, e, side), value[5 * i + e] = value_of(i, e, side);
  }
  double rr = 0;
  for (long i = 0; i < n; i++)
    rr += r[i] * r[i];
  for (int t = 0; t < steps; t++) {
    double pq = 0, next = 0;
    for (long i = 0; i < n; i++) {
      double sum = 0;
      for (long k = start[i]; k < start[i + 1]; k++)
        sum += value[k] * p[column[k]];
      q[i] = sum;
      pq += p[i] * sum;
    }
    const double alpha = rr / pq;
    for (long i = 0; i < n; i++) {
      x[i] += alpha * p[i];
      r[i] -= alpha * q[i];
      next += r[i] * r[i];
    }
    const double beta = next / rr;
    for (long i = 0; i < n; i++)
      p[i] = r[i] + beta * p[i];
    rr = next;
  }
  double sum = 0;
  for (long i = 0; i < n; i++)
    sum += x[i];
  printf("%.9e %f\n", sum, now() - began);
  free(start), free(column), free(value), free(x), free(r), free(p), free(q);
}
