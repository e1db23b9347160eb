/* Part of <parcc/runtime.h>: a nest times its ways of running, and settles on the fastest. */
#ifndef PARCC_TUNER_H
#define PARCC_TUNER_H

#include "dialect.h"

#ifdef __cplusplus
extern "C" {
#endif

struct parcc_nest;

/* What one thread knows of one nest. It is thread-local, and starts as zeros. */
typedef struct parcc_tuner {
  long parcc_skips;       /* calls that are to run the original loop, which was found faster */
  double parcc_most_work; /* a call with more work than this is not skipped */
  void *parcc_timed;      /* not null while a call is timed */
} parcc_tuner;

PARCC_INLINE int parcc_stays_original(parcc_tuner *tuner_, double work_) {
  if (tuner_->parcc_skips <= 0 || work_ > tuner_->parcc_most_work)
    return 0;
  --tuner_->parcc_skips;
  return 1;
}

/* (nest, tuner, work, threads by the estimate, whether the original loop has the same bits): the
 * threads for this call, or 0 for the original loop. It may start the clock. */
long parcc_choose(struct parcc_nest *, parcc_tuner *, double, long, int);
/* After a timed call, whichever way it has run. */
void parcc_stop_clock(parcc_tuner *);

/* Set under PARCC_PROFILE. */
extern int parcc_profiling;
/* (nest, work, the place of a loop, its trips): the sizes of a call, for the profile. */
void parcc_note_trips(struct parcc_nest *, double, const char *, long);

#ifdef __cplusplus
}
#endif
#endif
