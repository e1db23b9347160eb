/* Blocks of bodies, with all positions on each rank. The size must be a multiple of the ranks. */
#include "twin.h"

int main(int argc, char **argv) {
  start();
  const long n = atoi(argv[1]), own = n / ranks, first = rank * own, bytes = sizeof(double) * n;
  double *x = malloc(bytes), *y = malloc(bytes), *z = malloc(bytes), *all[] = {x, y, z};
  double *vx = calloc(own, sizeof(double)), *vy = calloc(own, sizeof(double)),
         *vz = calloc(own, sizeof(double));
  const double began = now();
  for (long i = first; i < first + own; i++)
    x[i] = noise(i, 0), y[i] = noise(i / 7, i), z[i] = (double)i / (double)n;
  for (int t = atoi(argv[2]); t > 0; t--) {
    for (int axis = 0; axis < 3; axis++)
      MPI_Allgather(MPI_IN_PLACE, 0, MPI_DOUBLE, all[axis], own, MPI_DOUBLE, MPI_COMM_WORLD);
    for (long i = 0; i < own; i++) {
      double ax = 0, ay = 0, az = 0;
#pragma omp simd reduction(+ : ax, ay, az)
      for (long j = 0; j < n; j++) {
        const double dx = x[j] - x[first + i], dy = y[j] - y[first + i], dz = z[j] - z[first + i];
        const double square = dx * dx + dy * dy + dz * dz + 0.01, pull = 1 / (square * sqrt(square));
        ax += pull * dx, ay += pull * dy, az += pull * dz;
      }
      vx[i] += 1e-6 * ax, vy[i] += 1e-6 * ay, vz[i] += 1e-6 * az;
    }
    for (long i = 0; i < own; i++)
      x[first + i] += 0.01 * vx[i], y[first + i] += 0.01 * vy[i], z[first + i] += 0.01 * vz[i];
  }
  double sum = 0;
  for (long i = 0; i < own; i++)
    sum += vx[i] * vx[i] + vy[i] * vy[i] + vz[i] * vz[i];
  return finish(sum, began);
}
