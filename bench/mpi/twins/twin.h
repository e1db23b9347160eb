#include "../common.h"
#include <mpi.h>
#include <string.h>

static int rank, ranks;

static inline void start(void) {
  MPI_Init(NULL, NULL);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
}

static inline double total(double own) {
  MPI_Allreduce(MPI_IN_PLACE, &own, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  return own;
}

static inline int finish(double own, double began) {
  const double sum = total(own), seconds = now() - began;
  if (rank == 0)
    printf("%.9e %f\n", sum, seconds);
  return MPI_Finalize();
}

static inline long cut(long count, int part, int parts) { return count * part / parts; }
