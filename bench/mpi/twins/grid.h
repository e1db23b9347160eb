/* A block of the interior of a grid with n points along each of AXES axes, with a halo of one. */
#include "twin.h"

static MPI_Comm grid;
static long first[AXES], count[AXES], pitch[AXES], points = 1;
static MPI_Datatype faces[AXES];

static void make_block(long n) {
  int parts[AXES] = {0}, wraps[AXES] = {0}, own[AXES], sizes[AXES], starts[AXES];
  MPI_Dims_create(ranks, AXES, parts);
  MPI_Cart_create(MPI_COMM_WORLD, AXES, parts, wraps, 0, &grid);
  MPI_Cart_coords(grid, rank, AXES, own);
  for (int axis = AXES - 1; axis >= 0; axis--) {
    first[axis] = cut(n - 2, own[axis], parts[axis]);
    count[axis] = cut(n - 2, own[axis] + 1, parts[axis]) - first[axis];
    pitch[axis] = points;
    points *= sizes[axis] = (int)count[axis] + 2;
  }
  for (int axis = 0; axis < AXES; axis++) {
    int face[AXES];
    for (int other = 0; other < AXES; other++)
      face[other] = other == axis ? 1 : (int)count[other], starts[other] = other != axis;
    MPI_Type_create_subarray(AXES, sizes, face, starts, MPI_ORDER_C, MPI_DOUBLE, &faces[axis]);
    MPI_Type_commit(&faces[axis]);
  }
}

static void exchange(double *u) {
  MPI_Request requests[4 * AXES], *next = requests;
  for (int axis = 0; axis < AXES; axis++) {
    int below, above;
    MPI_Cart_shift(grid, axis, 1, &below, &above);
    MPI_Irecv(u, 1, faces[axis], below, 0, grid, next++);
    MPI_Irecv(u + (count[axis] + 1) * pitch[axis], 1, faces[axis], above, 0, grid, next++);
    MPI_Isend(u + pitch[axis], 1, faces[axis], below, 0, grid, next++);
    MPI_Isend(u + count[axis] * pitch[axis], 1, faces[axis], above, 0, grid, next++);
  }
  MPI_Waitall(4 * AXES, requests, MPI_STATUSES_IGNORE);
}
