// The process's persistent threads.
#pragma once
#include "parcc/runtime.h"

namespace parcc::runtime {

struct Job {
  void (*worker)(parcc_team *, void *);
  void *argument;
  void *scratch;
};

/// What some threads did. The seconds leave out their waits, and are measured only for a profile.
struct Effort {
  long threads = 0;
  double seconds = 0;
  double secondsOfBusiest = 0;
};

/// Runs the job on at most this many threads, the caller among them. While the pool is in use, by
/// this thread or another, the caller runs the job alone.
Effort forkAndJoin(const Job &job, long threads);

} // namespace parcc::runtime
