/* Part of <parcc/runtime.h>: arrays that all iterations of a kept body use, and for which each
 * thread or chunk gets a stand-in. Addresses are numbers here, as in a check. */
#ifndef PARCC_WORK_ARRAYS_H
#define PARCC_WORK_ARRAYS_H

#ifdef __cplusplus
extern "C" {
#endif

/* The uses of a work array. */
#define PARCC_USE_INSPECTED 0    /* the inspector tells which bytes an iteration touches */
#define PARCC_USE_SCRATCH 1      /* it is written before it is read, and not read after the loop */
#define PARCC_USE_INTEGER_SUMS 2 /* it is only added to */
#define PARCC_USE_FLOAT_SUMS 3
#define PARCC_USE_STATE 4   /* the loop's slice advances it from one chunk to the next */
#define PARCC_USE_CURSORS 5 /* state whose elements count the places that the loop fills */

typedef struct parcc_work_array {
  int parcc_use;
  long parcc_element_bytes;                /* of sums and cursors: 4 or 8 */
  long parcc_start, parcc_low, parcc_high; /* the last two in bytes from the first */
  /* If the body finds the array through an object: that object, and where in it so many pointers
   * into the array lie side by side. The object gets a stand-in too. Else zeros. */
  long parcc_holder, parcc_holder_bytes, parcc_offset, parcc_pointers;
  int parcc_is_global; /* the array or its holder, so callees may ask for it */
} parcc_work_array;

typedef struct parcc_work_arrays {
  parcc_work_array *parcc_arrays;
  long parcc_count;
  /* (inputs, trace): passes each access of an iteration to `parcc_touch`, and returns 1; or 0 if
   * that has, or if the fuel runs out. It is null if no array needs it. */
  int (*parcc_inspector)(const long *, void *);
  const long *parcc_inspector_inputs;
  long parcc_input_count;
  /* What the last inspection has found. It is thread-local, and starts as zeros. */
  long *parcc_memo;
} parcc_work_arrays;

#define PARCC_MEMO_LENGTH(arrays_, inputs_) (1 + 3 * (arrays_) + (inputs_))
/* In basic blocks. */
#define PARCC_INSPECTOR_FUEL (1L << 26)
/* The address at which the inspector sees the start of an array. */
#define PARCC_INSPECTED(number_) (((number_) + 1L) << 40)

/* (trace, address, bytes, whether it writes): returns whether the arrays may still be private. */
int parcc_touch(void *, unsigned long, unsigned long, int);

/* The answers of these three cannot change during a call of the user's function.
 * (number, original): in a chunk, what stands in for the holder of an array, or else for its start.
 */
void *parcc_stand_in(long, const volatile void *) __attribute__((__const__, __nothrow__));
/* The same for a global, anywhere. It returns its argument unless this thread is in such a chunk.
 */
void *parcc_own(const volatile void *) __attribute__((__const__, __nothrow__));
#ifdef __cplusplus
#define PARCC_OWN(object_)                                                                         \
  (*static_cast<__typeof__(__builtin_addressof(object_))>(parcc_own(__builtin_addressof(object_))))
#else
#define PARCC_OWN(object_) (*(__typeof__(&(object_)))parcc_own(&(object_)))
#endif
/* Whether this thread is in a loop with work arrays. Nests in its callees do not know of them. */
int parcc_has_work_arrays(void) __attribute__((__const__, __nothrow__));

#ifdef __cplusplus
}
#endif
#endif
