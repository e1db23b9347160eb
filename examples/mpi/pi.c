// MPI divides the work among ranks, and parcc divides each rank's part among its cores:
//
//   parcc --wrap mpicc -O3 pi.c -o pi
//   mpirun --map-by socket --bind-to socket ./pi
#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv) {
  int rank, ranks;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);

  const long strips = 50000000;
  const long first = strips * rank / ranks, end = strips * (rank + 1) / ranks;
  double sum = 0;
  for (long i = first; i < end; ++i) {
    const double x = (i + 0.5) / strips;
    sum += 4 / (1 + x * x);
  }

  double part = sum / strips, pi = 0;
  MPI_Reduce(&part, &pi, 1, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
  if (rank == 0)
    printf("pi = %.9f\n", pi);
  MPI_Finalize();
}
