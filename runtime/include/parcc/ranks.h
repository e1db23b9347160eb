/* What code for --target=mpi calls. Rank 0 runs the program, and the other ranks serve its nests.
 * Generated files outlive releases: nothing here may change its meaning. */
#ifndef PARCC_RANKS_H
#define PARCC_RANKS_H

#include "scope.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A callback comes with a struct of its arguments, and the size of that. It gets some words from
 * the runtime, and the struct. */
typedef void (*parcc_callback)(long *, void *);

/* On rank 0, before a nest. */

/* (work): whether other ranks might run it. If so, its arrays and `parcc_ranks_run` may follow. */
int parcc_ranks_may_pay(double);

enum {
  PARCC_IS_READ = 1,
  PARCC_IS_WRITTEN = 2,
  PARCC_MAY_BE_UNREADABLE = 4, /* a rank may ask for bytes that the loop would not touch */
  PARCC_MAY_BE_FOREIGN = 8,    /* and those may lie outside the object */
  PARCC_MAY_BE_SMALLER = 16,   /* the object may be far smaller than the range */
  PARCC_MAY_SKIP_STORES = 32,  /* a rank may come to own bytes that the loop does not touch */
  PARCC_IS_TABLE = 64,         /* of pointers to rows; each rank gets a copy */
  PARCC_IS_TEMPORARY = 128     /* it has no base, and lasts as long as the nest */
};
/* (base, low, high, flags): the next array, whose bytes [low, high) the nest may touch. */
void parcc_ranks_array(const void *, long, long, int);
/* (table, end, flags): the next array is the rows of an earlier one. A row's pointer has the
 * pointer to its end at that distance, unless that is 0. */
void parcc_ranks_rows(long, long, int);
/* (offset of its pointer in the table, low, high): the next of those rows. */
void parcc_ranks_row(long, long, long);
/* (body, nest, scalars, their bytes, work, exchanges): runs the body on all ranks, each with a copy
 * of the scalars. Returns 0, having changed nothing, if rank 0 is to run the nest alone. */
int parcc_ranks_run(parcc_callback, void *, long, parcc_nest *, void *, long, double, double);

/* On every rank, within the body. */

/* (array): this rank's pointer for its base. */
void *parcc_ranks_pointer(long);
/* (first, count, the same two over the whole nest): the next axis of the next phase. */
void parcc_ranks_axis(long, long, long, long);
/* (radius): the next phase is a stencil, which reads about so many iterations away. The boxes of
 * the ranks may then overlap. */
void parcc_ranks_stencil(long);
/* (inspector, arrays): rank 0 may call it, like a footprint, to find what else the next phase
 * reads. A bit of `arrays` is set for each that it reads itself. */
void parcc_ranks_inspect(parcc_callback, void *, long, long);
/* The same, but each rank calls it for its own boxes. A phase may have several. Each reads only
 * what the footprint and the earlier ones name. */
void parcc_ranks_inspect_own(parcc_callback, void *, long, long);

enum {
  PARCC_ON_ROOT,
  PARCC_IN_BLOCKS,
  PARCC_IN_CYCLES,
  PARCC_IN_WAVES,
  PARCC_IN_CYCLIC_WAVES,
  /* Its axes count the chunks of a reduction, which are numbered row by row. If there are several,
   * the last two arguments of each give the iterations that it covers. */
  PARCC_IS_CHUNKED = 8
};
/* (footprint, distribution, work): starts a phase. The footprint gets the first and the last value
 * of each axis in a box, and names what that touches. If it gets null, it names what all boxes
 * read. Its arguments, and an inspector's, are all `long`. */
void parcc_ranks_phase(parcc_callback, void *, long, int, double);

enum { PARCC_LOADS = 1, PARCC_STORES = 2 };
/* (array, use, row, offset, bytes, then three times a count and a stride): for a footprint. */
void parcc_ranks_touch(long, int, long, long, long, long, long, long, long, long, long);
/* (array, use): the same for all of the array. */
void parcc_ranks_touch_all(long, int);

/* (box): sets it to the next that this rank is to run, whose data has then arrived. Returns the
 * threads that it may take, or 0 at the end of the phase. */
long parcc_ranks_next(long *);
/* (worker, threads, scratch bytes): as `parcc_run`, but it cannot decline. */
void parcc_ranks_fork(void (*)(parcc_team *, void *), void *, long, long, long);
/* Gives all ranks the scalars of rank 0. */
void parcc_ranks_share_scalars(void);
/* (value): returns that of rank 0. */
long parcc_ranks_share(long);

/* A power of two, for a reduction whose result does not depend on its chunks. */
long parcc_ranks_chunks(void);
/* (chunks, bytes): the next array with a value for each chunk of the next phase. */
void *parcc_ranks_slots(long, long);
/* (merge): after the phase, merges all ranks' slots in a binary tree, and leaves the result in the
 * first of each rank. The callback gets the left and the right slot. */
void parcc_ranks_reduce(parcc_callback, void *, long);
/* After the phase, gives every rank the slots of all chunks. */
void parcc_ranks_gather(void);

#ifdef __cplusplus
}
#endif
#endif
