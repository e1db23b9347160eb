// Streaming and collision of the lattice Boltzmann method, with nine velocities on a torus.
#include "harness.h"

static const int cx[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1}, cy[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
static const double weight[9] = {4. / 9,  1. / 9,  1. / 9,  1. / 9, 1. / 9,
                                 1. / 36, 1. / 36, 1. / 36, 1. / 36};

KERNEL void step(int nx, int ny, double omega, const double *from, double *to) {
#pragma omp parallel for
  for (int y = 0; y < ny; ++y)
    for (int x = 0; x < nx; ++x) {
      double f[9], density = 0, ux = 0, uy = 0;
      for (int q = 0; q < 9; ++q) {
        f[q] = from[(q * ny + (y - cy[q] + ny) % ny) * nx + (x - cx[q] + nx) % nx];
        density += f[q];
        ux += cx[q] * f[q];
        uy += cy[q] * f[q];
      }
      ux /= density;
      uy /= density;
      for (int q = 0; q < 9; ++q) {
        const double along = 3 * (cx[q] * ux + cy[q] * uy);
        const double rest =
            weight[q] * density * (1 + along + along * along / 2 - 1.5 * (ux * ux + uy * uy));
        to[(q * ny + y) * nx + x] = f[q] + omega * (rest - f[q]);
      }
    }
}

int main(int, char **argv) {
  const int n = scaled(argv, 500, 2);
  const long count = 9L * n * n;
  double *a = randomArray<double>(count, 10), *b = randomArray<double>(count, 1);
  for (long i = 0; i < count; ++i)
    a[i] = weight[i / (n * n)] * (1 + a[i] / 100);
  const double seconds = secondsOf([&] { step(n, n, 1.2, a, b), step(n, n, 1.2, b, a); }, 40);
  report(checksum(a, count), seconds);
}
