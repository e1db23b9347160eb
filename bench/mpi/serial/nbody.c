#include "../common.h"

int main(int argc, char **argv) {
  const long n = atoi(argv[1]), steps = atoi(argv[2]), bytes = sizeof(double) * n;
  double *x = malloc(bytes), *y = malloc(bytes), *z = malloc(bytes);
  double *vx = malloc(bytes), *vy = malloc(bytes), *vz = malloc(bytes);
  const double began = now();
  for (long i = 0; i < n; i++) {
    x[i] = noise(i, 0), y[i] = noise(i / 7, i), z[i] = (double)i / (double)n;
    vx[i] = vy[i] = vz[i] = 0;
  }
  for (int t = 0; t < steps; t++) {
    for (long i = 0; i < n; i++) {
      double ax = 0, ay = 0, az = 0;
      for (long j = 0; j < n; j++) {
        const double dx = x[j] - x[i], dy = y[j] - y[i], dz = z[j] - z[i];
        const double square = dx * dx + dy * dy + dz * dz + 0.01, pull = 1 / (square * sqrt(square));
        ax += pull * dx, ay += pull * dy, az += pull * dz;
      }
      vx[i] += 1e-6 * ax, vy[i] += 1e-6 * ay, vz[i] += 1e-6 * az;
    }
    for (long i = 0; i < n; i++)
      x[i] += 0.01 * vx[i], y[i] += 0.01 * vy[i], z[i] += 0.01 * vz[i];
  }
  double sum = 0;
  for (long i = 0; i < n; i++)
    sum += vx[i] * vx[i] + vy[i] * vy[i] + vz[i] * vz[i];
  printf("%.9e %f\n", sum, now() - began);
  free(x), free(y), free(z), free(vx), free(vy), free(vz);
}
