/* Part of <parcc/runtime.h>: PARCC_VERIFY. Generated code runs, its effects are noted and undone,
 * the original loop runs, and the two are compared. A type is spelled as in "f8", "i4" and "u1". */
#ifndef PARCC_VERIFY_H
#define PARCC_VERIFY_H

#include "dialect.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Nothing below is called unless this is set. */
extern int parcc_verifying;

/* Before the run. (name, type, base, low, high): bytes that the nest may write. */
void parcc_watch(const char *, const char *, const void *, long, long);
/* After it. (name, type, home, value): a scalar result, which has not been stored. Its home is null
 * if parcc_found will give what the original loop makes of it. */
void parcc_expect(const char *, const char *, const void *, const void *);
/* (id, key, whether it ran, whether floating point must be exact): undoes the run and returns 0; or
 * returns whether it ran, if it cannot be undone. */
int parcc_rewind(const char *, const char *, int, int);

/* After the original loop: whether the nest with this key waits to be compared. */
int parcc_is_rewound(const char *);
void parcc_found_copy(const void *);
/* The scalar travels in a copy, so that its address never escapes. */
PARCC_INLINE void parcc_found(const void *scalar_, long offset_, unsigned long bytes_) {
  char copy_[16];
  __builtin_memcpy(copy_, PARCC_CAST(const char *, scalar_) + offset_, bytes_);
  parcc_found_copy(copy_);
}
void parcc_compare(void);

#ifdef __cplusplus
}
#endif
#endif
