/* SUMMA on OpenBLAS. The size must be a multiple of the grid's longer side. */
#include "twin.h"
#include <cblas.h>

int main(int argc, char **argv) {
  start();
  int parts[2] = {0, 0};
  MPI_Dims_create(ranks, 2, parts);
  const int down = rank / parts[1], across = rank % parts[1];
  MPI_Comm row, column;
  MPI_Comm_split(MPI_COMM_WORLD, down, across, &row);
  MPI_Comm_split(MPI_COMM_WORLD, across, down, &column);
  const long n = atoi(argv[1]), h = n / parts[0], w = n / parts[1];
  double *a = malloc(sizeof(double) * h * w), *b = malloc(sizeof(double) * h * w),
         *c = malloc(sizeof(double) * h * w), *left = malloc(sizeof(double) * h * h),
         *right = malloc(sizeof(double) * h * w);
  const double began = now();
  for (long i = 0; i < h; i++)
    for (long j = 0; j < w; j++) {
      a[i * w + j] = noise(down * h + i, across * w + j);
      b[i * w + j] = noise(across * w + j, down * h + i);
    }
  for (int t = atoi(argv[2]); t > 0; t--) {
    for (long k = 0; k < n; k += h) {
      for (long i = 0; i < h && across == k / w; i++)
        memcpy(left + i * h, a + i * w + k % w, sizeof(double) * h);
      double *panel = down == k / h ? b : right;
      MPI_Bcast(left, h * h, MPI_DOUBLE, k / w, row);
      MPI_Bcast(panel, h * w, MPI_DOUBLE, k / h, column);
      cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, h, w, h, 1, left, h, panel, w, k > 0, c, w);
    }
    for (long i = 0; i < h * w; i++)
      a[i] = 0.5 * a[i] + c[i] / (double)n, b[i] *= 0.999;
  }
  double sum = 0;
  for (long i = 0; i < h * w; i++)
    sum += a[i];
  return finish(sum, began);
}
