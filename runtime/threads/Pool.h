// The process's persistent threads.
#pragma once
#include "parcc/runtime.h"

namespace parcc::runtime {

struct Job {
  void (*worker)(parcc_team *, void *);
  void *argument;
  void *scratch;
  long stackBytes = 0;  ///< that each thread must have; one that cannot takes no part
  bool isTimed = false; ///< `forkAndJoin` sets it
};

/// What some threads did. The seconds leave out their waits, and are measured only for a profile.
struct Effort {
  long threads = 0;
  double seconds = 0;
  double secondsOfBusiest = 0;
};

/// Runs the job on at most this many threads, the caller among them. While the pool is in use, by
/// this thread or another, the caller runs the job alone. A caller with a small stack has a new
/// thread stand in for it; if that cannot start, no thread runs the job.
Effort forkAndJoin(Job job, long threads);

/// Whether a fork from this thread would now get the pool.
bool isPoolFree();

/// The threads that the pool has started, and that are still there.
long countHelpers();

/// Ends the pool's threads, unless they are in use. The next fork starts new ones.
void retireHelpers();

} // namespace parcc::runtime
