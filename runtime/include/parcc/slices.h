/* Part of <parcc/runtime.h>: the slice of a kept body that runs ahead of the loop. It advances the
 * state that passes from one iteration to the next, and notes what each touches by way of index
 * arrays. */
#ifndef PARCC_SLICES_H
#define PARCC_SLICES_H

#ifdef __cplusplus
extern "C" {
#endif

/* The addresses of a work array, and what to add to them for the copy that the slice works on. */
typedef struct parcc_window {
  unsigned long parcc_low, parcc_bytes, parcc_shift;
} parcc_window;

/* What one thread has learnt of one loop's slice. It is thread-local, and starts as zeros. */
typedef struct parcc_slice_record {
  long parcc_identity;
  long parcc_calls, parcc_next_try, parcc_failures;
  double parcc_slow_seconds; /* of the runs on threads since the last win or pause */
  double parcc_seconds;      /* that the slice and its analysis take for an iteration */
} parcc_slice_record;

typedef struct parcc_slice {
  /* (inputs, windows, footprint, first, last): runs the slice of these iterations, with a window
   * for each work array. The footprint may be null. Returns 0 if an iteration would stop the loop,
   * leave a window, or not end. */
  int (*parcc_code)(const long *, const parcc_window *, void *, long, long);
  const long *parcc_inputs;
  long parcc_input_count;
  int parcc_is_inspector; /* it notes a footprint */
  int parcc_may_reorder;  /* of all parts, only that of the last iteration matters */
  parcc_slice_record *parcc_record;
} parcc_slice;

/* In branches. No count in a slice can overflow an `int` before this runs out. */
#define PARCC_SLICE_FUEL 0x7fffffffL

/* An address that the loop itself may never use is no fault of the program's. */
#define PARCC_SLICE PARCC_INLINE __attribute__((__no_sanitize_address__))

PARCC_INLINE int parcc_is_outside(parcc_window window_, unsigned long address_,
                                  unsigned long bytes_) {
  return bytes_ > window_.parcc_bytes ||
         address_ - window_.parcc_low > window_.parcc_bytes - bytes_;
}

/* (footprint, iteration, address, bytes, whether it writes): returns 0 if memory is short. */
int parcc_note_access(void *, long, unsigned long, long, int);
/* (footprint, iteration, number of a variable, whether it happens, whether it writes): the same,
 * for a use of the value that an earlier iteration has left in the variable, or for a new value. */
int parcc_note_carried(void *, long, unsigned long, long, int);
#define PARCC_MOST_CARRIED 16
/* (footprint, number of the load, address, bytes): the same, for what the slice itself reads. */
int parcc_note_index(void *, long, unsigned long, long);

/* A compiler may fuse a product with a sum in the loop and not in its slice. The two then agree
 * only if the product is exact. */
#define PARCC_IS_EXACT(fma_, first_, second_)                                                      \
  (__builtin_##fma_(first_, second_, -((first_) * (second_))) == 0)

#ifdef __cplusplus
}
#endif
#endif
