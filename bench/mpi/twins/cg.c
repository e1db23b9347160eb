/* Blocks of rows. The matrix is banded, so a halo is one row of the mesh. */
#include "twin.h"
#include "../mesh.h"

int main(int argc, char **argv) {
  start();
  const long side = atoi(argv[1]), first = cut(side * side, rank, ranks),
             n = cut(side * side, rank + 1, ranks) - first;
  long *begin = malloc(sizeof(long) * (n + 1));
  int *column = malloc(sizeof(int) * 5 * n);
  double *value = malloc(sizeof(double) * 5 * n), *x = malloc(sizeof(double) * n),
         *r = malloc(sizeof(double) * n), *q = malloc(sizeof(double) * n),
         *p = (double *)malloc(sizeof(double) * (n + 2 * side)) + side;
  const int below = rank > 0 ? rank - 1 : MPI_PROC_NULL,
            above = rank < ranks - 1 ? rank + 1 : MPI_PROC_NULL;
  const double began = now();
  double rr = 0;
  begin[0] = 0;
  for (long i = 0; i < n; i++) {
    begin[i + 1] = 5 * (i + 1), x[i] = 0, r[i] = p[i] = noise(first + i, 0), rr += r[i] * r[i];
    for (int e = 0; e < 5; e++) {
      column[5 * i + e] = (int)(column_of(first + i, e, side) - first);
      value[5 * i + e] = value_of(first + i, e, side);
    }
  }
  rr = total(rr);
  for (int t = atoi(argv[2]); t > 0; t--) {
    MPI_Sendrecv(p, side, MPI_DOUBLE, below, 0, p + n, side, MPI_DOUBLE, above, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    MPI_Sendrecv(p + n - side, side, MPI_DOUBLE, above, 0, p - side, side, MPI_DOUBLE, below, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    double pq = 0, next = 0;
    for (long i = 0; i < n; i++) {
      double sum = 0;
      for (long k = begin[i]; k < begin[i + 1]; k++)
        sum += value[k] * p[column[k]];
      q[i] = sum;
      pq += p[i] * sum;
    }
    const double alpha = rr / total(pq);
#pragma omp simd reduction(+ : next)
    for (long i = 0; i < n; i++) {
      x[i] += alpha * p[i];
      r[i] -= alpha * q[i];
      next += r[i] * r[i];
    }
    next = total(next);
    const double beta = next / rr;
    for (long i = 0; i < n; i++)
      p[i] = r[i] + beta * p[i];
    rr = next;
  }
  double sum = 0;
  for (long i = 0; i < n; i++)
    sum += x[i];
  return finish(sum, began);
}
