/* Part of <parcc/runtime.h>: runs a loop whose body is the user's own text. The iterations are
 * numbered from 0 and cut into chunks, which threads claim in order. */
#ifndef PARCC_FORALL_H
#define PARCC_FORALL_H

#include "dialect.h"
#include "slices.h"
#include "work_arrays.h"

#ifdef __cplusplus
extern "C" {
#endif

struct parcc_nest;

/* What one thread has measured of one loop. It is thread-local, and starts as zeros. */
typedef struct parcc_pace {
  long parcc_skips;      /* calls that are to run the original loop, as it was found too short */
  long parcc_most_trips; /* a call with more trips than this is not skipped */
  double parcc_cycles;   /* of an iteration; 0 until measured */
} parcc_pace;

PARCC_INLINE int parcc_is_skipped(parcc_pace *pace_, long trips_) {
  if (trips_ > pace_->parcc_most_trips || pace_->parcc_skips <= 0)
    return trips_ < 2;
  --pace_->parcc_skips;
  return 1;
}

/* The kept loops with many trips that this thread is in, whether or not they run in parallel.
 * Chunks of a floating-point sum would only cost time there, unless it is long. */
extern __thread int parcc_wide_loops;
PARCC_INLINE int parcc_enter_loop(long trips_) {
  parcc_wide_loops += trips_ >= 32;
  return trips_ >= 32;
}
PARCC_INLINE void parcc_leave_loop(const int *is_wide_) { parcc_wide_loops -= *is_wide_; }
PARCC_INLINE int parcc_is_minor(double work_) { return parcc_wide_loops > 0 && work_ < 1e6; }

/* The trips of a counter that goes from `first_` by `step_` while it is short of `bound_`, or with
 * `inclusive_` not past it. 0 if it might leave the range from `least_` to `most_` on the way. */
PARCC_INLINE long parcc_trips(long first_, long bound_, long step_, int inclusive_, long least_,
                              long most_) {
  long span_, end_;
  if (first_ < least_ || first_ > most_ || bound_ < least_ || bound_ > most_ || step_ == 0 ||
      __builtin_sub_overflow(bound_, first_, &span_) ||
      (step_ > 0 ? span_ <= 0 || span_ > (1L << 62) : span_ >= 0 || span_ < -(1L << 62)))
    return 0;
  span_ = (span_ - (inclusive_ ? 0 : step_ > 0 ? 1 : -1)) / step_ + 1;
  return __builtin_mul_overflow(span_, step_, &end_) ||
                 __builtin_add_overflow(first_, end_, &end_) || end_ < least_ || end_ > most_
             ? 0
             : span_;
}

/* The traits of a loop. */
#define PARCC_PLAIN 0
#define PARCC_SUMS_FLOATS 0x1   /* the chunks must depend on the trips and the estimate alone */
#define PARCC_PRINTS 0x2        /* through the functions that <parcc/ordered.h> renames */
#define PARCC_MAY_STOP 0x4      /* an iteration may end the program, throw, or leave the loop */
#define PARCC_HOLDS_NESTS 0x8   /* the original loop is better if there are few trips */
#define PARCC_USES_STREAMS 0x10 /* std::cout, std::cerr or std::clog */
#define PARCC_HAS_WORK_ARRAYS 0x20
#define PARCC_HAS_SLICE 0x40

typedef struct parcc_loop {
  struct parcc_nest *parcc_nest_of;
  /* (inputs, first, last, part): runs the iterations from first to before last, and fills in the
   * chunk's part of the results. Returns 1 if an iteration was about to leave the loop, else 0. */
  int (*parcc_chunk)(void *, long, long, void *);
  /* (inputs, part): called on the caller's thread for each chunk that is done, in order. It is null
   * if the parts have no bytes. */
  void (*parcc_merge)(void *, const void *);
  long parcc_part_bytes;
  double parcc_estimate; /* of the cycles of an iteration */
  int parcc_traits;
  /* Objects that were compiled without these members never have the traits that ask for them. */
  const parcc_work_arrays *parcc_work;
  const parcc_slice *parcc_slice_of;
} parcc_loop;

/* (loop, pace, inputs, trips): returns how many of the first iterations are done and merged. That
 * is 0 if the original loop is the better choice, and all of them unless one was about to leave the
 * loop. The original loop runs the rest. */
long parcc_forall(const parcc_loop *, parcc_pace *, void *, long);
/* The same for a body that may throw or use the standard streams. It needs libstdc++, and throws
 * what the first iteration to throw has thrown. */
long parcc_forall_cxx(const parcc_loop *, parcc_pace *, void *, long);

/* The state or a parameter of a generator, as `parcc_jump` takes it. */
#define PARCC_NATURAL(variable_)                                                                   \
  ((unsigned long)(variable_) &                                                                    \
   (sizeof(variable_) < 8 ? ~(~0UL << 8 * (sizeof(variable_) % 8)) : ~0UL))

/* Whether it is a whole number from 0 to `most`. A generator's zero must be positive, which a
 * difference is not while results are rounded down. */
PARCC_INLINE int parcc_is_natural(double value_, unsigned long most_) {
  volatile double one_ = 1;
  return !__builtin_signbit(value_) && value_ <= (double)most_ && (double)(long)value_ == value_ &&
         !__builtin_signbit(one_ - one_);
}

/* The bytes of the block that malloc or new has returned at this address. */
long parcc_block_bytes(const void *);

/* Whether the original loop has nothing left to do. */
PARCC_INLINE int parcc_is_done(long done_, long trips_) { return done_ > 0 && done_ == trips_; }

/* A check computes with addresses as numbers, and reads integers and pointers through them. */
#ifdef __cplusplus
#define PARCC_AT(object_) ((long)__builtin_addressof(object_))
#else
#define PARCC_AT(object_) ((long)&(object_))
#endif
#define PARCC_PEEK(type_, address_) ((long)*(const parcc_any_##type_ *)(address_))

PARCC_INLINE int parcc_is_size(long number_) {
  return number_ > -(1L << 40) && number_ < (1L << 40);
}
/* A range that ends before it starts has come from a bound so large that it wrapped. */
PARCC_INLINE int parcc_are_apart(long low_, long high_, long other_low_, long other_high_) {
  return low_ <= high_ && other_low_ <= other_high_ && (high_ <= other_low_ || other_high_ <= low_);
}
PARCC_INLINE int parcc_is_within(long low_, long high_, long bytes_) {
  return 0 <= low_ && low_ <= high_ && high_ <= bytes_;
}

/* Some proofs hold only while `main` runs, which starts with PARCC_IN_MAIN. */
int parcc_enter_main(void);
void parcc_leave_main(const int *);
int parcc_is_in_main(void);
#define PARCC_IN_MAIN                                                                              \
  const int parcc_main __attribute__((__cleanup__(parcc_leave_main), __unused__)) =                \
      parcc_enter_main();

#ifdef __cplusplus
}

/* Runs a loop whose chunk and merge are lambdas. Their last parameter only makes their names
 * unique. */
extern "C++" {
template <class Inputs_, class Chunk_, class Merge_> struct parcc_lambdas {
  Inputs_ *inputs_;
  Chunk_ *chunk_;
  Merge_ *merge_;

  static int run_(void *self_, long first_, long last_, void *part_) {
    const parcc_lambdas *const own_ = static_cast<parcc_lambdas *>(self_);
    return (*own_->chunk_)(own_->inputs_, first_, last_, part_, __null);
  }
  static void join_(void *self_, const void *part_) {
    const parcc_lambdas *const own_ = static_cast<parcc_lambdas *>(self_);
    (*own_->merge_)(own_->inputs_, part_, __null);
  }
};

template <class Inputs_, class Chunk_, class Merge_>
long parcc_forall_with(long (*forall_)(const parcc_loop *, parcc_pace *, void *, long),
                       parcc_loop loop_, parcc_pace *pace_, Inputs_ *inputs_, long trips_,
                       Chunk_ &chunk_, Merge_ &merge_) {
  parcc_lambdas<Inputs_, Chunk_, Merge_> lambdas_ = {inputs_, &chunk_, &merge_};
  loop_.parcc_chunk = lambdas_.run_;
  if (loop_.parcc_part_bytes != 0)
    loop_.parcc_merge = lambdas_.join_;
  return forall_(&loop_, pace_, &lambdas_, trips_);
}
}
#endif
#endif
